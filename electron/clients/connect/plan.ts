import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { agentNameSchema, agentProfileSchema, PRESETS } from '#shared/agent-profile.ts';
import { CLIENT_IDS, HOOK_KINDS, type ConnectPlan } from '#shared/connect-views.ts';
import { wideningsOf } from '#shared/widening.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { Agent, Agents } from '../../state/agents/agents.ts';
import { stdioCredentialPath } from '../../state/agents/stdio-credentials.ts';
import type { ClientConversations } from '../../state/exposure/client-conversations.ts';
import { hooked, planHooks, wantedHooks, type WantedHooks } from '../hooks/plan-hooks.ts';
import type { Machine } from '../import/locations.ts';
import type { Registry } from '../import/move-in.ts';
import { placeFor } from './client-places.ts';
import { readConfig, requireWritable } from './config-disk.ts';
import type { ConfigText } from './config-text.ts';
import { ENTRY_NAME, entryFor, obstacleTo, ownEntryOf, type Installed } from './gatehouse-entry.ts';
import { maskedDiff } from './masked-diff.ts';
import { ownServersOf, type Movable } from './own-servers.ts';

export interface ConnectParts extends Installed, Registry {
  agents: Agents;
  audit: AuditLog;
  changes: Changes;
  clientConversations: ClientConversations;
}

export const targetSchema = z.object({ client: z.enum(CLIENT_IDS), config: z.string().optional() });

export const requestSchema = targetSchema.extend({
  agent: agentNameSchema.optional(),
  /** For a new agent, or to narrow the one that has the name. */
  profile: agentProfileSchema.optional(),
  /** The entries of the client's servers to move behind Gatehouse. */
  move: z.array(z.string()).default([]),
  /** Without it, hooks that are there stay. */
  hooks: z.enum(HOOK_KINDS).optional(),
});
export type ConnectRequest = z.infer<typeof requestSchema>;

export interface Planned {
  view: ConnectPlan;
  before: ConfigText;
  /** With Gatehouse's entry and any hooks that share the file, and still with every server. */
  connected: ConfigText;
  entry: string;
  existing: Agent | undefined;
  moving: Movable[];
  hooks: WantedHooks | null;
}

/** Reads, and changes nothing. */
export async function planConnect(
  parts: ConnectParts,
  request: ConnectRequest,
  machine: Machine,
): Promise<Planned> {
  const { client } = request;
  const place = await placeFor(client, machine, request.config);
  const { path } = place;
  const before = readConfig(place);
  const servers = await ownServersOf(parts, before, machine);
  const earlier = ownEntryOf(before, parts);
  if (!earlier && before.has(ENTRY_NAME))
    throw new UserError(`${path} has another server named "${ENTRY_NAME}". Rename it there, and try again.`);

  const named = findAgent(parts, earlier?.agent ?? '');
  const wanted = request.agent ?? named?.name ?? client;
  const existing = findAgent(parts, wanted);
  const agent = existing?.name ?? wanted;
  const profile = request.profile ?? existing?.profile ?? agentProfileSchema.parse(PRESETS.all.reach);
  const [widening] = existing ? wideningsOf(existing.profile, profile) : [];
  if (widening !== undefined)
    throw new UserError(
      `The agent ${agent} exists, and connecting never widens one (${widening}) Use "gatehouse agent set ${agent}", or pick another name.`,
    );
  parts.agents.requireFreeSubjects(agent, profile);

  const entry = earlier?.name ?? ENTRY_NAME;
  const obstacle = obstacleTo(entry, client, before, machine);
  if (obstacle !== null) throw new UserError(obstacle);
  const hooks = wantedHooks(client, request.hooks, before, machine);
  const hookPlan = hooks && planHooks(hooks, { agent, entry }, before, parts);
  const sharesFile = hookPlan?.view.path === path;
  const withEntry = before.with(entry, entryFor(client, agent, parts, earlier));
  const connected = hooks && sharesFile ? hooked(withEntry, hooks, { agent, entry }, parts) : withEntry;
  const moving = servers.filter((server) => server.stays === null && request.move.includes(server.entry));
  const after = moving.reduce((text, server) => text.without(server.entry), connected);
  if (after !== before) requireWritable(path);
  const isReady = existing && hasCredential(parts, existing) && isDeepStrictEqual(existing.profile, profile);
  const launches = moving.map(({ fingerprint }) => fingerprint);
  const texts = [{ before, after }, ...(hookPlan?.edits ?? [])].flatMap((edit) => [
    edit.before.whole,
    edit.after.whole,
  ]);
  const view = {
    client,
    path,
    agent,
    agentExists: existing !== undefined,
    profile,
    diff: maskedDiff(before, after),
    hooks: hookPlan?.view ?? null,
    changes: after !== before || hookPlan?.view.changes === true || !isReady,
    servers: servers.map(({ entry: own, target, stays, runsAs }) => ({ entry: own, target, stays, runsAs })),
    basis: sha256(JSON.stringify([path, ...texts, launches, existing?.id, existing?.profile])),
  };
  return { view, before, connected, entry, existing, moving, hooks };
}

export function findAgent({ agents }: ConnectParts, name: string): Agent | undefined {
  return agents.all().find((agent) => agent.name.toLowerCase() === name.toLowerCase());
}

export function hasCredential({ home }: ConnectParts, { name, stdioHash }: Agent): boolean {
  return stdioHash !== null && existsSync(stdioCredentialPath(home, name));
}
