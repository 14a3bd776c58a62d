import { isDeepStrictEqual } from 'node:util';
import { CLIENT_NAMES, type ClientId, type UndoPlan } from '#shared/connect-views.ts';
import { sha256 } from '../../base/tokens.ts';
import { UserError } from '../../base/user-error.ts';
import { policyPlaceAt, withoutRules } from '../hooks/gemini-policy.ts';
import { hookPlaceAt, ownHooksOf, withoutHooks } from '../hooks/hook-file.ts';
import { wantedHooks } from '../hooks/plan-hooks.ts';
import type { Machine } from '../import/locations.ts';
import { placeFor } from './client-places.ts';
import { readConfig, readText, replaceConfig, requireWritable } from './config-disk.ts';
import { ConfigText } from './config-text.ts';
import { ownEntryOf } from './gatehouse-entry.ts';
import { configOf, History, type Step } from './history.ts';
import { maskedDiff } from './masked-diff.ts';
import { findAgent, type ConnectParts } from './plan.ts';

interface Edit {
  before: ConfigText;
  after: ConfigText;
}

interface PlannedUndo {
  view: UndoPlan;
  edits: Edit[];
}

/** Takes back every edit that connecting made to a config and its hook file, and no other. Changes nothing yet. */
export async function planUndo(
  parts: ConnectParts,
  { client, config }: { client: ClientId; config?: string | undefined },
  machine: Machine,
): Promise<PlannedUndo> {
  const place = await placeFor(client, machine, config);
  const { path } = place;
  const history = new History(parts.home);
  const all = history.steps();
  const steps = all.filter((step) => configOf(step) === path);
  if (steps.length === 0)
    throw new UserError(`Gatehouse has made no edit to ${path}, so there is nothing to undo.`);

  const editOf = (before: ConfigText): Edit => ({
    before,
    after: steps
      .filter((step) => step.path === before.place.path)
      .reduceRight((text, step) => takeBack(parts, history, text, step), before),
  });
  const { before, after } = editOf(readConfig(place));
  const hookPaths = steps.filter((step) => step.hooks).map((step) => step.path);
  const [hookPath, policyPath] = [hookPaths.find((each) => !isPolicy(each)), hookPaths.find(isPolicy)];
  const hookEdit =
    hookPath === undefined || hookPath === path ? null : editOf(readConfig(hookPlaceAt(hookPath)));
  const policyEdit = policyPath === undefined ? null : editOf(readConfig(policyPlaceAt(policyPath)));
  const edits = [policyEdit, hookEdit, { before, after }].filter((edit) => edit !== null);
  const hooksLeft = hookPath === undefined && wantedHooks(client, undefined, after, machine);
  const restored = Object.keys(after.entries).filter((name) => !before.has(name));
  const inUse = [
    ...all.filter((step) => configOf(step) !== path).map(({ agent }) => agent),
    ...(hooksLeft ? ownHooksOf(hooksLeft.before).map(({ agent }) => agent) : []),
    ownEntryOf(after, parts)?.agent,
  ];
  const removedAgents = steps.flatMap(({ agent: name, made }) => {
    const agent = findAgent(parts, name);
    const isUntouched = agent?.tokenHash === null && isDeepStrictEqual(agent.profile, made);
    return isUntouched && !inUse.includes(name) ? [name] : [];
  });
  const texts = edits.flatMap((edit) => [edit.before.whole, edit.after.whole]);
  const basis = sha256(JSON.stringify([path, ...texts, removedAgents]));
  const policy = policyEdit && { path: policyEdit.before.place.path, diff: diffOf(policyEdit) };
  const view = {
    client,
    path,
    diff: maskedDiff(before, after),
    hooks: hookPaths.length === 0 ? null : { path: hookPath ?? path, diff: diffOf(hookEdit), policy },
    restored,
    removedAgents: [...new Set(removedAgents)],
    basis,
  };
  return { view, edits };
}

function isPolicy(path: string): boolean {
  return path.endsWith('.toml');
}

function diffOf(edit: Edit | null): string {
  return edit ? maskedDiff(edit.before, edit.after) : '';
}

function takeBack(parts: ConnectParts, history: History, text: ConfigText, step: Step): ConfigText {
  const backupPath = step.backup === null ? null : history.pathOf(step.backup);
  const backup = backupPath === null ? null : readText(backupPath);
  const isBackupGone = backupPath !== null && backup === null;
  if (isBackupGone && step.removed.length > 0)
    throw new UserError(
      `The backup ${backupPath} is gone, so ${step.removed.join(', ')} cannot be put back.`,
    );
  const was = new ConfigText(text.place, backup);
  if (!isBackupGone && sha256(text.whole ?? '') === step.left) return was;
  if (text.whole === null) return text;

  if (step.hooks && isPolicy(step.path)) return withoutRules(text);
  const hookPlace = hookPlaceAt(step.path);
  const unhooked = step.hooks ? withoutHooks(text.at(hookPlace), was.at(hookPlace)).at(text.place) : text;
  if (step.path !== configOf(step)) return unhooked;
  const own = ownEntryOf(text, parts)?.name;
  const hadEntry = own === step.entry && was.has(own);
  const bare =
    own === undefined ? unhooked : hadEntry ? unhooked.withCopyOf(own, was) : unhooked.without(own);
  // An entry that the user has written again since is theirs.
  return step.removed.reduce((each, name) => (each.has(name) ? each : each.withCopyOf(name, was)), bare);
}

export async function undo(parts: ConnectParts, { view, edits }: PlannedUndo): Promise<void> {
  const { client, path } = view;
  const { agents, servers, caller: by } = parts;
  const changed = edits.filter(({ before, after }) => after.whole !== before.whole);
  for (const { before } of changed) requireWritable(before.place.path);
  for (const { before, after } of changed) replaceConfig(before, after);
  new History(parts.home).forget((step) => configOf(step) === path);
  const removed = view.removedAgents.flatMap((name) => findAgent(parts, name) ?? []);
  const principals = removed.flatMap((agent) => agents.principalsOf(agent));
  for (const agent of removed) agents.remove(agent, by);
  const summary = `Undid the connection of ${CLIENT_NAMES[client]}, in ${path}${view.hooks ? ', and removed its hooks' : ''}`;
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
