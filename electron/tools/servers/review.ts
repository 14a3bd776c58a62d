import { z } from 'zod';
import { diffFields, type FieldChange } from '#shared/field-diff.ts';
import { EFFECTS, isAbove } from '#shared/levels.ts';
import { defaultServerApproval } from '#shared/posture.ts';
import type { SandboxView } from '#shared/program-grants.ts';
import type { UpstreamTool, Finding } from '#shared/scan/finding.ts';
import { APPROVAL_MODES } from '#shared/tool-definition.ts';
import type { LedgerState } from '#shared/tool-views.ts';
import { reviewedToolOf } from '#shared/upstream/catalog/server-catalog.ts';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import { exposedNameOf } from '#shared/upstream/exposed-name.ts';
import { secretsOf } from '#shared/upstream/launch-secrets.ts';
import { serverRiskOf, type ServerRisk } from '#shared/upstream/risk/server-risk.ts';
import {
  toolChoicesSchema,
  type FeatureName,
  type Reviewed,
  type ToolChoices,
} from '#shared/upstream/server-views.ts';
import { inferTool, type Inference } from '../../scanning/effects/infer-tool.ts';
import { fingerprintOf } from '../ledger/fingerprint.ts';
import { assessTool } from './assess-tool.ts';
import { maskedConfig, isBrowser } from './launch-values.ts';
import type { SeenScanner } from './scan-seen.ts';
import { toolSchema, type Seen } from './seen.ts';
import type { OnceAccepted, ServerRecord } from './server-store.ts';
import { stricterOf } from './stricter-inference.ts';

const inferredSchema = z.object({
  effect: z.enum([...EFFECTS, 'unknown']),
  labels: z.array(z.enum(['untrusted', 'outbound'])),
  openWorld: z.boolean(),
  basis: z.enum(['catalog', 'text', 'annotation', 'none']),
});
type Inferred = z.infer<typeof inferredSchema>;

/** A ledger row of a server. Later rules of inference can raise an accepted tool's effect and labels, but not lower them. */
export const acceptanceSchema = z.object({
  launch: z.string(),
  definition: z.record(z.string(), z.unknown()),
  inferred: inferredSchema.optional(),
  at: z.number(),
});
export type Acceptance = z.infer<typeof acceptanceSchema> & { fingerprint: string };

/** Null stands for a row that is not as it was sealed. */
export type Acceptances = ReadonlyMap<string, Acceptance | null>;

export interface ReviewedItem extends Reviewed {
  definition: Record<string, unknown>;
  accepted: Acceptance | undefined;
}

export interface Assessed {
  definition: UpstreamTool;
  inferred: Inferred;
  posture: ReturnType<typeof assessTool>;
}

export interface ReviewedTool extends ReviewedItem {
  exposedAs: string;
  choices: ToolChoices;
  /** What the server offers now. */
  live: Assessed;
  /** What agents are shown; the live one only while nothing is accepted. */
  served: Assessed;
}

export interface ServerReview {
  /** The command or URL, masked. Unmasked, it is part of every fingerprint: the same text from another program is another tool. */
  launch: string;
  risk: ServerRisk;
  sandbox: SandboxView;
  parts: (ReviewedItem & { name: FeatureName })[];
  tools: ReviewedTool[];
}

const NO_CHOICES = toolChoicesSchema.parse({});

/** A server is reviewed again at each decision about it, and inference is the slow part. */
const inferences = new WeakMap<UpstreamTool, Inference>();

export function inferenceOf(definition: UpstreamTool): Inference {
  const inference = inferences.get(definition) ?? inferTool(definition);
  inferences.set(definition, inference);
  return inference;
}

/**
 * Gives the fingerprint of a definition as this server's. A launch that holds a secret is salted,
 * unless it was accepted in full view, before that kind of secret was recognised.
 */
