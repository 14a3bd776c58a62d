import { isRecord } from '#shared/is-record.ts';
import { stringsIn } from '#shared/upstream/risk/tool-strings.ts';
import { UserError } from '../../base/user-error.ts';
import { resultIn, type JsonRow } from './json-rows.ts';

/** The rows of `{text}` or saved results, which may also stand in a list. Other fields are kept. */
export function resultRowsOf(rows: JsonRow[]): (Record<string, unknown> & { text: string })[] {
  return rows.flatMap(({ value, place }) =>
    Array.isArray(value)
      ? value.map((item, at) => resultOf(item, `${place}, item ${at + 1}`))
      : [resultOf(value, place)],
  );
}

function resultOf(value: unknown, place: string) {
  if (isRecord(value) && typeof value.text === 'string') return { ...value, text: value.text };
  const result = resultIn({ value, place }, 'not a result. To scan its words, use --plain.');
  if (isRecord(result) && isSavedResult(result)) {
    // As the gate reads a result: each distinct string, as one text.
    const texts = new Set(Array.from(stringsIn(result), ({ text }) => text));
    return { text: [...texts].join('\n') };
  }
  throw new UserError(
    `${place}: has no "text" that is a string. Give rows like {"text": "what a tool returned"} or a saved tools/call result, or use --plain.`,
  );
}

function isSavedResult({ content, contents, structuredContent }: Record<string, unknown>): boolean {
  return Array.isArray(content) || Array.isArray(contents) || isRecord(structuredContent);
}
