import { isExactNumber } from '#shared/exact-json.ts';
import { findCredentials } from './credentials.ts';
import { byteSet, decoded, keepOnly, LETTER_OR_DIGIT, reversed, unescaped } from './hidden/decodings.ts';
import { findTokenPiece, isInNoise } from './hidden/token-pieces.ts';
import { credentialUnder } from './named-credentials.ts';

interface Field {
  key: string;
  text: string;
}

/** How much of a text's start and end can be a piece of a credential. */
const EDGE = 200;
const MOST_PAIRED = 16;
const DEEPEST = 24;
const NOT_BLANK = byteSet(/[^\0- ]/);
const IN_TOKENS = byteSet(/[\w-]/);

/** The texts in which a known secret could stand: the arguments as they are, joined, decoded, reversed and closed up. */
export function readingsOf(args: unknown): string[] {
  const readings = layersOf(piecesOf(args)).texts.flatMap((text) => {
    const bytes = Buffer.from(text);
    // In `a-b-c---d` the middle sign is part of the secret.
    const isSpacing = (at: number) => bytes[at - 2] === bytes[at] || bytes[at + 2] === bytes[at];
    const closedUp = [
      keepOnly(bytes, NOT_BLANK),
      keepOnly(bytes, NOT_BLANK, (at) => (bytes[at] ?? 0) < 0x80 && isSpacing(at)),
      keepOnly(bytes, IN_TOKENS),
      keepOnly(bytes, LETTER_OR_DIGIT),
    ];
    return [text, ...closedUp.map(String)];
  });
  return [...new Set(readings)].filter(Boolean);
}

/** The kind of a credential in the arguments, however it is disguised. `encoded` if there was too much to decode. */
export function findHiddenCredential(args: unknown): string | undefined {
  const pieces = piecesOf(args);
  const { texts, isComplete } = layersOf(pieces);
  for (const text of texts) {
    const whole = findCredentials(text).find(({ start }) => !isInNoise(text, start, start + 4));
    const kind = whole?.kind ?? findTokenPiece(text);
    if (kind) return kind;
  }
  for (const { key, text } of pieces.fields) {
    const named = credentialUnder(key, text);
    if (named) return named.kind;
  }
  return isComplete ? undefined : 'encoded';
}

function piecesOf(args: unknown): { fields: Field[]; keys: string[]; inOrder: string[] } {
  const pieces = { fields: [] as Field[], keys: [] as string[], inOrder: [] as string[] };
  const stack = [{ key: '', value: args, isItem: true }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { key, value, isItem } = next;
    if (!isItem) {
      pieces.keys.push(key);
      pieces.inOrder.push(key);
    }
    if (typeof value === 'string' || typeof value === 'number' || isExactNumber(value)) {
      const text = typeof value === 'string' ? value : JSON.stringify(value);
      pieces.fields.push({ key, text });
      pieces.inOrder.push(text);
    } else if (Array.isArray(value))
      for (const item of value.toReversed()) stack.push({ key, value: item, isItem: true });
    else if (typeof value === 'object' && value !== null)
      for (const [name, inner] of Object.entries(value).toReversed())
        stack.push({ key: name, value: inner, isItem: false });
  }
  return pieces;
}

/** The pieces in each order that could put a credential together again, a line each. */
function arrangementsOf({ fields, keys, inOrder }: ReturnType<typeof piecesOf>): string[] {
  const values = fields.map(({ text }) => text);
  const byKey = [...Map.groupBy(fields, ({ key }) => key).values()].flat().map(({ text }) => text);
  const edges = (text: string) =>
    text.length > 2 * EDGE ? `${text.slice(0, EDGE)}\n${text.slice(-EDGE)}` : text;
  const few = values.slice(0, MOST_PAIRED);
  const pairs = few.flatMap((first, at) =>
    few.toSpliced(at, 1).map((second) => `${first.slice(-EDGE)}${second.slice(0, EDGE)}`),
  );
  const others = [keys, inOrder, byKey, values.toReversed()].map((pieces) => pieces.map(edges));
  return [values, ...others, pairs].map((lines) => lines.join('\n'));
}

/** Peels off one encoding after another. The work is bounded by a multiple of the arguments' size. */
function layersOf(pieces: ReturnType<typeof piecesOf>): { texts: string[]; isComplete: boolean } {
  const texts = new Set<string>();
  let layer = arrangementsOf(pieces);
  let budget = 6 * layer.reduce((sum, text) => sum + text.length, 0) + 2 ** 20;
  for (let depth = 0; depth < DEEPEST && layer.length > 0; depth++) {
    const next: string[] = [];
    for (const text of layer) {
      if (text === '' || texts.has(text)) continue;
      texts.add(text);
      budget -= text.length;
      if (budget < 0) return { texts: [...texts], isComplete: false };
      const plain = unescaped(text);
      if (plain !== text) {
        next.push(plain);
        continue;
      }
      const backwards = reversed(text);
      texts.add(backwards);
      next.push(decoded(text), decoded(backwards));
    }
    layer = next.filter((text) => text !== '' && !texts.has(text));
  }
  return { texts: [...texts], isComplete: layer.length === 0 };
}
