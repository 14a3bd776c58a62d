import { isExactNumber } from '#shared/exact-json.ts';
import { percentDecoded, placesBeforeDecoding } from './percent-decoded.ts';

/** A shorter piece of base64 would also turn up in unrelated text. */
const SHORTEST_FRAGMENT = 6;
/** And so would a shorter path, such as `/api/v1`. */
const SHORTEST_URL_PART = 20;

/** Replaces known secret values, in the forms that they take by accident, with `[secret:NAME]`. */
export class Mask {
  readonly #valuesByName = new Map<string, Set<string>>();
  readonly #namesByForm = new Map<string, string>();

  /** A name keeps its earlier values: a call that is still running may hold one that was just replaced. */
  learn(name: string, value: string): void {
    const values = this.#valuesByName.get(name) ?? new Set();
    if (values.has(value)) return;
    this.#valuesByName.set(name, values.add(value));
    for (const form of [value, value.trim(), ...tellingPartsOf(value)].flatMap(formsOf))
      if (form !== '') this.#namesByForm.set(form, name);
  }

  /** For what a person says is no secret after all. Its value stays masked if another name has it too. */
  forget(name: string): void {
    const others = [...this.#valuesByName].filter(([other]) => other !== name);
    this.#valuesByName.clear();
    this.#namesByForm.clear();
    for (const [other, values] of others) for (const value of values) this.learn(other, value);
  }

  names(): string[] {
    return [...this.#valuesByName.keys()];
  }

  text(text: string): string {
    let masked = '';
    let done = 0;
    for (const { start, end, name } of this.#find(text)) {
      if (start >= done) masked += `${text.slice(done, start)}[secret:${name}]`;
      done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }

  /** Masks the keys, strings and numbers of data that someone else shaped. Its depth must be bounded. */
  data(value: unknown): unknown {
    if (this.#namesByForm.size === 0) return value;
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number' || isExactNumber(value)) {
      const digits = JSON.stringify(value);
      return this.#namesByForm.has(digits) ? this.text(digits) : value;
    }
    if (Array.isArray(value)) return value.map((item) => this.data(item));
    return typeof value === 'object' && value !== null ? this.fields(value) : value;
  }

  fields(record: object): Record<string, unknown> {
    return Object.fromEntries(
      Object.entries(record).map(([key, value]) => [this.text(key), this.data(value)]),
    );
  }

  namesIn(text: string): string[] {
    return [...new Set(this.#find(text).map((hit) => hit.name))];
  }

  /** The masks of known secrets that stand in a text. */
  masksIn(text: string): string[] {
    return Array.from(this.#valuesByName.keys(), (name) => `[secret:${name}]`).filter((mask) =>
      text.includes(mask),
    );
  }

  #find(text: string) {
    if (this.#namesByForm.size === 0) return [];
    return [...this.#findAsWritten(text), ...this.#findEscaped(text)].toSorted(
      (a, b) => a.start - b.start || b.end - a.end,
    );
  }

  /** Each URL encoder picks its own characters to escape, so the text is decoded rather than each pick listed. */
  #findEscaped(text: string) {
    const decoded = percentDecoded(text);
    if (decoded.length === text.length) return [];
    const hits = this.#findAsWritten(decoded);
    const places = placesBeforeDecoding(
      text,
      hits.flatMap(({ start, end }) => [start, end]),
    );
    return hits.map(({ start, end, name }) => ({
      start: places.get(start) ?? 0,
      end: places.get(end) ?? text.length,
      name,
    }));
  }

  #findAsWritten(text: string) {
    const hits = [];
    for (const [form, name] of this.#namesByForm) {
      for (let start = text.indexOf(form); start !== -1; start = text.indexOf(form, start + form.length)) {
        hits.push({ start, end: start + form.length, name });
      }
    }
    return hits;
  }
}

/** A webhook's address is a secret by its path, which is also reported without the host. */
function tellingPartsOf(value: string): string[] {
  const url = URL.parse(value.trim());
  if (!url || url.host === '') return [];
  const parts = [url.href, url.pathname, url.pathname + url.search, url.password];
  return parts.filter((part) => part.length >= SHORTEST_URL_PART);
}

function formsOf(value: string): string[] {
  const json = jsonEscaped(value);
  const bytes = Buffer.from(value).toString('latin1');
  const inUnicodeEscapes = (units: RegExp) =>
    json.replace(units, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [
    value,
    json,
    jsonEscaped(json),
    // PHP escapes slashes, Python all that is not ASCII, and Go what HTML would read.
    json.replaceAll('/', String.raw`\/`),
    inUnicodeEscapes(/[\u0080-\uffff]/g),
    inUnicodeEscapes(/[<>&]/g),
    // What a URL has once it is decoded: bytes, with + for a space in a form, or escapes still if it was in another URL.
    bytes,
    bytes.replaceAll(' ', '+'),
    encodeURIComponent(value.toWellFormed()),
    ...base64FormsOf(Buffer.from(value)),
    // btoa takes each character as one byte.
    ...(/[\u0100-\uffff]/.test(value) ? [] : base64FormsOf(Buffer.from(value, 'latin1'))),
  ];
}

function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Inside a longer text, as in `user:password`, a value can start at any of three offsets. */
function base64FormsOf(bytes: Buffer): string[] {
  return (['base64', 'base64url'] as const).flatMap((encoding) => {
    const fragments = [0, 1, 2].map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString(encoding)
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    );
    return [
      bytes.toString(encoding),
      ...fragments.filter((fragment) => fragment.length >= SHORTEST_FRAGMENT),
    ];
  });
}
