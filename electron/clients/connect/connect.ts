import { isDeepStrictEqual } from 'node:util';
import { CLIENT_NAMES, type Connected } from '#shared/connect-views.ts';
import { planHooks } from '../hooks/plan-hooks.ts';
import type { Machine } from '../import/locations.ts';
import { changedSince, readText, replaceConfig } from './config-disk.ts';
import type { ConfigText } from './config-text.ts';
import { History, type Step } from './history.ts';
import { maskedDiff } from './masked-diff.ts';
import { moveServers } from './own-servers.ts';
import { findAgent, hasCredential, type ConnectParts, type Planned } from './plan.ts';

/** Carries out a plan that a person has approved. */
export async function connect(parts: ConnectParts, planned: Planned, machine: Machine): Promise<Connected> {
  const { view, before, connected, entry, existing, hooks } = planned;
  const { basis: _, changes, ...shown } = view;
  const { client, path, agent, profile } = view;
  if (!changes) return { ...shown, changed: false, backup: null, hooksBackup: null, moved: [] };

  const moved = await moveServers(parts, before, planned.moving, machine);
  const removed = moved.filter(({ stays }) => stays === null).map((server) => server.entry);
  const after = removed.reduce((text, name) => text.without(name), connected);

  // Nothing from here on waits, so a client that reloads its config at once finds the agent ready.
  if (!isDeepStrictEqual(findAgent(parts, agent), existing)) throw changedSince(path);
  const history = new History(parts.home);
  const sharesFile = view.hooks?.path === path;
  const hookStep = hooks && { hooks: { client: hooks.client, config: path, at: Date.now() } };
  if (hooks && readText(hooks.before.place.path) !== hooks.before.whole)
    throw changedSince(hooks.before.place.path);
  const step = {
    entry,
    removed,
    agent,
    made: existing ? null : profile,
    ...(sharesFile && view.hooks?.changes && hookStep),
  };
  const backup = after === before && existing ? null : write(history, step, before, after);
  const { agents, caller: by } = parts;
  if (existing && !isDeepStrictEqual(existing.profile, profile)) agents.update(existing, profile, by);
  const ready = existing ?? agents.addWithoutToken(agent, profile, by);
  if (!hasCredential(parts, ready)) agents.issueStdioCredential(ready, by);
  // Only now is there a credential, from which the token of HTTP hooks comes.
  const hookEdits = hooks ? planHooks(hooks, { agent, entry }, before, parts).edits : [];
  const [hooksBackup = null] = hookEdits
    .filter((edit) => edit.before.place.path !== path)
    .map((edit) =>
      write(history, { entry, removed: [], agent, made: null, ...hookStep }, edit.before, edit.after),
    );
  const summary = `Connected ${CLIENT_NAMES[client]} as ${agent}, in ${path}${hooks ? ', with hooks' : ''}`;
  const logged = {
    before: null,
    after: { client, path, agent, ...(view.hooks && { hooks: view.hooks.path }) },
  };
  parts.audit.append({ type: 'policy', action: 'client.connect', summary, agent, by, ...logged });
  parts.changes.announce('agents');

  const servers = view.servers.filter((server) => server.stays !== null || !removed.includes(server.entry));
  return { ...shown, servers, diff: maskedDiff(before, after), changed: true, backup, hooksBackup, moved };
}

/** Returns the path of the backup, if there was a file. */
function write(
  history: History,
  step: Omit<Step, 'path' | 'backup' | 'left'>,
  before: ConfigText,
  after: ConfigText,
): string | null {
  const recorded = history.add({ ...step, path: before.place.path }, before.whole, after.whole);
  try {
    if (after !== before) replaceConfig(before, after);
  } catch (error) {
    history.forget((each) => isDeepStrictEqual(each, recorded));
    throw error;
  }
  return recorded.backup === null ? null : history.pathOf(recorded.backup);
}
