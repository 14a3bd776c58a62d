import { SERVER_INFO_META_KEY } from '@modelcontextprotocol/server';
import { isExactNumber, type ExactNumber } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';

// A server's message is a frame of the protocol's own words, around text, media and data of any shape.

const DEEPEST = 200;
const HOLDS_DATA = new Set(['structuredContent', '_meta', 'data']);
const HOLDS_PROTOCOL_WORD = new Set(['type', 'role', 'audience', 'mode', 'level']);
const PROTOCOL_WORD = /^[a-z_]{1,20}$/i;
const NOT_BASE64 = /[^a-z\d+/=\r\n]/i;
/** In data, a short `blob` may as well be a hash or a key. */
const SHORTEST_MEDIA_IN_DATA = 4096;

export interface Rewriter {
  /** `key` is the name of a string in data. */
  text: (text: string, key?: string) => string;
  media?(base64: string): string;
  /** For those in data. */
  number?: (value: number | ExactNumber, key?: string) => unknown;
}

/** A copy with all of the server's own words rewritten, and without the keys that only Gatehouse may set. */
export function rewrite<Message>(message: Message, rewriter: Rewriter, startsInData = false): Message {
  function visit(value: unknown, inData: boolean, depth: number, name?: string): unknown {
    if (typeof value === 'string') return rewriter.text(value, name);
    if (typeof value === 'number' || isExactNumber(value))
      return (inData ? rewriter.number?.(value, name) : value) ?? value;
    if (typeof value !== 'object' || value === null) return value;
    if (depth > DEEPEST)
      throw new Error(`The server's answer is nested more than ${DEEPEST} levels deep, and is held back.`);
    if (Array.isArray(value)) return value.map((item) => visit(item, inData, depth + 1));
    return Object.fromEntries(
      Object.entries(value).map(([key, field]: [string, unknown]) => {
        if (isMedia(value, key, field, inData)) return [key, rewriter.media?.(field) ?? field];
        if (inData) return [rewriter.text(key), visit(field, true, depth + 1, key)];
        if (HOLDS_PROTOCOL_WORD.has(key) && PROTOCOL_WORD.test(wordOf(field))) return [key, field];
        const kept = key === '_meta' || key === 'data' ? withoutOwnKeys(field) : field;
        return [
          PROTOCOL_WORD.test(key) ? key : rewriter.text(key),
          visit(kept, HOLDS_DATA.has(key), depth + 1),
        ];
      }),
    );
  }
  return visit(message, startsInData, 0) as Message;
}

export function withoutMedia<Message>(message: Message): Message {
  return rewrite(message, { text: (text) => text, media: () => '[media]' });
}

/** Bytes of text, about as JSON without its escapes, and of decoded media. The depth must be bounded. */
export function weigh(message: unknown, startsInData = false): { text: number; media: number } {
  const weight = { text: 0, media: 0 };
  function visit(value: unknown, inData: boolean): void {
    if (isExactNumber(value)) weight.text += value.rawJSON.length + 1;
    else if (typeof value !== 'object' || value === null) weight.text += Buffer.byteLength(String(value)) + 1;
    else if (Array.isArray(value)) for (const item of value) visit(item, inData);
    else
      for (const [key, field] of Object.entries(value)) {
        weight.text += Buffer.byteLength(key) + 1;
        if (isMedia(value, key, field, inData)) weight.media += Buffer.byteLength(field, 'base64');
        else visit(field, inData || HOLDS_DATA.has(key));
      }
    weight.text += 1;
  }
  visit(message, startsInData);
  return weight;
}

/** Servers repeat their content blocks in structured content, so media is found there too. */
function isMedia(holder: object, key: string, field: unknown, inData: boolean): field is string {
  const isPlace =
    key === 'blob' ||
    (key === 'data' && 'type' in holder && (holder.type === 'image' || holder.type === 'audio'));
  if (!isPlace || typeof field !== 'string') return false;
  return (!inData || field.length >= SHORTEST_MEDIA_IN_DATA) && !NOT_BASE64.test(field);
}

/** An `audience` is a list of such words. */
function wordOf(field: unknown): string {
  const words: unknown[] = Array.isArray(field) ? field : [field];
  return words.every((word) => typeof word === 'string') ? words.join('_') : '';
}

function withoutOwnKeys(field: unknown): unknown {
  if (!isRecord(field)) return field;
  return Object.fromEntries(
    Object.entries(field).filter(([key]) => !/^gatehouse\//i.test(key) && key !== SERVER_INFO_META_KEY),
  );
}
