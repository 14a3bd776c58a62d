import { TOKEN_PREFIXES } from '../credentials.ts';

const GAP = '[^A-Za-z0-9]{0,4}?';
const SHORTEST_PIECE = 12;
const SAMPLES = [SHORTEST_PIECE, 16, 24, 32];
/** These also start or end ordinary words and names. */
const SHORT_PREFIX = /^(?:sk|hf|npm|gsk|xai|ntn|sbp|SG|hv[sb])$/;
const NOISE_AROUND = 150;
/** A text with more is not ordinary, and is taken to hold a token. */
const MOST_PREFIXES = 10_000;

/** A prefix, with room for spacing after each of its characters but the last. */
function spacedOut({ source }: RegExp): string {
  return source
    .replace(/\(\?:|[|)]|(\\.|\[[^\]]*\]|.)/g, (piece, character) => (character ? piece + GAP : piece))
    .replaceAll(`${GAP}|`, '|')
    .replaceAll(`${GAP})`, ')')
    .replaceAll(/\)(?=.)/g, `)${GAP}`);
}

const PREFIXES = TOKEN_PREFIXES.map(({ kind, prefix }) => ({
  kind,
  shape: new RegExp(spacedOut(prefix), 'y'),
}));
const ANY_PREFIX = new RegExp(PREFIXES.map(({ shape }) => shape.source).join('|'), 'g');

/** The kind of a token that starts with a well-known prefix, though it is spaced out, run into other text or cut short. */
export function findTokenPiece(text: string): string | undefined {
  let seen = 0;
  for (const { 0: written, index } of text.matchAll(ANY_PREFIX)) {
    const end = index + written.length;
    const prefix = written.replace(/[^A-Za-z\d]/g, '');
    const rest = text.slice(end, end + 200);
    const isInWord = /[A-Za-z\d]/.test(text.charAt(index - 1));
    if (isInWord && prefix.length <= 4 && !/^[A-Za-z\d]{16}/.test(rest)) continue;
    if (++seen <= MOST_PREFIXES && (!startsToken(prefix, rest, isInWord) || isInNoise(text, index, end)))
      continue;
    return PREFIXES.find(({ shape }) => {
      shape.lastIndex = index;
      return shape.test(text);
    })?.kind;
  }
  return undefined;
}

/** Megabytes of base64, as of an image, hold any short prefix by chance. */
export function isInNoise(text: string, start: number, prefixEnd: number): boolean {
  const before = /[\w+/\r\n-]*$/.exec(text.slice(Math.max(0, start - NOISE_AROUND), start))?.[0] ?? '';
  const after = /^[\w+/\r\n-]*/.exec(text.slice(prefixEnd, prefixEnd + 2 * NOISE_AROUND))?.[0] ?? '';
  const around = before + after;
  if (around.length < 2 * NOISE_AROUND || /\n.{0,59}\n/.test(around) || !isRandom(before.slice(-40) || after))
    return false;
  return !/[_-]/.test(text.slice(start, prefixEnd)) || /[_-]/.test(around);
}

function startsToken(prefix: string, rest: string, isInWord: boolean): boolean {
  const pieces = rest.split(/[^A-Za-z\d]+/).filter(Boolean);
  const body = pieces.join('');
  if (
    body.length < SHORTEST_PIECE ||
    /^(?:az|09){2}/i.test(body) ||
    /x{5}|0{8}|example/i.test(body.slice(0, 20))
  )
    return false;
  const unbroken = /^[A-Za-z\d]*/.exec(rest)?.[0] ?? '';
  const middle = rest
    .slice(0, 40)
    .split(/[^A-Za-z\d]+/)
    .filter(Boolean)
    .slice(1, -1);
  const isEvenlySpaced = middle.length >= 2 && middle.every(({ length }) => length === middle[0]?.length);
  if (/^A[KS]IA$/.test(prefix))
    return isKeyId(isEvenlySpaced && !isInWord ? body : unbroken, isInWord ? 16 : SHORTEST_PIECE);
  if (!SHORT_PREFIX.test(prefix) && !(isInWord && prefix.length <= 4))
    return SAMPLES.some((length) => isRandom(body.slice(0, length)));
  const sample = (isEvenlySpaced && !isInWord && /\d/.test(body) ? body : unbroken).slice(0, 32);
  const isMixed = /[a-z]/.test(sample) && /[A-Z]/.test(sample);
  return sample.length >= (isInWord ? 32 : 16) && isMixed && isRandom(sample);
}

function isKeyId(body: string, shortest: number): boolean {
  const id = /^[A-Z\d]{0,16}/.exec(body)?.[0] ?? '';
  const letters = id.replace(/\d/g, '');
  const vowels = letters.replace(/[^AEIOU]/g, '');
  return id.length >= shortest && new Set(letters).size >= 6 && vowels.length <= letters.length / 3.5;
}

/** Most of it is neither words nor a number. */
function isRandom(text: string): boolean {
  const words =
    text.match(/[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])/g)?.filter((word) => /[aeiou]/i.test(word)) ?? [];
  return new Set(text).size >= 6 && words.join('').length < text.length * 0.55;
}
