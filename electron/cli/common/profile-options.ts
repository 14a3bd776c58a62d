import { InvalidArgumentError, Option, type Command } from 'commander';
import { z } from 'zod';
import {
  agentProfileSchema,
  FLOW_GUARD_SETTINGS,
  PRESETS,
  type AgentProfile,
  type Preset,
} from '#shared/agent-profile.ts';
import { describeIdlePatterns, idlePatternsOf } from '#shared/idle-patterns.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { UserError } from '../../base/user-error.ts';
import { listOf, numberOf, parsedBy } from './option-values.ts';

type Given<Fields> = { [Key in keyof Fields]?: Fields[Key] | undefined };

export interface ProfileOptions extends Given<
  Pick<
    AgentProfile,
    | 'tools'
    | 'except'
    | 'maxRisk'
    | 'toolRates'
    | 'maxConcurrent'
    | 'flowGuard'
    | 'trustedStart'
    | 'elicit'
    | 'maskCredentials'
    | 'subjects'
  >
> {
  preset?: Preset;
  scopes?: string[] | 'any';
  aboveCap?: string[];
  rate?: number;
  hold?: number;
  expires?: number | 'never';
}

const fields = agentProfileSchema.shape;
const UNITS_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The options that describe a profile, for each command that makes or changes an agent. */
export function withProfileOptions(command: Command): Command {
  const lowerCase = (text: string) => text.toLowerCase();
  const presets = Object.keys(PRESETS);
  return command
    .addOption(
      new Option('--preset <name>', `sets tools and scopes: ${presets.join(', ')}`).argParser(
        parsedBy(z.enum(presets), lowerCase),
      ),
    )
    .option(
      '--tools <patterns>',
      'the tools it may use, such as "local/*" or "*"; commas between',
      parsedBy(fields.tools, listOf),
    )
    .option(
      '--except <patterns>',
      'tools that it may not use, whatever --tools says',
      parsedBy(fields.except, listOf),
    )
    .option('--scopes <scopes>', 'narrow it to these, such as local:read; or "any"', scopesOf)
    .option(
      '--max-risk <level>',
      'the highest inherent level it may use (default: L4)',
      parsedBy(fields.maxRisk, (text) => text.toUpperCase()),
    )
    .option('--above-cap <ids>', 'let these tools, such as db/query, past the cap until they change', listOf)
    .option('--rate <per-minute>', 'calls a minute (default: 60)', parsedBy(fields.ratePerMinute, numberOf))
    .option(
      '--tool-rates <rates>',
      'tighter rates, such as "mail/send_*=5"',
      parsedBy(fields.toolRates, toolRatesOf),
    )
    .option(
      '--max-concurrent <calls>',
      'calls that run at once (at first 16)',
      parsedBy(fields.maxConcurrent, numberOf),
    )
    .option(
      '--hold <seconds>',
      'how long a call waits for a person before it answers "pending" (at first 50)',
      parsedBy(fields.holdSeconds, numberOf),
    )
    .option(
      '--flow-guard <setting>',
      `${FLOW_GUARD_SETTINGS.join(', ')} (at first balanced)`,
      parsedBy(fields.flowGuard, lowerCase),
    )
    .option('--trusted-start', 'trust it until a tool gives it untrusted content; only if nothing else can')
    .option('--no-trusted-start', 'assume that its chat holds untrusted content (the default)')
    .option('--mask-credentials', 'mask keys, tokens and passwords in results (the default)')
    .option('--no-mask-credentials', 'mask only stored secrets')
    .option('--elicit', 'also ask for approvals below L5 in its own client, which can approve without you')
    .option('--no-elicit', 'ask only in Gatehouse')
    .option(
      '--expires <when>',
      'after a time such as 90m, 12h or 7d, at an ISO 8601 date, or "never"',
      expiryOf,
    )
    .option(
      '--subjects <subjects>',
      "the subjects of the issuer's access tokens that act as it",
      parsedBy(fields.subjects, listOf),
    );
}

/** `base` with what the options change. A list that is given replaces the one before. */
export async function profileFrom(
  control: ControlClient,
  options: ProfileOptions,
  base?: AgentProfile,
): Promise<AgentProfile> {
  const { preset, scopes, aboveCap, rate, hold, expires, ...named } = options;
  const given = Object.entries({
    ...named,
    scopes: scopes === 'any' ? null : scopes,
    ratePerMinute: rate,
    holdSeconds: hold,
    expiresAt: expires === 'never' ? null : expires,
  }).filter(([, value]) => value !== undefined);
  const profile = agentProfileSchema.parse({
    ...base,
    ...(preset && PRESETS[preset].reach),
    ...Object.fromEntries(given),
  });
  if (!aboveCap) return profile;
  const tools = await control.agents.reach.query(profile);
  return {
    ...profile,
    aboveCap: aboveCap.map((wanted) => {
      const tool = tools.find(({ id, name }) => id === wanted || name === wanted);
      if (!tool)
        throw new UserError(
          `--above-cap: no published or accepted tool is called ${wanted}. Name one as SOURCE/NAME.`,
        );
      return { tool: tool.id, fingerprint: tool.fingerprint, level: tool.risk.inherent };
    }),
  };
}

/** What is allowed in a profile, but is more likely a slip. */
export async function profileWarnings(control: ControlClient, profile: AgentProfile): Promise<string[]> {
  const idle = idlePatternsOf(profile, await control.agents.reach.query(profile));
  return [
    idle.length > 0 && `warning: ${describeIdlePatterns(idle)}`,
    (profile.expiresAt ?? Infinity) <= Date.now() &&
      'warning: Its expiry has passed, so its client is refused.',
  ].filter((warning) => warning !== false);
}

function scopesOf(text: string): string[] | 'any' {
  return text.trim().toLowerCase() === 'any' ? 'any' : (parsedBy(fields.scopes, listOf)(text) ?? 'any');
}

function toolRatesOf(text: string): unknown {
  return listOf(text.replace(/\s*=\s*/g, '=')).map((item) => {
    const [, tools, perMinute] = /^(.+)=(\d+)$/.exec(item) ?? [];
    if (tools === undefined)
      throw new InvalidArgumentError(`Write ${item} as PATTERN=CALLS, such as mail/send_email=5.`);
    return { tools, perMinute: Number(perMinute) };
  });
}

function expiryOf(text: string): number | 'never' {
  const when = text.trim().toLowerCase();
  if (when === 'never') return when;
  const unit = Object.entries(UNITS_MS).find(([letter]) => new RegExp(String.raw`^\d+${letter}$`).test(when));
  const isDate = /^\d{4}-\d\d-\d\d/.test(when);
  const at = unit
    ? Date.now() + Number.parseInt(when, 10) * unit[1]
    : isDate
      ? Date.parse(text.trim())
      : Number.NaN;
  if (!fields.expiresAt.safeParse(at).success)
    throw new InvalidArgumentError(
      'Give a time such as 90m, 12h or 7d, a date such as 2027-01-31, or "never".',
    );
  return at;
}
