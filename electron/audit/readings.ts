import { percentDecoded, placesBeforeDecoding } from '../scanning/masking/percent-decoded.ts';
import type { Span } from './field-names.ts';

/** Each stands for two characters, so that no place moves. */
const UNESCAPED: Record<string, string> = { '\\n': '\n\n', '\\r': '\n\n', '\\t': '\t\t' };

/**
 * What `find` finds in a text as it is written, and as it reads inside JSON or a URL: in `\n123` no word starts at the
 * number, and `a%40b.org` has no `@`. Null if `find` gives up.
 */
export function findInEachReading(text: string, find: (reading: string) => Span[] | null): Span[] | null {
  const asWritten = find(text);
  if (!asWritten || !/[\\%]/.test(text)) return asWritten;
  const unescaped = text.replaceAll(/\\[nrt]/g, (escape) => UNESCAPED[escape] ?? escape);
  const decoded = percentDecoded(text);
  const inJson = unescaped === text ? [] : find(unescaped);
  const inUrl = decoded === text ? [] : find(decoded);
  if (!inJson || !inUrl) return null;
  const places = placesBeforeDecoding(text, inUrl.flat());
  const encoded = inUrl.map(([start, end]): Span => [places.get(start) ?? 0, places.get(end) ?? text.length]);
  return [...asWritten, ...inJson, ...encoded];
}
