import { isExactNumber } from '#shared/exact-json.ts';
import { withoutOverlaps } from '../credentials.ts';
import {
  findOrdinary,
  isOrdinary,
  isPartOfLonger,
  isWordAndNumber,
  type Context,
} from './ordinary-secrets.ts';
import { percentDecoded, placesBeforeDecoding } from './percent-decoded.ts';
import { accidentalFormsOf } from './secret-forms.ts';

/** A shorter form in another letter case may well be other text. */
const SHORTEST_IN_ANY_CASE = 12;
/** Most agents' tokens are stored only as hashes, so they are known by their shape. */
const OWN_TOKEN = /gatehouse_[\w-]{43}(?![\w-])/gi;
export const OWN_TOKEN_NAME = 'gatehouse token';

interface SecretSpan {
  start: number;
  end: number;
  name: string;
}

/** Replaces known secret values, in the forms that they take by accident, with `[secret:NAME]`. */
export class Mask {
  readonly #valuesByName = new Map<string, Set<string>>();
  readonly #holdersByName = new Map<string, Set<string>>();
  readonly #namesByForm = new Map<string, string>();
  readonly #namesByLowerCaseForm = new Map<string, string>();
  /** In lower case. */
  readonly #wordsAndNumbers = new Set<string>();
  /** Values such as `postgres` or `1234`, which other text holds by chance. */
  #ordinary: { name: string; value: string; forms: string[] }[] = [];

  /**
   * A name keeps its earlier values: a call that is still running may hold one that was just replaced.
   * `holder` is the server or tool that was given the value.
   */
  learn(name: string, value: string, holder?: string): void {
    if (holder !== undefined)
      this.#holdersByName.set(name, (this.#holdersByName.get(name) ?? new Set<string>()).add(holder));
    const values = this.#valuesByName.get(name) ?? new Set();
    if (values.has(value)) return;
    this.#valuesByName.set(name, values.add(value));
    const forms = accidentalFormsOf(value);
    if (isWordAndNumber(value.trim())) this.#wordsAndNumbers.add(value.trim().toLowerCase());
    if (isOrdinary(value.trim())) this.#ordinary.push({ name, value: value.trim(), forms });
    else
      for (const form of forms)
        if (form.length < SHORTEST_IN_ANY_CASE) this.#namesByForm.set(form, name);
        else this.#namesByLowerCaseForm.set(inLowerCase(form), name);
  }

  /** For what a person says is no secret after all. Its value stays masked if another name has it too. */
  forget(name: string): void {
    const others = [...this.#valuesByName].filter(([other]) => other !== name);
    this.#holdersByName.delete(name);
    for (const known of [
      this.#valuesByName,
      this.#namesByForm,
      this.#namesByLowerCaseForm,
      this.#wordsAndNumbers,
    ])
      known.clear();
    this.#ordinary = [];
    for (const [other, values] of others) for (const value of values) this.learn(other, value);
  }

  names(): string[] {
    return [...this.#valuesByName.keys(), OWN_TOKEN_NAME];
  }

  text(text: string, context?: Context): string {
    let masked = '';
    let done = 0;
    for (const { start, end, name } of withoutOverlaps(this.find(text, context))) {
      masked += `${text.slice(done, start)}[secret:${name}]`;
      done = end;
    }
    return masked + text.slice(done);
  }

  /** Masks the keys, strings and numbers of data that someone else shaped. Its depth must be bounded. */
  data(value: unknown, context?: Context): unknown {
    if (typeof value === 'string') return this.text(value, context);
    if (typeof value === 'number' || isExactNumber(value)) {
      const digits = JSON.stringify(value);
      const isSecret = this.find(digits, context).some(({ start, end }) => end - start === digits.length);
      return isSecret ? this.text(digits, context) : value;
    }
    if (Array.isArray(value)) return value.map((item) => this.data(item, context));
    return typeof value === 'object' && value !== null ? this.fields(value, context?.holder) : value;
  }

  fields(record: object, holder?: string): Record<string, unknown> {
    return Object.fromEntries(
      Object.entries(record).map(([key, value]) => [this.text(key), this.data(value, { holder, key })]),
    );
  }

  namesIn(text: string): string[] {
    return [...new Set(this.find(text).map((span) => span.name))];
  }

  /** In order, the longest first. They may overlap. */
  find(text: string, context: Context = {}): SecretSpan[] {
    return [...this.#findAsWritten(text, context), ...this.#findEscaped(text, context)].toSorted(
      (a, b) => a.start - b.start || b.end - a.end,
    );
  }

  /** Each URL encoder picks its own characters to escape, so the text is decoded rather than each pick listed. */
  #findEscaped(text: string, context: Context): SecretSpan[] {
    const decoded = percentDecoded(text);
    if (decoded.length === text.length) return [];
    const spans = this.#findAsWritten(decoded, context);
    const places = placesBeforeDecoding(
      text,
      spans.flatMap(({ start, end }) => [start, end]),
    );
    return spans.map(({ start, end, name }) => ({
      start: places.get(start) ?? 0,
      end: places.get(end) ?? text.length,
      name,
    }));
  }

  #findAsWritten(text: string, { holder, key }: Context): SecretSpan[] {
    const spans: SecretSpan[] = [];
    const add = (name: string, form: string, start: number) =>
      spans.push({ start, end: start + form.length, name });
    const isHeld = (name: string) =>
      holder !== undefined && this.#holdersByName.get(name)?.has(holder) === true;
    const isChance = (name: string, form: string, at: number) =>
      this.#wordsAndNumbers.has(form.toLowerCase()) && !isHeld(name) && isPartOfLonger(text, at, form);
    function search(within: string, namesByForm: Map<string, string>): void {
      for (const [form, name] of namesByForm)
        for (let at = within.indexOf(form); at !== -1; at = within.indexOf(form, at + form.length))
          if (!isChance(name, form, at)) add(name, form, at);
    }
    search(text, this.#namesByForm);
    if (text.length >= SHORTEST_IN_ANY_CASE) {
      const lowerCase = inLowerCase(text);
      search(lowerCase, this.#namesByLowerCaseForm);
      if (lowerCase.includes('gatehouse_'))
        for (const token of text.matchAll(OWN_TOKEN)) add(OWN_TOKEN_NAME, token[0], token.index);
    }
    for (const secret of this.#ordinary) {
      const isFromHolder = isHeld(secret.name);
      for (const [form, at] of findOrdinary(text, secret, { isFromHolder, key })) add(secret.name, form, at);
    }
    return spans;
  }
}

/** Keeps each character's position: İ alone would become two. */
function inLowerCase(text: string): string {
  return text.replaceAll('İ', 'I').toLowerCase().replaceAll('ς', 'σ');
}
