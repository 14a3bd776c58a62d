import { findHidden } from './concealment-hidden.ts';
import { findLookAlikes } from './concealment-look-alikes.ts';

const SAYS = {
  'invisible-characters': 'Holds characters that a model reads and a person cannot see.',
  'tag-characters': 'Holds text written in invisible tag characters.',
  'bidi-override': 'Holds controls that show text in another order than a model reads it.',
  'terminal-escape': 'Holds terminal codes that can hide or overwrite text.',
  'look-alike': 'Spells a word with look-alike letters of another alphabet.',
  'role-marker': 'Holds a marker that models take for the start or end of a turn in the chat.',
};

export interface Concealment {
  rule: keyof typeof SAYS;
  /** What was found, as a sentence. It quotes nothing. */
  text: string;
  start: number;
  end: number;
}

const ROLE_MARKER =
  /<[|｜][a-z][\w▁]{1,30}[|｜]>|\[\/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\]|<<\/?SYS>>|<(?:start|end)_of_turn>/gi;
const UNUSUAL = /[^\t\n\r -~]/;

/** Each passage that a person and a model would read differently, in order. */
export function findConcealment(text: string): Concealment[] {
  const markers = Array.from(text.matchAll(ROLE_MARKER), ({ 0: marker, index }) => ({
    rule: 'role-marker' as const,
    start: index,
    end: index + marker.length,
  }));
  return [...markers, ...disguisesIn(text)]
    .toSorted((a, b) => a.start - b.start)
    .map(({ rule, start, end }) => ({ rule, text: SAYS[rule], start, end }));
}

/** Too short to spell anything, and unable to turn text round. Editors and translation tools leave these behind. */
export function isTypographic(passage: string): boolean {
  return /^[\u00AD\u200B-\u200F\u202A\u202C\u2060\u2066\u2068\u2069\uFEFF]{1,2}$/.test(passage);
}

interface Revealing {
  keepsTypographic?: boolean;
  /** Chooses what is written in place of a character. */
  replace?: (written: string, character: string) => string;
}

/** Writes each concealing character as `<U+200B>`. Role markers are in plain sight, and stay. */
export function revealConcealed(
  text: string,
  { keepsTypographic = false, replace = (written) => written }: Revealing = {},
): string {
  const writeOut = (character: string) => replace(codePointOf(character), character);
  let revealed = '';
  let done = 0;
  for (const { start, end } of disguisesIn(text).toSorted((a, b) => a.start - b.start)) {
    if (end <= done || (keepsTypographic && isTypographic(text.slice(start, end)))) continue;
    const from = Math.max(start, done);
    revealed += text.slice(done, from) + text.slice(from, end).replace(/[^ -~]/gu, writeOut);
    done = end;
  }
  return revealed + text.slice(done);
}

function disguisesIn(text: string) {
  return UNUSUAL.test(text) ? [...findHidden(text), ...findLookAlikes(text)] : [];
}

function codePointOf(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`;
}
