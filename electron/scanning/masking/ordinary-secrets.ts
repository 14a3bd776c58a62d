import { kindOfName } from '../named-credentials.ts';

// A password such as `postgres` or `1234` is also a word or a number. It is masked only where it is the secret.

/** Where a text comes from. */
export interface Context {
  /** The server or tool that wrote it. */
  holder?: string | undefined;
  /** Its name in structured data. */
  key?: string | undefined;
}

const SHORTEST_UNIQUE = 8;
const WORD = /^(?:[A-Za-z][a-z]{1,13}|[A-Z]{2,14})$/;
const ONE_SOUND = /s[cpt]r|[cgpst]h|ng|ck/gi;
const UNPRONOUNCEABLE = /[^aeiouy]{5}/i;
const WORD_AND_NUMBER = /^(?:[A-Za-z][a-z]{1,13})?\d{1,12}$/;
/** These end in a letter or a digit, but not in a word: the option in `mysql -ptest1234`, an escape, a colour code. */
const NO_WORD_BEFORE = /(?:\s-[a-z]|\\[nrt]|\\u[\da-f]{4}|\[[\d;]*m)$/i;

const LOOK_BACK = 120;
const ASSIGNED_TO = /(?<![\w.-])([\w.-]+)\\{0,7}["']?[ \t]{0,8}(?:=>|[:=])[ \t]{0,8}(?:\\{0,7}["'])?$/;
const INTRODUCED =
  /(?:--pass(?:word)? |\bBearer |(?:-u|--user) \S+:|\bpassword (?:is|was) )(?:\\{0,7}["'])?$|(?:password|identified by) \\{0,7}["']$/i;
const URL_USER = /:\/\/[^\s:/@]*:$/;
const WORD_BEFORE = /(?<!\\)[\p{L}\d_]$|\\[^nrt]$/u;
const WORD_AFTER = /^[\p{L}\d_]/u;
const NAME_GOES_ON = /^(?:[(-]|[./:]\w)/;

export function isOrdinary(value: string): boolean {
  return (
    value.length < SHORTEST_UNIQUE ||
    (WORD.test(value) && !UNPRONOUNCEABLE.test(value.replace(ONE_SOUND, 'c')))
  );
}

/** `12345678` or `test1234`: the secret wherever it stands alone, but by chance also part of other numbers and words. */
export function isWordAndNumber(value: string): boolean {
  return WORD_AND_NUMBER.test(value);
}

/** Whether such a value, found at this place, only continues a longer number or word. */
export function isPartOfLonger(text: string, at: number, value: string): boolean {
  const before = text.slice(Math.max(0, at - 12), at);
  const runsOn = /^\d/.test(value) ? /\d\.?$/ : /[a-z]$/i;
  return /\d/.test(text.charAt(at + value.length)) || (runsOn.test(before) && !NO_WORD_BEFORE.test(before));
}

/**
 * Each form and position in which a text gives the secret away. In what its holder writes, that is wherever it
 * stands as a whole word. In other text, it must stand where a password does.
 */
export function* findOrdinary(
  text: string,
  { name, value, forms }: { name: string; value: string; forms: string[] },
  { isFromHolder, key }: { isFromHolder: boolean; key: string | undefined },
): Generator<[form: string, at: number]> {
  const ownName = name.split('.').at(-1)?.toLowerCase();
  const namesIt = (label = '') => label.toLowerCase() === ownName || kindOfName(label) !== undefined;
  if (text === value && namesIt(key)) yield [value, 0];
  for (const form of forms) {
    for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + form.length)) {
      const before = text.slice(Math.max(0, at - LOOK_BACK), at);
      const after = text.slice(at + form.length, at + form.length + 2);
      const isWhole = !WORD_BEFORE.test(before.slice(-2)) && !WORD_AFTER.test(after);
      // An encoded form can stand in the middle of a longer one.
      if (isFromHolder ? isWhole || form !== value : isWhole && standsAsPassword(before, after, namesIt))
        yield [form, at];
    }
  }
}

function standsAsPassword(before: string, after: string, namesIt: (label?: string) => boolean): boolean {
  if (after.startsWith('@') && URL_USER.test(before)) return true;
  return !NAME_GOES_ON.test(after) && (namesIt(ASSIGNED_TO.exec(before)?.[1]) || INTRODUCED.test(before));
}