export function fingerprinterOf({ config, salt }: ServerRecord) {
  const launch = describeLaunch(config.launch);
  const hasSecret = secretsOf(config.launch, []).some(({ found }) => found);
  return (definition: object, accepted?: { launch: string } | null): string =>
    fingerprintOf({ launch, salt: hasSecret && accepted?.launch !== launch ? salt : undefined, definition });
}

/** Compares what a server offers with what was accepted. Its tools' bearing on other servers' is judged elsewhere. */
export function reviewServer(
  record: ServerRecord,
  seen: Seen,
  acceptances: Acceptances,
  scanner: SeenScanner,
  sandbox: SandboxView,
): ServerReview {
  const { config, oauthScopes } = record;
  const launch = describeLaunch(maskedConfig(config).launch);
  const risk = serverRiskOf({ launch: config.launch, vouched: config.vouched, oauthScopes, sandbox });
  const allChoices = new Map(record.choices);
  const rejected = new Set(record.rejected);
  const onceAccepted = new Map(record.onceAccepted?.filter(([name]) => rejected.has(name)));

  const fingerprintWith = fingerprinterOf(record);

  function launchChangeSince(accepted: OnceAccepted): FieldChange[] {
    if (fingerprintWith(accepted.definition, accepted) === accepted.fingerprint) return [];
    const after = accepted.launch === launch ? `${launch} (with another secret)` : launch;
    return [{ field: 'launch', before: accepted.launch, after }];
  }

  function reviewItem<Name extends string>(
    name: Name,
    definition: Record<string, unknown>,
  ): ReviewedItem & { name: Name } {
    const accepted = acceptances.get(name);
    const fingerprint = fingerprintWith(definition, accepted);
    const basis = accepted ?? onceAccepted.get(name);
    const changes =
      basis && basis.fingerprint !== fingerprint
        ? [...launchChangeSince(basis), ...diffFields(basis.definition, definition)]
        : [];
    const state = rejected.has(name) ? 'REVOKED' : stateOf(accepted, fingerprint);
    return { name, state, fingerprint, changes, findings: [], definition, accepted: accepted ?? undefined };
  }

  function reviewPart(name: FeatureName, definition: Record<string, unknown>) {
    return { ...reviewItem(name, definition), findings: scanner.part(name, definition) };
  }

  function assess(
    definition: UpstreamTool,
    inferred: Inferred,
    choices: ToolChoices,
    hasScannerFinding = false,
  ): Assessed {
    const posture = assessTool({
      tool: definition,
      server: risk,
      // A contained server's calls send nothing out, whatever they are named. A browser's may go to its open page.
      inferred:
        risk.isContained && !isBrowser(config.launch)
          ? { ...inferred, labels: inferred.labels.filter((label) => label !== 'outbound') }
          : inferred,
      choices,
      trustContent: config.trustContent,
      hasScannerFinding,
    });
    return { definition, inferred, posture };
  }

  function inferredOf(definition: UpstreamTool): Inferred {
    const { effect, labels, openWorld, basis } = inferenceOf(definition);
    const reviewed = reviewedToolOf(config.launch, definition.name);
    return reviewed ? { openWorld, ...reviewed, basis: 'catalog' } : { effect, labels, openWorld, basis };
  }

  function reviewTool({ definition, flaw }: Seen['tools'][number]): ReviewedTool {
    const item = reviewItem(definition.name, definition);
    const choices = allChoices.get(item.name) ?? NO_CHOICES;
    const { findings } = inferenceOf(definition);
    const inferred = inferredOf(definition);
    const scanned = scanner.tool(definition, choices.description);
    const flagged = scanned.some(({ verdict }) => verdict !== 'note');
    const { accepted } = item;
    const pinned = accepted?.inferred && {
      inferred: accepted.inferred,
      tool: toolSchema.parse(accepted.definition),
    };
    const served = pinned
      ? assess(
          pinned.tool,
          stricterOf(pinned.inferred, item.changes.length === 0 ? inferred : inferredOf(pinned.tool)),
          choices,
          flagged,
        )
      : assess(definition, inferred, choices, flagged);
    const live =
      !accepted || item.changes.length === 0 ? served : assess(definition, inferred, choices, flagged);
    const uncorrected = item.state === 'AWAITING_REREVIEW' && {
      before: assess(served.definition, served.inferred, NO_CHOICES),
      now: assess(definition, inferred, NO_CHOICES),
    };
    // Servers that compute annotations afresh would otherwise raise an alarm on each reconnect.
    const harmless =
      uncorrected &&
      item.changes.every(({ field }) => /^annotations(?:\.|$)/.test(field)) &&
      riskKeyOf(uncorrected.now) === riskKeyOf(uncorrected.before);
    return {
      ...item,
      state: harmless ? 'ACTIVE' : item.state,
      findings: [
        ...(flaw === null ? findings : [{ rule: 'malformed', verdict: 'block' as const, text: `${flaw}.` }]),
        ...scanned,
        ...(uncorrected
          ? staleChoices(uncorrected.before.posture, uncorrected.now.posture, live.posture)
          : []),
      ],
      exposedAs: choices.alias ?? exposedNameOf(config.name, item.name, config.prefix),
      choices,
      live,
      served,
    };
  }

  const parts = partsOf(seen).map((part) => reviewPart(...part));
  return { launch, risk, sandbox, parts, tools: seen.tools.map(reviewTool) };
}

