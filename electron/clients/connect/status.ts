import { existsSync } from 'node:fs';
import { CLIENT_IDS, type ClientId, type ClientStatus, type HookStatus } from '#shared/connect-views.ts';
import { UserError } from '../../base/user-error.ts';
import { hookPlaceAt, ownHooksOf } from '../hooks/hook-file.ts';
import { hookStatusOf } from '../hooks/hook-status.ts';
import type { Machine } from '../import/locations.ts';
import { placeFor } from './client-places.ts';
import { readConfig, tryToRead } from './config-disk.ts';
import { faultOf, obstacleTo, ownEntryOf } from './gatehouse-entry.ts';
import { configOf, History, type Step } from './history.ts';
import { findAgent, hasCredential, type ConnectParts } from './plan.ts';

/** From each client's own config. One that cannot be read stops no other. */
export function clientStatuses(parts: ConnectParts, machine: Machine): Promise<ClientStatus[]> {
  return Promise.all(CLIENT_IDS.map((client) => statusOf(parts, client, machine)));
}

/** Of each client that leads to Gatehouse, through its own config or a project's that was given hooks. */
export async function hookStatuses(parts: ConnectParts, machine: Machine): Promise<HookStatus[]> {
  const own = await clientStatuses(parts, machine);
  const lastSteps = new Map(hookStepsOf(parts).map((step) => [configOf(step), step]));
  const inProjects = [...lastSteps].flatMap(([path, step]) => {
    const client = step.hooks?.client;
    // A project that has been deleted needs no repair.
    if (!client || own.some((status) => status.path === path) || !existsSync(path)) return [];
    return placeFor(client, machine, path).then((config) =>
      hookStatusOf(parts, { client, config, isOwn: false, step }, machine),
    );
  });
  return [...own.map(({ hooks }) => hooks), ...(await Promise.all(inProjects))].filter(
    ({ agent }) => agent !== null,
  );
}

/** The agents whose hooks send their token to whichever program holds this port. */
export function agentsWithHttpHooks(home: string, port: number): string[] {
  return hookStepsOf({ home }).flatMap(({ path }) => {
    const file = tryToRead(hookPlaceAt(path));
    const hooks = file instanceof UserError ? [] : ownHooksOf(file);
    return hooks.filter(({ http }) => http?.port === port).map(({ agent }) => agent.toLowerCase());
  });
}

/** None if the history is damaged, which a client's own status reports. */
function hookStepsOf({ home }: { home: string }): Step[] {
  try {
    return new History(home).steps().filter(({ hooks }) => hooks);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

async function statusOf(parts: ConnectParts, client: ClientId, machine: Machine): Promise<ClientStatus> {
  const place = await placeFor(client, machine);
  const { path, installed } = place;
  const hookStep = hookStepsOf(parts).findLast((step) => configOf(step) === path);
  const hooks = hookStatusOf(parts, { client, config: place, isOwn: true, step: hookStep }, machine);
  const known = { client, path, installed, agent: null, problem: null, canUndo: false, hooks };
  try {
    known.canUndo = new History(parts.home).steps().some((step) => configOf(step) === path);
    const config = readConfig(place);
    const entry = ownEntryOf(config, parts);
    if (!entry?.agent) return { ...known, state: entry ? 'by-hand' : 'not-connected' };
    const agent = findAgent(parts, entry.agent);
    const isReady = agent && hasCredential(parts, agent);
    const problem =
      faultOf(entry, parts) ??
      obstacleTo(entry.name, client, config, machine) ??
      (isReady ? null : `Its agent, ${entry.agent}, is gone or has no credential.`);
    return { ...known, agent: entry.agent, problem, state: problem === null ? 'connected' : 'broken' };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...known, state: 'unreadable', problem: error.message };
  }
}
