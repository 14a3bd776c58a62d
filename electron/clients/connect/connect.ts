import { isDeepStrictEqual } from 'node:util';
import { CLIENT_NAMES, type Connected } from '#shared/connect-views.ts';
import type { Machine } from '../import/locations.ts';
import { changedSince, replaceConfig } from './config-disk.ts';
import { History } from './history.ts';
import { maskedDiff } from './masked-diff.ts';
import { moveServers } from './own-servers.ts';
import { findAgent, hasCredential, type ConnectParts, type Planned } from './plan.ts';

/** Carries out a plan that a person has approved. */
export async function connect(parts: ConnectParts, planned: Planned, machine: Machine): Promise<Connected> {
  const { view, before, connected, entry, existing } = planned;
  const { basis: _, changes, ...shown } = view;
  const { client, path, agent, profile } = view;
  if (!changes) return { ...shown, changed: false, backup: null, moved: [] };

  const moved = await moveServers(parts, before, planned.moving, machine);
  const removed = moved.filter(({ stays }) => stays === null).map((server) => server.entry);
  const after = removed.reduce((text, name) => text.without(name), connected);

  // Nothing from here on waits, so a client that reloads its config at once finds the agent ready.
  if (!isDeepStrictEqual(findAgent(parts, agent), existing)) throw changedSince(path);
  const history = new History(parts.home);
  const step = { path, entry, removed, agent, made: existing ? null : profile };
  const recorded = after === before && existing ? undefined : history.add(step, before.whole, after.whole);
  try {
    if (after !== before) replaceConfig(before, after);
  } catch (error) {
    history.forget((each) => isDeepStrictEqual(each, recorded));
    throw error;
  }
  const { agents, caller: by } = parts;
  if (existing && !isDeepStrictEqual(existing.profile, profile)) agents.update(existing, profile, by);
  const ready = existing ?? agents.addWithoutToken(agent, profile, by);
  if (!hasCredential(parts, ready)) agents.issueStdioCredential(ready, by);
  const summary = `Connected ${CLIENT_NAMES[client]} as ${agent}, in ${path}`;
  const logged = { before: null, after: { client, path, agent } };
  parts.audit.append({ type: 'policy', action: 'client.connect', summary, agent, by, ...logged });
  parts.changes.announce('agents');

  const backup = recorded?.backup ? history.pathOf(recorded.backup) : null;
  const servers = view.servers.filter((server) => server.stays !== null || !removed.includes(server.entry));
  return { ...shown, servers, diff: maskedDiff(before, after), changed: true, backup, moved };
}
