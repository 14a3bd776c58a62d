import { CLIENT_IDS, type ClientId, type ClientStatus } from '#shared/connect-views.ts';
import { UserError } from '../../base/user-error.ts';
import type { Machine } from '../import/locations.ts';
import { placeFor } from './client-places.ts';
import { readConfig } from './config-disk.ts';
import { faultOf, ownEntryOf } from './gatehouse-entry.ts';
import { configOf, History } from './history.ts';
import { findAgent, hasCredential, type ConnectParts } from './plan.ts';

/** From each client's own config. One that cannot be read stops no other. */
export function clientStatuses(parts: ConnectParts, machine: Machine): Promise<ClientStatus[]> {
  return Promise.all(CLIENT_IDS.map((client) => statusOf(parts, client, machine)));
}

async function statusOf(parts: ConnectParts, client: ClientId, machine: Machine): Promise<ClientStatus> {
  const place = await placeFor(client, machine);
  const { path, installed } = place;
  const known = { client, path, installed, agent: null, problem: null, canUndo: false };
  try {
    known.canUndo = new History(parts.home).steps().some((step) => configOf(step) === path);
    const entry = ownEntryOf(readConfig(place), parts);
    if (!entry?.agent) return { ...known, state: entry ? 'by-hand' : 'not-connected' };
    const agent = findAgent(parts, entry.agent);
    const isReady = agent && hasCredential(parts, agent);
    const problem =
      faultOf(entry, parts) ?? (isReady ? null : `Its agent, ${entry.agent}, is gone or has no credential.`);
    return { ...known, agent: entry.agent, problem, state: problem === null ? 'connected' : 'broken' };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...known, state: 'unreadable', problem: error.message };
  }
}
