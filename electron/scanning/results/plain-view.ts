import { LATIN_OF } from '#shared/scan/concealment-look-alikes.ts';

export interface PlainView {
  /** White space is one character: a space, a line break, or `PARAGRAPH` for an empty line. */
  text: string;
  /** Where a position in `text` lies in the original. */
  originOf: (index: number) => number;
}

const PARAGRAPH = '\f';
const INDENT = /^\n +$/;
const GAP = String.raw`(?:\s|\\{1,8}[nrt ]|\\(?=\r?\n))`;
// Runs are bounded because the engine keeps a stack entry for each turn of a group.
const DISGUISE = new RegExp(
  [
    String.raw`(${GAP}{2,256}|[^\S \n]|\\{1,8}[nrt])`,
    String.raw`\\{1,8}(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(["'/]))`,
    String.raw`&(?:#(\d{1,7}|[xX][\da-fA-F]{1,6})|(lt|gt|amp|quot|apos|nbsp|[lr][sd]quo|zwn?j|shy));`,
    String.raw`((?:\uDB40[\uDC20-\uDC7E]){1,256})`,
    String.raw`%([2-7][\dA-F])`,
    String.raw`(\*{1,3}(?=[a-zA-Z])(?<![\w/]\*)|\*{1,3}(?<=[a-zA-Z:]\*{1,3})(?!\w)|</?(?:[biu]|em|strong|span)>)`,
    // Accented, styled and undrawn letters. Other scripts are matched as they are written.
    String.raw`[\xAD\xC0-\u017F\u0300-\u036F\u1E00-\u1EFF\u200B-\u200F\u2018-\u201D\u202A-\u202E\u2060-\u2069\u24B6-\u24E9\uFE00-\uFE0F\uFF10-\uFF19\uFF21-\uFF5A]|\uD835[\uDC00-\uDFFF]`,
    String.raw`[\u0370-\u058F](?:(?<=[a-zA-Z].)|(?=.?[a-zA-Z]))`,
  ].join('|'),
  'g',
);
const ENTITIES: Record<string, string> = {
  lt: '<',
  gt: '>',
  amp: '&',
  quot: '"',
  ldquo: '"',
  rdquo: '"',
  apos: "'",
  lsquo: "'",
  rsquo: "'",
  nbsp: ' ',
};

/** The text as a model reads it: without the escapes of JSON, YAML, HTML and URLs, emphasis, accents or styled letters. */
export function plainViewOf(original: string): PlainView {
  const plainEnds = [0];
  const originalEnds = [0];
  let text = '';
  let done = 0;
  DISGUISE.lastIndex = 0;
  for (let match = DISGUISE.exec(original); match; match = DISGUISE.exec(original)) {
    text += original.slice(done, match.index) + plainOf(match);
    done = DISGUISE.lastIndex;
    plainEnds.push(text.length);
    originalEnds.push(done);
  }
  return {
    text: text + original.slice(done),
    originOf(index) {
      const at = lastAtMost(plainEnds, index);
      return (originalEnds[at] ?? 0) + index - (plainEnds[at] ?? 0);
    },
  };
}

function plainOf([
  whole,
  gap,
  unit,
  byte,
  quote,
  number,
  name,
  tags,
  percent,
  emphasis,
]: RegExpExecArray): string {
  if (gap) return spaceOf(gap);
  if (emphasis) return '';
  if (quote) return quote;
  if (name) return ENTITIES[name] ?? '';
  if (tags)
    return tags.replaceAll(/\uDB40(.)/g, (_, low: string) => String.fromCharCode(low.charCodeAt(0) & 0x7f));
  const code = number ? Number(`0${number}`) : Number.parseInt(unit ?? byte ?? percent ?? '', 16);
  if (Number.isNaN(code)) return knownLetterOf(whole);
  return code > 0x10ffff ? ' ' : letterOf(String.fromCodePoint(code));
}

function spaceOf(gap: string): string {
  if (INDENT.test(gap)) return '\n';
  // YAML ends a folded line with a backslash, even inside a word, and that break is not in the value.
  if (/^\\\r?\n *$/.test(gap)) return '';
  const breaks = gap.match(/(?<!\\\r?)\n|\\n/g)?.length ?? 0;
  if (breaks === 0) return ' ';
  return breaks === 1 ? '\n' : PARAGRAPH;
}

/** Vietnamese has an accent in most words, and normalising is slow. `DISGUISE` bounds the size. */
const knownLetters = new Map(LATIN_OF);

function knownLetterOf(character: string): string {
  const letter = knownLetters.get(character) ?? letterOf(character);
  knownLetters.set(character, letter);
  return letter;
}

function letterOf(character: string): string {
  if (character >= '\u2018' && character <= '\u201D') return character < '\u201C' ? "'" : '"';
  if (/[\u0370-\u1CFF\u3000-\uD7FF]/.test(character)) return character;
  return character.normalize('NFKD').replaceAll(/[\p{Mn}\p{Cf}]/gu, '');
}

function lastAtMost(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((sorted[middle] ?? 0) <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
