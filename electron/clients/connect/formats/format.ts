/** The keys that lead to a value, from the top of a file. */
export type Keys = string[];

export interface Span {
  start: number;
  end: number;
}

/** A text or number in a file. For text, the span is what lies between its quotes. */
export interface Scalar extends Span {
  keys: Keys;
}

/** Edits of one entry of one table, which leave every other byte alone. The text has been read, and has no BOM. */
export interface Format {
  /** Throws a `UserError` that names the line. */
  read(text: string): unknown;
  set(text: string, table: string, name: string, value: object): string;
  remove(text: string, table: string, name: string): string;
  /** Puts an entry back as another text spells it, with its comments. */
  copy(text: string, table: string, name: string, from: string): string;
  scan(text: string): { scalars: Scalar[]; comments: Span[] };
}

export function lineEndOf(text: string): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
}

export function splice(text: string, { start, end }: Span, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** Takes a span out, and its line too if nothing else is on it. */
export function cut(text: string, { start, end }: Span): string {
  const before = text.slice(0, start);
  const lineStart = Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1;
  const rest = /^[ \t]*(?:\r\n|\n|\r|$)/.exec(text.slice(end))?.[0];
  const isAlone = rest !== undefined && before.slice(lineStart).trim() === '';
  return splice(text, isAlone ? { start: lineStart, end: end + rest.length } : { start, end });
}
