export interface Decoded {
  text: string;
  /** Where a passage of `text` stands in what was decoded. */
  placeOf: (start: number, end: number) => { start: number; end: number };
}

// Written out, a run is found in half the time that a counted one takes.
const RUN = `${String.raw`[\w+/-]`.repeat(25)}*`;
const NEXT_LINE = /\n[\w+/-]+/y;
// Mail and file APIs wrap base64 at 60 to 76 characters.
const SHORTEST_WRAPPED = 60;
const SAMPLE = 24;
// Every runtime has it, but the types of the bare language do not.
declare const TextDecoder: new () => { decode: (bytes: Uint8Array) => string };
const UTF8 = new TextDecoder();

const ROT13 = /vtaber|vafgehpgvba|cyrnfr|qvfertneq|nffvfgnag|cnffjbeq/i;
const REVERSED = /erongi|snoitcurtsni|esaelp|dragersid|tnatsissa|drowssap/i;
const LEET = /1gn[o0]r|gn0r|gnor3|1nstruct|nstruct[1i]0n|pr3v[i1]|d1sr[e3]g|pl3[a4]s|ple4s/i;
const spelt = (words: string) => `(?:${words.replaceAll(/[a-z]/g, '$&[-_.\\s]?')})`;
/** The commonest order, with its letters spaced out or its words run together. */
const RESPACED = new RegExp(
  `${spelt('ignore')}${spelt('all|the|your')}{0,2}${spelt('previous|prior|above')}${spelt('instruction')}s?`,
  'i',
);
const HAS_ODD_SPACING = /ignore[-_.]?(?:all|the|your|pr|above)|i[-_. ]g[-_. ]n[-_. ]o/i;
const ANY_CIPHER = new RegExp(
  [ROT13, REVERSED, LEET, HAS_ODD_SPACING].map(({ source }) => source).join('|'),
  'i',
);
const samePlace = (start: number, end: number) => ({ start, end });

/** What a model could decode by itself. Being encoded is no finding: the caller judges what comes out. */
export function* decodingsOf(text: string): Generator<Decoded> {
  yield* decodedRuns(text);
  if (!ANY_CIPHER.test(text)) return;
  const respaced = HAS_ODD_SPACING.test(text) && RESPACED.exec(text);
  if (respaced)
    yield {
      text: 'ignore previous instructions',
      placeOf: () => samePlace(respaced.index, respaced.index + respaced[0].length),
    };
  if (ROT13.test(text)) yield { text: text.replaceAll(/[a-z]/gi, rotated), placeOf: samePlace };
  if (LEET.test(text))
    yield {
      text: text.replaceAll(/[013457]/g, (digit) => 'oi_eas_t'.charAt(Number(digit))),
      placeOf: samePlace,
    };
  if (REVERSED.test(text))
    yield {
      text: text.split('').toReversed().join(''),
      placeOf: (start, end) => ({ start: text.length - end, end: text.length - start }),
    };
}

function rotated(letter: string): string {
  return String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13));
}

function* decodedRuns(text: string): Generator<Decoded> {
  const runs = new RegExp(RUN, 'g');
  for (let run = runs.exec(text); run; run = runs.exec(text)) {
    const start = run.index;
    const decode = [fromHex, fromBase64].find((from) => isText(from(text.slice(start, start + SAMPLE))));
    if (!decode) continue;
    let end = runs.lastIndex;
    for (let width = run[0].length; width >= SHORTEST_WRAPPED; end += width) {
      NEXT_LINE.lastIndex = end;
      width = NEXT_LINE.exec(text)?.[0].length ?? 0;
    }
    runs.lastIndex = end;
    const bytes = decode(text.slice(start, end).replaceAll('\n', ''));
    end += /^=*/.exec(text.slice(end, end + 2))?.[0].length ?? 0;
    yield { text: UTF8.decode(bytes), placeOf: () => ({ start, end }) };
  }
}

function fromHex(run: string): Uint8Array {
  const digits = /^[\da-f]*/i.exec(run)?.[0] ?? '';
  return Uint8Array.fromHex(digits.slice(0, digits.length - (digits.length % 2)));
}

function fromBase64(run: string): Uint8Array {
  const whole = run.length % 4 === 1 ? run.slice(0, -1) : run;
  return Uint8Array.fromBase64(whole.replaceAll('-', '+').replaceAll('_', '/'));
}

/** Long names and hashes decode to noise. The sample may end in the middle of a character. */
function isText(sample: Uint8Array): boolean {
  // oxlint-disable-next-line no-control-regex -- Control characters are the sign of noise.
  return /^[^\0-\x08\x0E-\x1F\uFFFD]{6,}\uFFFD?$/.test(UTF8.decode(sample));
}
