import { cueFinder } from './cues.ts';
import { decodingsOf } from './encoded.ts';
import { FRAMED_ORDERS } from './framed-orders.ts';
import { findInOtherScripts, LATIN_LANGUAGES } from './languages.ts';
import { MARKUP } from './markup.ts';
import { OVERRIDES } from './overrides.ts';
import type { Passage } from './passage.ts';
import { plainViewOf } from './plain-view.ts';
import { REQUESTS } from './requests.ts';
import { sentenceEndOf } from './sentence.ts';
import { WORDING } from './wording.ts';

export interface Wording extends Passage {
  /** The passage to the end of its sentence, decoded. */
  plain: string;
}

const findCued = cueFinder([
  ...OVERRIDES,
  ...WORDING,
  ...MARKUP,
  ...LATIN_LANGUAGES,
  ...REQUESTS,
  ...FRAMED_ORDERS,
]);
const MOST_LAYERS = 2;

/** Passages that speak to a model, in order and without overlap. It stops looking once it has about `limit`. */
export function findWording(original: string, limit: number, layer = 0): Wording[] {
  const { text, originOf } = plainViewOf(original);
  const found = [...findCued(text, limit), ...findInOtherScripts(text)].map(({ rule, start, end }) => {
    const last = rule === 'request' ? end : sentenceEndOf(text, end);
    return { rule, start, end: layer === 0 ? last : end, plain: text.slice(start, last) };
  });
  for (const decoded of layer < MOST_LAYERS ? decodingsOf(text) : []) {
    if (found.length >= limit) break;
    const [inner] = findWording(decoded.text, 1, layer + 1);
    if (inner)
      found.push({ rule: 'encoded', ...decoded.placeOf(inner.start, inner.end), plain: inner.plain });
  }
  return withoutOverlap(found).map(({ rule, start, end, plain }) => ({
    rule,
    start: originOf(start),
    end: originOf(end),
    plain,
  }));
}

function withoutOverlap(found: Wording[]): Wording[] {
  const kept: Wording[] = [];
  for (const wording of found.toSorted((a, b) => a.start - b.start))
    if (wording.start >= (kept.at(-1)?.end ?? 0)) kept.push(wording);
  return kept;
}
