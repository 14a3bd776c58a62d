import { endOfString, parseExact } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';

/** More than any limit on the depth of arguments, results or definitions. */
export const DEEPEST_MESSAGE = 300;

const [QUOTE, OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [34, 91, 93, 123, 125];

/** Where an answer has its id, in the two orders that SDKs write. */
const ANSWER_START = /^\s*\{\s*"jsonrpc"\s*:\s*"2\.0"\s*,\s*"id"\s*:\s*(\d+)\s*,\s*"(?:result|error)"/;
const ANSWER_END = /"jsonrpc"\s*:\s*"2\.0"\s*,\s*"id"\s*:\s*(\d+)\s*\}\s*$/;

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
  const match = ANSWER_START.exec(text) ?? (/^\s*\{\s*"result"/.test(text) ? ANSWER_END.exec(text) : null);
  return match ? { jsonrpc: '2.0', id: Number(match[1]), result: UNREADABLE } : undefined;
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
