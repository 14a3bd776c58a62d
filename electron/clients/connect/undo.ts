import { isDeepStrictEqual } from 'node:util';
import { CLIENT_NAMES, type ClientId, type UndoPlan } from '#shared/connect-views.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import type { Machine } from '../import/locations.ts';
import { placeFor } from './client-places.ts';
import { readConfig, readText, replaceConfig } from './config-disk.ts';
import { ConfigText } from './config-text.ts';
import { ownEntryOf } from './gatehouse-entry.ts';
import { History, type Step } from './history.ts';
import { maskedDiff } from './masked-diff.ts';
import { findAgent, type ConnectParts } from './plan.ts';

interface PlannedUndo {
  view: UndoPlan;
  before: ConfigText;
  after: ConfigText;
}

/** Takes back every edit that connecting made to a config, and no other. Changes nothing yet. */
export async function planUndo(
  parts: ConnectParts,
  { client, config }: { client: ClientId; config?: string | undefined },
  machine: Machine,
): Promise<PlannedUndo> {
  const place = await placeFor(client, machine, config);
  const { path } = place;
  const history = new History(parts.home);
  const all = history.steps();
  const steps = all.filter((step) => step.path === path);
  if (steps.length === 0)
    throw new UserError(`Gatehouse has made no edit to ${path}, so there is nothing to undo.`);

  const before = readConfig(place);
  const after = steps.reduceRight((text, step) => takeBack(parts, history, text, step), before);
  const restored = Object.keys(after.entries).filter((name) => !before.has(name));
  const inUse = [
    ...all.filter((step) => step.path !== path).map(({ agent }) => agent),
    ownEntryOf(after, parts)?.agent,
  ];
  const removedAgents = steps.flatMap(({ agent: name, made }) => {
    const agent = findAgent(parts, name);
    const isUntouched = agent?.tokenHash === null && isDeepStrictEqual(agent.profile, made);
    return isUntouched && !inUse.includes(name) ? [name] : [];
  });
  const basis = sha256(JSON.stringify([path, before.whole, after.whole, removedAgents]));
  const view = {
    client,
    path,
    diff: maskedDiff(before, after),
    restored,
    removedAgents: [...new Set(removedAgents)],
    basis,
  };
  return { view, before, after };
}

function takeBack(parts: ConnectParts, history: History, text: ConfigText, step: Step): ConfigText {
  const backupPath = step.backup === null ? null : history.pathOf(step.backup);
  const backup = backupPath === null ? null : readText(backupPath);
  const own = ownEntryOf(text, parts)?.name;
  if (backupPath !== null && backup === null) {
    if (step.removed.length > 0)
      throw new UserError(
        `The backup ${backupPath} is gone, so ${step.removed.join(', ')} cannot be put back.`,
      );
    return own === undefined ? text : text.without(own);
  }
  const was = new ConfigText(text.place, backup);
  if (sha256(text.whole ?? '') === step.left) return was;
  if (text.whole === null) return text;

  const hadEntry = own === step.entry && was.has(own);
  const unhooked = own === undefined ? text : hadEntry ? text.withCopyOf(own, was) : text.without(own);
  // An entry that the user has written again since is theirs.
  return step.removed.reduce((each, name) => (each.has(name) ? each : each.withCopyOf(name, was)), unhooked);
}

export async function undo(parts: ConnectParts, { view, before, after }: PlannedUndo): Promise<void> {
  const { client, path } = view;
  const { agents, servers, caller: by } = parts;
  if (after.whole !== before.whole) replaceConfig(before, after);
  new History(parts.home).forget((step) => step.path === path);
  const removed = view.removedAgents.flatMap((name) => findAgent(parts, name) ?? []);
  const principals = removed.flatMap((agent) => agents.principalsOf(agent));
  for (const agent of removed) agents.remove(agent, by);
  const summary = `Undid the connection of ${CLIENT_NAMES[client]}, in ${path}`;
  parts.audit.append({
    type: 'policy',
    action: 'client.undo',
    summary,
    by,
    before: { client, path },
    after: null,
  });
  parts.changes.announce('agents');
  await Promise.all(servers.all().flatMap((server) => principals.map(({ id }) => server.release(id))));
}
