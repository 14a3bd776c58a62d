import type { Entry } from './entry.ts';
import { isGitInternal } from './git/git-path.ts';
import type { FileRow, History } from './store/history.ts';

/**
 * Marks the rows that delete or empty a file from before the conversation (`isLost`), and those that leave such a
 * file at their path (`isOriginal`). A file that was moved is not lost, and is still an original in its new place.
 */
export function markLosses(history: History, conversation: string | null, rows: FileRow[]) {
  const counts = (row: FileRow) => conversation !== null && !row.isLate && !isGitInternal(row.path);
  const heldOriginal = (row: FileRow) =>
    counts(row) && keyOf(row.before) !== undefined && !history.wasMadeIn(conversation ?? '', row.path);
  const arrivals = Map.groupBy(
    rows.filter((row) => counts(row) && !row.before && row.after),
    ({ after }) => keyOf(after),
  );
  const moved = new Set<FileRow>();
  const marked = rows.map((row) => {
    const wasOriginal = heldOriginal(row);
    const isGone =
      wasOriginal && (row.after?.kind !== row.before?.kind || (isEmpty(row.after) && !isEmpty(row.before)));
    const arrival = isGone ? arrivals.get(keyOf(row.before))?.pop() : undefined;
    if (arrival) moved.add(arrival);
    return { row, wasOriginal, isLost: isGone && !arrival };
  });
  return marked.map(({ row, wasOriginal, isLost }) => ({
    ...row,
    isLost,
    isOriginal: wasOriginal || moved.has(row),
  }));
}

function keyOf(entry: Entry | undefined): string | undefined {
  if (entry?.kind === 'link') return `link ${entry.target}`;
  return entry?.kind === 'file' ? entry.content : undefined;
}

/** A line break is all that `echo > file` leaves. */
function isEmpty(entry: Entry | undefined): boolean {
  return entry?.kind === 'file' && entry.size <= 1;
}