/** What a server offers beside its tools, as the ledger pins it. */
export function partsOf(seen: Seen): [FeatureName, Record<string, unknown>][] {
  const parts: ReturnType<typeof partsOf> = [];
  if (seen.instructions.trim() !== '') parts.push([':instructions', { instructions: seen.instructions }]);
  if (seen.prompts.length > 0) parts.push([':prompts', { prompts: keyed(seen.prompts, 'name') }]);
  if (seen.hasResources)
    parts.push([':resources', { resourceTemplates: keyed(seen.resourceTemplates, 'uriTemplate') }]);
  return parts;
}

function stateOf(accepted: Acceptance | null | undefined, fingerprint: string): LedgerState {
  if (accepted === undefined) return 'AWAITING_REVIEW';
  if (accepted === null) return 'REVOKED_TAMPERED';
  return accepted.fingerprint === fingerprint ? 'ACTIVE' : 'AWAITING_REREVIEW';
}

function riskKeyOf({ posture: { effect, labels, inherent } }: Assessed): string {
  return [effect, inherent, ...labels.toSorted()].join();
}

/** By name, so that a diff points at the one prompt that changed. */
function keyed<Key extends string, Item extends Record<Key, string>>(
  items: Item[],
  key: Key,
): Record<string, Item> {
  return Object.fromEntries(items.map((item) => [item[key], item]));
}

type AssessedPosture = Assessed['posture'];

/**
 * A correction was made with one definition in view, and must not quietly cover a riskier one.
 * `before` and `now` are the postures with no choices applied, and `chosen` is `now` with them.
 */
function staleChoices(before: AssessedPosture, now: AssessedPosture, chosen: AssessedPosture): Finding[] {
  const rose = isAbove(now.inherent, before.inherent);
  const stale = [];
  if (chosen.effect !== now.effect && now.effect !== 'read' && (rose || now.effect !== before.effect))
    stale.push(`Its effect now reads as ${now.effect}. Your correction to ${chosen.effect}`);
  for (const label of now.labels)
    if (!before.labels.includes(label) && !chosen.labels.includes(label))
      stale.push(`It now reads as ${label}. Your choice of labels`);
  const asksLess =
    APPROVAL_MODES.indexOf(chosen.approval) < APPROVAL_MODES.indexOf(defaultServerApproval(chosen.inherent));
  if (rose && asksLess) stale.push(`It is now ${chosen.inherent}. Your approval mode "${chosen.approval}"`);
  return stale.map((text) => ({
    rule: 'stale-choice',
    verdict: 'warn',
    text: `${text} was set for the definition before, and would still hold.`,
  }));
}
