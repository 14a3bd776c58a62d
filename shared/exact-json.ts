/** A number that a double would change, kept as its text. `JSON.stringify` writes that text back. */
export interface ExactNumber {
  readonly rawJSON: string;
}

/** Code that walks JSON must treat one as a number, and not as an object with a field. */
export function isExactNumber(value: unknown): value is ExactNumber {
  return JSON.isRawJSON(value);
}

/** Like `JSON.parse`, but a number that would not be written back the same becomes an `ExactNumber`. */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, { source }: { source?: string } = {}) =>
    typeof value === 'number' && source !== undefined && source !== String(value)
      ? JSON.rawJSON(source)
      : value,
  );
}
