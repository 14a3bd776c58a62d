import { Mask } from './mask.ts';

/** What an agent is shown in place of a secret, a credential or a hidden character. */
export const PLACEHOLDER = /\[(?:secret|credential):[^[\]\n]{1,200}\]|<U\+[\dA-F]{4,6}(?::\d+)?>/g;

const MOST_CHARACTERS = 2_000_000;
const MOST_PER_DOCUMENT = 2000;
const MOST_SCOPES = 20;

/** A file, page or record, as one call showed it. */
export interface ShownDocument {
  name: string;
  /** The call's other arguments, which may tell documents of one name apart. */
  scope: string;
}

interface Original {
  text: string;
  /** Those of the calls that showed it. */
  scopes: Set<string>;
  /** Given if the text holds escapes, which are only right in a line that is quoted the same way. */
  line?: string;
}

/** The placeholders in one file, page or record. Null for one that has had two meanings. */
type Originals = Map<string, Original | null>;

/**
 * What the placeholders that one agent was shown stand for, by document, so that it can write a document back as it
 * was. It is in memory only, and the oldest goes first: forgetting costs a second read, and never changes a file.
 */
export class Placeholders {
  /** Credentials that were written back. The agent chose what is around them now, so only their value finds them. */
  readonly writtenBack = new Mask();
  readonly #documents = new Map<string, Originals>();
  #characters = 0;

  /** The document itself holds this text, which only looks like a placeholder. */
  noteLiteral({ name, scope }: ShownDocument, text: string): void {
    const originals = this.#originalsOf(name);
    if (!originals.has(text)) this.#keep(originals, text, text);
    else if (originals.get(text)?.text !== text) originals.set(text, null);
    this.#addScope(originals.get(text), scope);
  }

  /** `wanted`, or a numbered form of it where that already stands for something else in the document. */
  replace({ name, scope }: ShownDocument, wanted: string, text: string): string {
    const originals = this.#originalsOf(name);
    // With no room left it gets a number that stands for nothing, so a write that holds it is refused.
    if (originals.size >= MOST_PER_DOCUMENT) return numbered(wanted, 0);
    for (let number = 1; ; number++) {
      const placeholder = numbered(wanted, number);
      if (!originals.has(placeholder)) this.#keep(originals, placeholder, text);
      if (originals.get(placeholder)?.text !== text) continue;
      this.#addScope(originals.get(placeholder), scope);
      return placeholder;
    }
  }

  /** Call it with each text as the agent gets it. */
  noteShown({ name }: ShownDocument, shown: string): void {
    for (const [placeholder, original] of this.#documents.get(name) ?? []) {
      if (original?.text.includes('\\') !== true || original.line !== undefined) continue;
      original.line = shown
        .split('\n')
        .find((line) => line.includes(placeholder))
        ?.trim();
      this.#characters += original.line?.length ?? 0;
    }
  }

  /** What a placeholder stands for, in a text that is written to the document. */
  originalOf(
    document: string,
    placeholder: string,
    written: string,
    fits: (scope: string) => boolean,
  ): string | undefined {
    const original = this.#documents.get(document)?.get(placeholder);
    if (!original?.scopes.values().some(fits)) return undefined;
    return written.includes(original.line ?? placeholder) ? original.text : undefined;
  }

  #originalsOf(document: string): Originals {
    const known = this.#documents.get(document);
    if (known) return known;
    for (const [oldest, originals] of this.#documents) {
      if (this.#characters <= MOST_CHARACTERS) break;
      this.#documents.delete(oldest);
      this.#characters -= oldest.length;
      for (const [placeholder, original] of originals) this.#characters -= sizeOf(placeholder, original);
    }
    const originals: Originals = new Map();
    this.#documents.set(document, originals);
    this.#characters += document.length;
    return originals;
  }

  #addScope(original: Original | null | undefined, scope: string): void {
    if (!original || original.scopes.has(scope)) return;
    original.scopes.add(scope);
    this.#characters += scope.length;
    const [oldest = ''] = original.scopes;
    if (original.scopes.size > MOST_SCOPES && original.scopes.delete(oldest))
      this.#characters -= oldest.length;
  }

  #keep(originals: Originals, placeholder: string, text: string): void {
    if (originals.size >= MOST_PER_DOCUMENT) return;
    // A copy, since a slice would keep the whole result in memory.
    const original = { text: structuredClone(text), scopes: new Set<string>() };
    originals.set(structuredClone(placeholder), original);
    this.#characters += sizeOf(placeholder, original);
  }
}

function numbered(placeholder: string, number: number): string {
  return number === 1 ? placeholder : `${placeholder.slice(0, -1)}:${number}${placeholder.slice(-1)}`;
}

function sizeOf(placeholder: string, original: Original | null): number {
  const texts = original ? [original.text, original.line ?? '', ...original.scopes] : [];
  return texts.reduce((size, { length }) => size + length, placeholder.length);
}
