import { existsSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import type { HookActivity } from '#shared/agent-views.ts';
import {
  coverageWithHooks,
  coverageWithoutHooks,
  hasHooks,
  stepLeftFor,
  type HookedClient,
} from '#shared/client-hooks.ts';
import { CLIENT_NAMES, type ClientId, type HookState, type HookStatus } from '#shared/connect-views.ts';
import { UserError } from '../../base/user-error.ts';
import { findSandbox } from '../../runtime/sandbox/availability.ts';
import { hookTokenOf } from '../../state/agents/stdio-credentials.ts';
import { tryToRead } from '../connect/config-disk.ts';
import type { ConfigPlace, ConfigText } from '../connect/config-text.ts';
import { ownEntryOf } from '../connect/gatehouse-entry.ts';
import type { Step } from '../connect/history.ts';
import { findAgent, hasCredential, type ConnectParts } from '../connect/plan.ts';
import type { Machine } from '../import/locations.ts';
import { hasRules, policyFor } from './gemini-policy.ts';
import { hookPathFor, hookPlaceAt, ownHooksOf, type OwnHook } from './hook-file.ts';
import { HOOK_EVENTS } from './hook-handlers.ts';
import { switchedOff, type Fault } from './hook-switches.ts';

export interface Connection {
  client: ClientId;
  config: ConfigPlace;
  /** False for a project's config. */
  isOwn: boolean;
  /** The last step that wrote its hooks, if connecting did. */
  step: Step | undefined;
}

export function hookStatusOf(parts: ConnectParts, connection: Connection, machine: Machine): HookStatus {
  const { client, config: place, isOwn, step } = connection;
  const config = tryToRead(place);
  const entryAgent = config instanceof UserError ? undefined : ownEntryOf(config, parts)?.agent;
  const none = {
    client,
    project: isOwn ? null : place.path,
    agent: step?.agent ?? entryAgent ?? null,
    problem: null,
    fix: null,
    lastEventAt: null,
    ...coverageWithoutHooks(),
  };
  if (!hasHooks(client)) return { ...none, path: null, state: 'not-supported' };

  const path = hookPathFor(client, place.path, machine);
  const file = tryToRead(hookPlaceAt(path));
  const own = file instanceof UserError ? [] : ownHooksOf(file);
  if (own.length === 0 && !step) return { ...none, path, state: 'not-installed' };

  const name = own[0]?.agent ?? none.agent;
  const agent = findAgent(parts, name ?? '');
  const activity = agent ? parts.clientConversations.activityOf(agent) : undefined;
  const known = { ...none, path, agent: agent?.name ?? name, lastEventAt: activity?.lastEventAt ?? null };
  const fault = faultOf(parts, { ...connection, client }, file, config, machine);
  if (fault || !activity) return { ...known, ...fault, state: 'broken' };

  const state = stateOf(activity, step?.hooks?.at ?? 0);
  const fix = [`Restart ${CLIENT_NAMES[client]}.`, stepLeftFor(client) ?? []].flat().join(' ');
  if (state === 'not-firing')
    return { ...known, state, problem: 'It called a Gatehouse tool, and no hook reported that call.', fix };
  const coverage = coverageWithHooks(client, findSandbox().problem === undefined);
  return { ...known, ...coverage, state, fix: state === 'waiting' ? fix : null };
}

export function stateOf({ lastEventAt, lastUnseenCallAt }: HookActivity, installedAt: number): HookState {
  if ((lastUnseenCallAt ?? 0) > Math.max(installedAt, lastEventAt ?? 0)) return 'not-firing';
  return (lastEventAt ?? 0) > installedAt ? 'working' : 'waiting';
}

function faultOf(
  parts: ConnectParts,
  { client, config: place, isOwn }: Connection & { client: HookedClient },
  file: ConfigText | UserError,
  config: ConfigText | UserError,
  machine: Machine,
): Fault | null {
  if (file instanceof UserError) return { problem: file.message, fix: 'Fix the file.' };
  if (config instanceof UserError) return { problem: config.message, fix: 'Fix the file.' };
  const own = ownHooksOf(file);
  const missing = Object.keys(HOOK_EVENTS[client]).filter(
    (event) => !own.some((hook) => hook.event === event && hook.seesAll),
  );
  const problem =
    own.length === 0
      ? `The hooks are no longer in ${file.place.path}.`
      : missing.length > 0
        ? `${file.place.path} lacks Gatehouse's hook for ${missing.join(', ')}, or limits it to some calls.`
        : (own.map((hook) => problemOf(parts, hook, config)).find((each) => each !== null) ??
          (client === 'gemini-cli' ? policyProblemOf(place.path, machine) : undefined));
  if (problem === undefined) return switchedOff(client, file, config);
  const flag = own.some(({ http }) => http) ? '--http-hooks' : '--hooks';
  const target = isOwn ? client : `${client} --config ${place.path}`;
  return { problem, fix: `Connect the client again: gatehouse agent connect ${target} ${flag}` };
}

/** A denial may have been added since the rules were written. */
function policyProblemOf(config: string, machine: Machine): string | undefined {
  try {
    const { before, overridden } = policyFor(config, machine);
    return overridden && hasRules(before)
      ? `The rules in ${before.place.path} may override a denial in ${overridden}.`
      : undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

function problemOf(parts: ConnectParts, hook: OwnHook, config: ConfigText): string | null {
  const gone = hook.launch.find((word) => isAbsolute(word) && !existsSync(word));
  if (gone !== undefined) return `The hooks launch ${gone}, which is no longer there.`;
  if (hook.home !== undefined && relative(hook.home, parts.home) !== '')
    return `The hooks lead to another home, ${hook.home}.`;
  const agent = findAgent(parts, hook.agent);
  if (!agent || !hasCredential(parts, agent))
    return `The hooks' agent, ${hook.agent}, is gone or has no credential.`;
  const entry = ownEntryOf(config, parts);
  if (entry?.agent && findAgent(parts, entry.agent) !== agent)
    return `The hooks act as ${hook.agent}, but the client's "${entry.name}" entry acts as ${entry.agent}.`;
  if (entry && entry.name !== hook.entry)
    return `The hooks expect Gatehouse's entry to be named "${hook.entry}", but it is "${entry.name}".`;
  if (!hook.http) return null;
  if (hook.http.token !== hookTokenOf(parts.home, agent.name))
    return 'The token of the hooks is out of date.';
  const port = parts.serving && Number(new URL(parts.serving.mcpUrl).port);
  return port === null || port === hook.http.port
    ? null
    : `The hooks call port ${hook.http.port}, but Gatehouse is on port ${port}.`;
}
