import { hasHooks, HOOKED_CLIENTS, stepLeftFor, type HookedClient } from '#shared/client-hooks.ts';
import { CLIENT_NAMES, type ClientId, type HookKind, type HookPlan } from '#shared/connect-views.ts';
import { portFromEnvironment } from '../../base/port.ts';
import { UserError } from '../../base/user-error.ts';
import { hookTokenOf } from '../../state/agents/stdio-credentials.ts';
import { readConfig, requireWritable } from '../connect/config-disk.ts';
import { ConfigText } from '../connect/config-text.ts';
import type { Installed } from '../connect/gatehouse-entry.ts';
import { maskedDiff } from '../connect/masked-diff.ts';
import type { Machine } from '../import/locations.ts';
import { policyFor, withRules, type Policy } from './gemini-policy.ts';
import { hookPathFor, hookPlaceAt, ownHooksOf, withHooks } from './hook-file.ts';
import { handlersFor } from './hook-handlers.ts';
import { switchedOff } from './hook-switches.ts';

export interface WantedHooks {
  client: HookedClient;
  kind: HookKind;
  /** The hook file as it is. For Gemini CLI, that is the config itself. */
  before: ConfigText;
  /** For Gemini CLI. */
  policy: Policy | null;
}

interface Names {
  agent: string;
  entry: string;
}

/** Hooks that are there stay, and follow the connection to another agent or installation. */
export function wantedHooks(
  client: ClientId,
  asked: HookKind | undefined,
  config: ConfigText,
  machine: Machine,
): WantedHooks | null {
  if (asked === 'http' && client !== 'claude-code')
    throw new UserError('Only Claude Code has HTTP hooks. Use --hooks.');
  if (!hasHooks(client)) {
    if (asked === undefined) return null;
    const names = HOOKED_CLIENTS.map((each) => CLIENT_NAMES[each]).join(', ');
    throw new UserError(`Gatehouse has hooks only for ${names}. Connect this client without --hooks.`);
  }
  const place = hookPlaceAt(hookPathFor(client, config.place.path, machine));
  try {
    const before = place.path === config.place.path ? new ConfigText(place, config.whole) : readConfig(place);
    const own = ownHooksOf(before);
    if (asked === undefined && own.length === 0) return null;
    const policy = client === 'gemini-cli' ? policyFor(place.path, machine) : null;
    return { client, before, policy, kind: asked ?? (own.some(({ http }) => http) ? 'http' : 'command') };
  } catch (error) {
    if (asked === undefined && error instanceof UserError) return null;
    throw error;
  }
}

/** Puts the hooks into `file`. Their token is a stand-in until the agent has its credential. */
export function hooked(
  file: ConfigText,
  { client, kind, policy }: WantedHooks,
  { agent, entry }: Names,
  installed: Installed,
): ConfigText {
  const http =
    kind === 'http' ? { port: portOf(installed), token: hookTokenOf(installed.home, agent) ?? 'new' } : null;
  const handlers = handlersFor(
    { client, agent, entry, platform: process.platform, mark: policy?.mark ?? null, http },
    installed,
  );
  const edited = withHooks(file.at(hookPlaceAt(file.place.path)), client, handlers);
  return edited.whole === file.whole ? file : edited.at(file.place);
}

/** The hook file and policy as they will be, and what a person is shown of that. */
export function planHooks(wanted: WantedHooks, names: Names, config: ConfigText, installed: Installed) {
  const { client, kind, before, policy } = wanted;
  const after = hooked(before, wanted, names, installed);
  const policyEdit = policy && { before: policy.before, after: withRules(policy, names.entry) };
  const edits = [{ before, after }, ...(policyEdit ? [policyEdit] : [])].filter(
    (edit) => edit.after !== edit.before,
  );
  for (const edit of edits) requireWritable(edit.before.place.path);
  const off = switchedOff(client, after, config);
  const view: HookPlan = {
    path: before.place.path,
    diff: before.place.path === config.place.path ? '' : maskedDiff(before, after),
    policy: policyEdit && {
      path: policyEdit.before.place.path,
      diff: maskedDiff(policyEdit.before, policyEdit.after),
    },
    kind,
    installed: ownHooksOf(before).length > 0,
    changes: edits.length > 0,
    stepsLeft: [
      after === before ? null : stepLeftFor(client),
      off && `${off.problem} ${off.fix}`,
      policy?.overridden &&
        `Gemini CLI will still ask about calls that Gatehouse allowed, since a rule to stop that could override a denial in ${policy.overridden}. Move that denial to your own policies with a priority above 0, and connect again.`,
    ].filter((step) => typeof step === 'string'),
  };
  return { view, edits };
}

function portOf({ serving }: Installed): number {
  const port = serving ? Number(new URL(serving.mcpUrl).port) : portFromEnvironment();
  if (port === 0) throw new UserError('HTTP hooks need a fixed port, and GATEHOUSE_PORT is 0. Use --hooks.');
  return port;
}
