import type { Passage, ResultRule } from './passage.ts';

/** A check that runs only where one of its words stands, so that a hundred of them cost one pass. */
export interface Cue {
  words: string[];
  check: (text: string, start: number, end: number, scan: Scan) => Passage | undefined;
}

/** What one pass remembers, so that a costly check need not read the same words again. */
interface Scan {
  checkedTo: number;
}

export const wordsOf = (list: string): string[] => list.trim().split(/\s+/);
/** One of the listed words or patterns. An underscore is a space within one of them. */
export const anyOf = (list: string): string => `(?:${wordsOf(list).join('|').replaceAll('_', ' ')})`;
/** Up to so many words of one sentence, each with the space after it. */
export const upTo = (count: number): string => String.raw`(?:[^\s.!?]{1,30} ){0,${count}}?`;
/** In a pattern, a space also stands for a line break. */
export const patternOf = (source: string, flags = 'i'): RegExp =>
  new RegExp(source.replaceAll(' ', String.raw`\s`), flags);

/** Where a sentence or a data field starts. */
export const STARTS = String.raw`(?<=(?:^|[\n\f>"'(\[#*/]|[-.!?:;]) ?)`;
export const DO_NOT = String.raw`(?:do not|don't|never|must not|should not|no need to) (?:ever )?`;

/** One of `words`, followed by `after` and, if given, preceded by `before`. */
export function phrase(rule: ResultRule, words: string, after: string, before = ''): Cue {
  const pattern = patternOf(String.raw`(?<=(${before}))[a-z]+(?![a-z])${after}(?!(?<=[a-z])[a-z])`, 'iy');
  return {
    words: wordsOf(words),
    check(text, start) {
      pattern.lastIndex = start;
      const match = pattern.exec(text);
      return match ? { rule, start: start - (match[1]?.length ?? 0), end: pattern.lastIndex } : undefined;
    },
  };
}

const mix = (hash: number, letter: number) => (Math.imul(hash, 131) + letter) & 0x3fffffff;

export function cueFinder(cues: Cue[]): (text: string, limit: number) => Passage[] {
  const byHash = new Map<number, Cue[]>();
  // Most words cue nothing, and an array says so faster than a map.
  const mayCue = new Uint8Array(0x10000);
  for (const cue of cues) {
    for (const word of new Set(cue.words)) {
      const hash = Array.from(word, (letter) => letter.charCodeAt(0)).reduce(mix, 0);
      mayCue[hash & 0xffff] = 1;
      byHash.set(hash, [...(byHash.get(hash) ?? []), cue]);
    }
  }
  return (text, limit) => {
    const found: Passage[] = [];
    const scan = { checkedTo: 0 };
    for (let at = 0; at < text.length && found.length < limit; at++) {
      const start = at;
      let hash = 0;
      for (; at < text.length; at++) {
        const letter = text.charCodeAt(at) | 32;
        if (letter < 97 || letter > 122) break;
        hash = mix(hash, letter);
      }
      const waiting = mayCue[hash & 0xffff] ? byHash.get(hash) : undefined;
      if (!waiting) continue;
      for (const { check } of waiting) {
        const passage = check(text, start, at, scan);
        if (passage) found.push(passage);
      }
    }
    return found;
  };
}
