export interface FileEntry {
  kind: 'file';
  mode: number;
  size: number;
  /** Its key in `Contents`. */
  content: string;
}

/** What is at a path. Where one is optional, undefined stands for nothing. */
export type Entry =
  | FileEntry
  | { kind: 'folder'; mode: number }
  /** The target's bytes, as Latin-1. */
  | { kind: 'link'; target: string }
  | { kind: 'left-out' };

export interface Difference {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

export function isSame(one: Entry | undefined, other: Entry | undefined): boolean {
  return hasSameContent(one, other) && modeOf(one) === modeOf(other);
}

export function hasSameContent(one: Entry | undefined, other: Entry | undefined): boolean {
  if (one?.kind === 'file' && other?.kind === 'file') return one.content === other.content;
  if (one?.kind === 'link' && other?.kind === 'link') return one.target === other.target;
  return one?.kind === other?.kind;
}

export function modeOf(entry: Entry | undefined): number | undefined {
  return entry && 'mode' in entry ? entry.mode : undefined;
}

export function encodeEntry(entry: Entry | undefined): string | null {
  return entry ? JSON.stringify(entry) : null;
}

export function decodeEntry(text: string | null | undefined): Entry | undefined {
  return typeof text === 'string' ? (JSON.parse(text) as Entry) : undefined;
}

/** A folder comes before what is in it. */
export function byPath(one: { path: string }, other: { path: string }): number {
  return one.path < other.path ? -1 : Number(one.path > other.path);
}
