import { join, sep } from 'node:path';

export type GitRole =
  /** Commits, trees and blobs. An undo adds them and never removes them. */
  | 'object'
  | 'ref'
  | 'packed-refs'
  /** Says what happened elsewhere, so it is not rolled back. */
  | 'remote'
  | 'head'
  | 'index'
  | 'stash-log'
  /** Has to agree with HEAD and the index, as a merge under way does. */
  | 'state'
  /** Logs and messages, not worth a conflict. */
  | 'note'
  /** Locks and caches. */
  | 'transient';

export interface GitPath {
  /** The repository's own folder, such as `/project/.git`. */
  folder: string;
  /** From there, with forward slashes. */
  name: string;
  role: GitRole;
}

const TOP_NAME = String.raw`objects|refs|logs|lfs|reftable|rebase-merge|rebase-apply|sequencer|rr-cache|index|packed-refs|shallow|info/refs|sharedindex\.\w+|gc\.\w+|[A-Z_]*(?:HEAD|MSG)|MERGE_[A-Z]+|AUTO_MERGE|BISECT_[A-Z_]+`;
const GIT_PATH = new RegExp(
  String.raw`^(.*?\.git(?:/modules/.+?)?(?:/worktrees/[^/]+)?)/((?:${TOP_NAME})(?:\.lock|/.*)?)$`,
  's',
);
const ROLES: [RegExp, GitRole][] = [
  [
    /\.lock$|^gc\.|^info\/|^lfs\/tmp\/|^objects\/.*(?:tmp[_-]|commit-graph|multi-pack-index|info\/packs|\.bitmap$)/,
    'transient',
  ],
  [/^(?:objects|lfs)(?:\/|$)|^sharedindex\./, 'object'],
  [/^(?:logs\/)?refs\/(?:remotes|prefetch)(?:\/|$)|^FETCH_HEAD$/, 'remote'],
  [/^refs(?:\/|$)/, 'ref'],
  [/^packed-refs$/, 'packed-refs'],
  [/^HEAD$/, 'head'],
  [/^index$/, 'index'],
  [/^logs\/refs\/stash$/, 'stash-log'],
  [/^(?:logs|rr-cache)(?:\/|$)|^ORIG_HEAD$|^AUTO_MERGE$|EDITMSG$/, 'note'],
];

/** Undefined for all that is treated as a plain file, which includes a repository's configuration and hooks. */
export function gitPathOf(path: string): GitPath | undefined {
  if (!path.includes('.git')) return undefined;
  const [, folder, name] = GIT_PATH.exec(path.replaceAll(sep, '/')) ?? [];
  if (folder === undefined || name === undefined) return undefined;
  const role = ROLES.find(([pattern]) => pattern.test(name))?.[1] ?? 'state';
  return { folder: join(folder), name, role };
}

/** Rows by the repository that they belong to. */
export function byRepository<Row extends { path: string }>(rows: Row[]) {
  const plain: Row[] = [];
  const repositories = new Map<string, (Row & GitPath)[]>();
  for (const row of rows) {
    const git = gitPathOf(row.path);
    if (!git) plain.push(row);
    else if (repositories.has(git.folder)) repositories.get(git.folder)?.push({ ...row, ...git });
    else repositories.set(git.folder, [{ ...row, ...git }]);
  }
  return { plain, repositories };
}

export function isGitInternal(path: string): boolean {
  return path.includes(`${sep}.git${sep}`) || gitPathOf(path) !== undefined;
}
