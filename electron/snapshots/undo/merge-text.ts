import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';

const DIFF_MS = 250;

/** The base's lines from `start` up to `end` are replaced. */
interface Edit {
  start: number;
  end: number;
  lines: string[];
}

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** Makes both sides' edits to the base. Undefined if they touch the same or neighbouring lines. */
export function mergeText(base: Buffer, one: Buffer, other: Buffer): Buffer | undefined {
  if (![base, one, other].every(isText)) return undefined;
  const lines = linesOf(base);
  const [ours, theirs] = [editsOf(lines, linesOf(one)), editsOf(lines, linesOf(other))];
  if (!ours || !theirs) return undefined;

  let merged = '';
  let previous: Edit | undefined;
  for (const edit of [...ours, ...theirs].toSorted((a, b) => a.start - b.start)) {
    if (isDeepStrictEqual(edit, previous)) continue;
    if (previous && edit.start <= previous.end) return undefined;
    merged += lines.slice(previous?.end, edit.start).join('') + edit.lines.join('');
    previous = edit;
  }
  return Buffer.from(merged + lines.slice(previous?.end).join(''));
}

function linesOf(bytes: Buffer): string[] {
  return bytes.toString().match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function editsOf(base: string[], changed: string[]): Edit[] | undefined {
  const parts = diffArrays(base, changed, { timeout: DIFF_MS });
  if (!parts) return undefined;
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && edits.at(-1)?.end !== at) edits.push({ start: at, end: at, lines: [] });
    if (!added) at += value.length;
    const edit = edits.at(-1);
    if (edit && added) edit.lines = value;
    if (edit && removed) edit.end = at;
  }
  return edits;
}
