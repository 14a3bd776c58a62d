import { namesSomethingElse } from './secret-signs.ts';

/** A word of its own, so no part of a path, a scoped package or a version. */
const LONG_WORD = /(?<=^|[\s="',:;|[])[\w+][\w+/.~-]{23,}={0,2}(?=$|[\s"',:;|&#\]}]|\\+")/g;
/** The flag, field or hash function that stands right before a value. */
const NAME_BEFORE = /(?:([\w-]+)\\*["']?\s*[=:]|(?:^|\s)--([\w-]+)\s)\s*\\*["']?$/;
const DIGEST = /^(?:sha\d+|md5|blake\w+)[-_]/i;
const HOST_OR_FILE = /\.[a-z][a-z\d]{0,7}$/;
const PLAIN_PART = /^(?:[A-Z]?[a-z]{0,15}|[A-Z]{1,12})\d*$/;
/** Of MD5, a commit hash and SHA-2, in hex. */
const HASH_LENGTHS = new Set([32, 40, 56, 64, 96, 128]);

/** Keys that have neither a telling name nor a known prefix. `name` is that of the whole text, if it has one. */
export function unnamedKeysIn(text: string, name: string): { start: number; end: number }[] {
  return [...text.matchAll(LONG_WORD)].flatMap(({ 0: word, index }) => {
    const [, field, flag] = NAME_BEFORE.exec(text.slice(Math.max(0, index - 80), index)) ?? [];
    const isKey = !namesSomethingElse(field ?? flag ?? name) && looksLikeKey(word);
    return isKey ? [{ start: index, end: index + word.length }] : [];
  });
}

function looksLikeKey(word: string): boolean {
  if (DIGEST.test(word) || HOST_OR_FILE.test(word) || /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(word))
    return false;
  // With a slash it is a path, unless it reads as base64 throughout.
  if (word.includes('/') && /[_.~-]|(?:^|\/)[A-Z]?[a-z]{3,}\d*(?:\/|$)|^[^A-Z]*$/.test(word)) return false;
  const parts = word.split(/[_.~/+=-]/).filter((part) => !PLAIN_PART.test(part));
  const random = parts.join('');
  if (random.length < 20 || parts.every((part) => part.length < 10)) return false;
  const hex = /^(?:0x(?=.{40}$))?([\da-f]+)$/i.exec(random)?.[1];
  if (hex !== undefined) return !HASH_LENGTHS.has(hex.length) || /^[a-z]+(?:_[a-z]+)*_[\da-f]+$/.test(word);
  // Words that are run together have more vowels, and few digits between them.
  const count = (pattern: RegExp) => random.match(pattern)?.length ?? 0;
  return count(/\d+/g) >= 3 || count(/[aeiou]/gi) < 0.28 * count(/[a-z]/gi);
}
