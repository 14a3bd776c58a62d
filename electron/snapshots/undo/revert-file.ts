import { MB } from '#shared/limits.ts';
import { byPath, hasSameContent, isSame, type Difference, type Entry, type FileEntry } from '../entry.ts';
import { isStored, type Contents } from '../store/contents.ts';
import type { Draft } from './draft.ts';
import { mergeText } from './merge-text.ts';

const LARGEST_MERGED = 4 * MB;
export const CHANGED_SINCE = 'it has changed since';
export const IN_THE_WAY = 'something else is in its place';

/** What was added goes first, from the inside out. The rest then comes back from the outside in. */
export function inUndoOrder<Row extends Difference>(rows: Row[]): Row[] {
  const sorted = rows.toSorted(byPath);
  return [...sorted.filter(({ before }) => !before).toReversed(), ...sorted.filter(({ before }) => before)];
}

/** Takes one change out of the draft, or returns why not. */
export function revertFile(
  contents: Contents,
  draft: Draft,
  { path, before, after }: Difference,
): string | undefined {
  const now = draft.get(path);
  if (isSame(now, before)) return undefined;
  if (before?.kind === 'left-out' || (after?.kind === 'left-out' && !before)) return undefined;
  if (now?.kind === 'left-out') return IN_THE_WAY;
  if (before?.kind === 'file' && !isStored(before)) return 'there is no copy of it';

  let wanted: Entry | undefined = before;
  if (!isSame(now, after)) {
    // A folder that is there again, or has another mode, is left as it is.
    if (now?.kind === 'folder' && (before ?? after)?.kind === 'folder') return undefined;
    if (before?.kind !== 'file' || after?.kind !== 'file' || now?.kind !== 'file') return CHANGED_SINCE;
    wanted = mergeFiles(contents, before, after, now);
    if (!wanted) return CHANGED_SINCE;
  }
  // A new folder stays for the sake of what has been put in it since.
  return draft.set(path, wanted) || !wanted ? undefined : IN_THE_WAY;
}

function mergeFiles(
  contents: Contents,
  before: FileEntry,
  after: FileEntry,
  now: FileEntry,
): FileEntry | undefined {
  const mode = now.mode === after.mode ? before.mode : now.mode;
  if (hasSameContent(now, after)) return { ...before, mode };
  if (hasSameContent(before, after) || hasSameContent(before, now)) return { ...now, mode };
  const [was, became, is] = [before, after, now].map((file) => contents.read(file, LARGEST_MERGED));
  const merged = was && became && is && mergeText(became, was, is);
  return merged && contents.put(merged, mode);
}
