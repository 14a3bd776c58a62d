import { endOfString, parseExact } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';

/** More than any limit on the depth of arguments, results or definitions. */
export const DEEPEST_MESSAGE = 300;

const [QUOTE, OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [34, 91, 93, 123, 125];

/** For an id behind a result whose own quotes or brackets do not pair up. */
const ID_AT_END = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;
const MOST_OBJECTS_TRIED = 16;

/** Stands for the result of an answer that is not JSON. */
export const UNREADABLE = Symbol('unreadable');

/** What a server sent where an object belongs; empty if it is anything else. */
export function fieldsOf(value: unknown): Json {
  return isRecord(value) ? value : {};
}

export function parseFields(text: string): Json {
  return fieldsOf(parseFromServer(text));
}

/** Undefined if it is not JSON. Python's `NaN` and `Infinity` become strings, since JSON has no such numbers. */
export function parseFromServer(text: string): unknown {
  const shallow = cutDeepParts(text);
  try {
    return parseExact(shallow);
  } catch {
    try {
      return parseExact(quoteNonFinite(shallow));
    } catch {
      return undefined;
    }
  }
}

/** For text that is not JSON, but plainly was meant to answer a request, which would otherwise wait on. */
export function unreadableAnswer(text: string): Json | undefined {
  if (!text.includes('"jsonrpc"')) return undefined;
  const tail = text.trimEnd().slice(-100);
  const opening = /\{\s*"/g;
  for (let tried = 0, match; tried < MOST_OBJECTS_TRIED && (match = opening.exec(text)); tried++) {
    const { fields, end } = outlineOf(text, match.index);
    const isAnswer = !fields.has('method') && (fields.has('result') || fields.has('error'));
    // After log text, one that breaks off is more likely an answer that the log has shortened.
    const isShortened = end === undefined && !tail.endsWith('}') && text.slice(0, match.index).trim() !== '';
    const isRpc = fields.has('jsonrpc') || (end === undefined && tail.includes('"jsonrpc"'));
    const id = fields.get('id') ?? ID_AT_END.exec(tail)?.[1];
    if (
      isAnswer &&
      isRpc &&
      !isShortened &&
      id !== undefined &&
      parseFromServer(text.slice(match.index, end)) === undefined
    )
      return { jsonrpc: '2.0', id: Number(id), result: UNREADABLE };
    opening.lastIndex = end ?? opening.lastIndex;
  }
  return undefined;
}

/** The top-level keys of an object that may be broken, each with its value if that is a whole number. */
function outlineOf(text: string, start: number): { fields: Map<string, string | undefined>; end?: number } {
  const fields = new Map<string, string | undefined>();
  const afterKey = /\s*:\s*(\d+(?=\s*[,}]))?/y;
  for (let index = start, depth = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === OPEN_BRACKET || code === OPEN_BRACE) depth++;
    else if ((code === CLOSE_BRACKET || code === CLOSE_BRACE) && --depth === 0)
      return { fields, end: index + 1 };
    else if (code === QUOTE) {
      const from = index + 1;
      index = endOfString(text, index);
      afterKey.lastIndex = index + 1;
      const value = depth === 1 ? afterKey.exec(text) : null;
      if (value) fields.set(text.slice(from, index), value[1]);
    }
  }
  return { fields };
}

/**
 * Empties whatever lies deeper than `DEEPEST_MESSAGE`, which would be slow to parse. What is left is still over
 * every limit on depth, so it is refused in the usual way, under the right request id.
 */
export function cutDeepParts(text: string): string {
  let kept = '';
  let from = 0;
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) index = endOfString(text, index);
    else if (code === OPEN_BRACKET || code === OPEN_BRACE) {
      if (depth++ === DEEPEST_MESSAGE) kept += text.slice(from, index + 1);
    } else if ((code === CLOSE_BRACKET || code === CLOSE_BRACE) && --depth === DEEPEST_MESSAGE) from = index;
  }
  return depth > DEEPEST_MESSAGE ? kept : kept + text.slice(from);
}

function quoteNonFinite(text: string): string {
  const token = /"|NaN|-?Infinity/g;
  let quoted = '';
  let from = 0;
  for (let match; (match = token.exec(text));) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index) + 1;
    else {
      quoted += `${text.slice(from, match.index)}"${match[0]}"`;
      from = token.lastIndex;
    }
  }
  return quoted + text.slice(from);
}

export type Json = Record<string, unknown>;
