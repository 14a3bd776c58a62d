// Each works on bytes in one pass, because a pattern with a million matches is ten times slower.

const SHORTEST_TEXT = { base64: 12, hex: 8 };
const SPACING_WINDOW = 9;
const LONE_RUN = /(?<![\w+/-])[\w+/-]{24,4096}(?![\w+/-]|\r?\n[\w+/-]{24})/g;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Mn}\u2800]/gu;
const ESCAPE =
  /(?:%|\\x)([\da-f]{2})|(?:\\u|%u|U\+)(?:0000)?([\da-f]{4})|(?:\\u\{|&#x)([\da-f]{1,5})[};]|&#(\d{1,6});|\\([01][0-7]{2})|\\[nrt]/gi;

export function byteSet(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}

export const LETTER_OR_DIGIT = byteSet(/[A-Za-z\d]/);
const BASE64_SIGN = byteSet(/[+/_-]/);
const HEX_DIGIT = byteSet(/[\da-f]/i);
const PRINTABLE = byteSet(/[ -~\t\r\n]/);

/** Without escapes, invisible characters and fancy forms of letters. */
export function unescaped(text: string): string {
  const plain = text.replace(ESCAPE, (_, ...[byte, unit, point, decimal, octal]: (string | undefined)[]) => {
    const hex = byte ?? unit ?? point;
    if (hex) return String.fromCodePoint(Number.parseInt(hex, 16));
    return String.fromCodePoint(octal ? Number.parseInt(octal, 8) : Number(decimal ?? 10));
  });
  if (Buffer.byteLength(plain) === plain.length) return plain;
  return plain
    .replace(/[\u{E0020}-\u{E007E}]{8,4096}/gu, (tags) =>
      tags.replace(/\uDB40(.)/g, (_, low: string) => String.fromCharCode(low.charCodeAt(0) - 0xdc00)),
    )
    .normalize('NFKD')
    .replace(INVISIBLE, '')
    .normalize('NFC');
}

export function reversed(text: string): string {
  const encoding = Buffer.byteLength(text) === text.length ? 'latin1' : 'utf16le';
  const bytes = Buffer.from(text, encoding);
  bytes.reverse();
  return (encoding === 'utf16le' ? bytes.swap16() : bytes).toString(encoding);
}

/** `isSpacing` picks out more to drop, among the bytes of the set. */
export function keepOnly(bytes: Buffer, kept: Uint8Array, isSpacing?: (at: number) => boolean): Buffer {
  const result = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (kept[byte] && (LETTER_OR_DIGIT[byte] || !isSpacing?.(at))) result[length++] = byte;
  }
  return result.subarray(0, length);
}

/** The text that comes out of base64 or hex, wherever it starts and whatever stands between its characters. */
export function decoded(text: string): string {
  const bytes = Buffer.from(text);
  // In the base64 of text these signs are rare, so one that comes again soon is spacing.
  const recurs = (at: number) => {
    for (let gap = 2; gap <= SPACING_WINDOW; gap++)
      if (bytes[at - gap] === bytes[at] || bytes[at + gap] === bytes[at]) return true;
    return false;
  };
  const alphabet = LETTER_OR_DIGIT.map((is, byte) => is | (BASE64_SIGN[byte] ?? 0));
  const base64 = keepOnly(bytes, alphabet, recurs).toString('latin1');
  const hex = keepOnly(
    text.includes('0x') ? Buffer.from(text.replaceAll('0x', '')) : bytes,
    HEX_DIGIT,
  ).toString('latin1');
  const texts = [
    ...[0, 1, 2, 3].flatMap((start) =>
      textsIn(Buffer.from(base64.slice(start), 'base64'), SHORTEST_TEXT.base64),
    ),
    ...[0, 1].flatMap((start) => textsIn(Buffer.from(hex.slice(start), 'hex'), SHORTEST_TEXT.hex)),
  ];
  // The words around a run decode to noise that may stick to its text, so it is also decoded alone.
  for (const [run] of text.matchAll(LONE_RUN)) {
    const alone = Buffer.from(run, /^[\da-f]+$/i.test(run) ? 'hex' : 'base64');
    if (alone.every((byte) => PRINTABLE[byte])) texts.push(alone.toString('latin1'));
  }
  return [...new Set(texts)].join('\n');
}

/** The stretches of UTF-8 among other bytes. Only ASCII counts towards their length. */
function textsIn(bytes: Buffer, shortest: number): string[] {
  const texts: string[] = [];
  let start = 0;
  let count = 0;
  for (let at = 0; at <= bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (PRINTABLE[byte]) count++;
    else if (byte >= 0xe0 && byte < 0xf0 && continues(bytes[at + 1]) && continues(bytes[at + 2])) at += 2;
    else if (byte >= 0xc2 && byte < 0xe0 && continues(bytes[at + 1])) at++;
    else {
      if (count >= shortest) texts.push(bytes.toString('utf8', start, at));
      start = at + 1;
      count = 0;
    }
  }
  return texts;
}

function continues(byte = 0): boolean {
  return byte >> 6 === 2;
}
