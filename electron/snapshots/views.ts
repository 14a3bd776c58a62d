import { dirname, sep } from 'node:path';
import type { ChangedFile, ChangeView } from '#shared/change-views.ts';
import { byPath, isSame, type Difference } from './entry.ts';
import { covers } from './folder-locks.ts';
import { describeGit } from './git/describe.ts';
import { byRepository, gitPathOf, isGitInternal } from './git/git-path.ts';
import type { Call, FileRow } from './store/history.ts';
import type { Store } from './store/store.ts';

/** The user's files come before those that servers keep in `serversFolder`. */
export function viewOf(store: Store, { folders, at, ...call }: Call, serversFolder: string): ChangeView {
  const rows = store.history.rowsOf(call.id);
  const rankOf = ({ path }: ChangedFile) => Number(path.startsWith(serversFolder + sep));
  const filesOf = (isLate: boolean) =>
    listFiles(store, rows, isLate)
      .map(({ file }) => file)
      .toSorted((a, b) => rankOf(a) - rankOf(b));
  return {
    ...call,
    at: new Date(at).toISOString(),
    folders,
    files: filesOf(false),
    lateFiles: filesOf(true),
  };
}

/** One item for each file, and one for each repository. */
export function listFiles(
  store: Store,
  all: FileRow[],
  isLate: boolean,
): { file: ChangedFile; row?: Difference }[] {
  const { plain, repositories } = byRepository(
    worthListing(joinSteps(all.filter((row) => row.isLate === isLate))),
  );
  const files = plain.map((row) => ({
    row,
    file: { path: row.path, change: changeOf(row), isUndone: row.isUndone },
  }));
  const summaries = Array.from(repositories, ([path, rows]) => ({
    file: {
      path,
      change: changeOf(rows.find(({ role }) => role === 'head')),
      git: describeGit(store.contents, rows),
      isUndone: rows.every(({ isUndone }) => isUndone),
    },
  }));
  return [...files, ...summaries];
}

/** Without a folder that came or went with its files, and without the hooks and so on of a whole repository. */
export function worthListing<Row extends Difference>(rows: Row[]): Row[] {
  const parents = new Set(rows.map(({ path }) => dirname(path)));
  const whole = rows.flatMap(({ path, before, after }) =>
    gitPathOf(path)?.role === 'head' && !(before && after) ? [dirname(path)] : [],
  );
  return rows.filter(({ path, before, after }) => {
    if (isSame(before, after)) return false;
    if (!(before && after) && (before ?? after)?.kind === 'folder' && parents.has(path)) return false;
    return gitPathOf(path) !== undefined || !isGitInternal(path) || !covers(whole, path);
  });
}

function joinSteps(rows: FileRow[]): FileRow[] {
  const joined = new Map<string, FileRow>();
  for (const row of rows) joined.set(row.path, { ...row, before: (joined.get(row.path) ?? row).before });
  return [...joined.values()].toSorted(byPath);
}

function changeOf(row: Difference | undefined): ChangedFile['change'] {
  if (row && !row.before) return 'added';
  return row && !row.after ? 'deleted' : 'modified';
}
