import { join } from 'node:path';
import { createYielder } from '../../base/yielder.ts';
import { hasSameContent, type Difference } from '../entry.ts';
import { covers } from '../folder-locks.ts';
import { byRepository, isGitInternal } from '../git/git-path.ts';
import type { Call, FileRow, RowKey } from '../store/history.ts';
import type { Store } from '../store/store.ts';
import { Draft } from './draft.ts';
import { inUndoOrder, revertFile } from './revert-file.ts';
import { RepositoryUndo, USED_SINCE } from './revert-git.ts';

/** Stored before anything is written, so that the next start can finish it. */
export interface UndoPlan {
  writes: Difference[];
  /** The rows that count as undone once their paths are written. */
  undone: RowKey[];
  conflicts: [path: string, reason: string][];
}

/** Works back through the rows, newest first. The mirror must be up to date. */
export async function planUndo(store: Store, calls: Call[], rows: FileRow[]): Promise<UndoPlan> {
  const draft = new Draft(store.mirror, [...new Set(calls.flatMap(({ folders }) => folders))]);
  const conflicts = new Map<string, string>();
  const undone: RowKey[] = [];
  const unrestored = new Set<string>();
  const steps = Map.groupBy(
    rows.toSorted((a, b) => b.step - a.step),
    ({ step }) => step,
  );
  for (const stepRows of steps.values()) {
    const since = calls.find(({ id }) => id === stepRows[0]?.call)?.at ?? 0;
    const intact = stepRows.filter(({ path, after }) => hasSameContent(draft.get(path), after));
    await revertStep({ store, draft, conflicts }, stepRows, since);
    keepMovedFiles({ draft, conflicts, unrestored }, stepRows, intact);
    for (const { call, step, path } of stepRows) if (!conflicts.has(path)) undone.push({ call, step, path });
  }
  return { writes: draft.writes(), undone, conflicts: [...conflicts] };
}

async function revertStep(
  { store, draft, conflicts }: { store: Store; draft: Draft; conflicts: Map<string, string> },
  rows: FileRow[],
  since: number,
): Promise<void> {
  const { plain, repositories } = byRepository(rows);
  const { made = [], others = [] } = Object.groupBy(repositories, ([, own]) =>
    own.some(({ role, before }) => role === 'head' && !before) ? 'made' : 'others',
  );
  async function revertRepositories(some: typeof made) {
    for (const [folder, own] of some)
      for (const [path, reason] of await new RepositoryUndo(store, draft, folder, own).revert(since))
        if (!conflicts.has(path)) conflicts.set(path, reason);
  }

  // A new repository has to go before its folder can, and a deleted one needs its folder back first.
  await revertRepositories(made);
  const kept = made.map(([folder]) => folder).filter((folder) => draft.get(join(folder, 'HEAD')));
  const rest = createYielder();
  for (const row of inUndoOrder(plain)) {
    // Where a later change has to stay, so do the earlier ones.
    if (conflicts.has(row.path)) continue;
    const reason = covers(kept, row.path) ? USED_SINCE : revertFile(store.contents, draft, row);
    if (reason !== undefined) conflicts.set(row.path, reason);
    await rest();
  }
  await revertRepositories(others);
}

/** A file that cannot go back to where it came from stays where it is. `unrestored` collects such files' keys. */
function keepMovedFiles(
  { draft, conflicts, unrestored }: { draft: Draft; conflicts: Map<string, string>; unrestored: Set<string> },
  rows: FileRow[],
  intact: FileRow[],
): void {
  for (let known = -1; known < conflicts.size;) {
    known = conflicts.size;
    for (const { path, before, after } of rows)
      if (conflicts.has(path) && before?.kind === 'file' && before.size > 0 && !hasSameContent(before, after))
        unrestored.add(before.content);
    for (const { path, before, after } of intact) {
      if (after?.kind !== 'file' || !unrestored.has(after.content) || hasSameContent(before, after)) continue;
      if (!conflicts.has(path) && !isGitInternal(path) && draft.set(path, after))
        conflicts.set(path, 'it holds a file that cannot go back to its old place');
    }
  }
}
