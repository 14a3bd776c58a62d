import { Mask } from './mask.ts';

/** What an agent is shown in place of a secret, a credential or a hidden character. */
export const PLACEHOLDER = /\[(?:secret|credential):[^[\]\n]{1,200}\]|<U\+[\dA-F]{4,6}(?::\d+)?>/g;

const MOST_CHARACTERS = 2_000_000;
const MOST_PER_DOCUMENT = 2000;

interface Original {
  text: string;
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
  noteLiteral(document: string, text: string): void {
    const originals = this.#originalsOf(document);
    if (!originals.has(text)) this.#keep(originals, text, { text });
    else if (originals.get(text)?.text !== text) originals.set(text, null);
  }

  /** `wanted`, or a numbered form of it where that already stands for something else in the document. */
  replace(document: string, wanted: string, text: string): string {
    const originals = this.#originalsOf(document);
    // With no room left it gets a number that stands for nothing, so a write that holds it is refused.
    if (originals.size >= MOST_PER_DOCUMENT) return numbered(wanted, 0);
    for (let number = 1; ; number++) {
      const placeholder = numbered(wanted, number);
      if (!originals.has(placeholder)) this.#keep(originals, placeholder, { text });
      if (originals.get(placeholder)?.text === text) return placeholder;
    }
  }

  /** Call it with each text as the agent gets it. */
  noteShown(document: string, shown: string): void {
    for (const [placeholder, original] of this.#documents.get(document) ?? []) {
      if (original?.text.includes('\\') !== true || original.line !== undefined) continue;
      original.line = shown
        .split('\n')
        .find((line) => line.includes(placeholder))
        ?.trim();
      this.#characters += original.line?.length ?? 0;
    }
  }

  /** What a placeholder stands for, in a text that is written to the document. */
  originalOf(document: string, placeholder: string, written: string): string | undefined {
    const original = this.#documents.get(document)?.get(placeholder);
    return original && written.includes(original.line ?? placeholder) ? original.text : undefined;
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

  #keep(originals: Originals, placeholder: string, { text }: Original): void {
    if (originals.size >= MOST_PER_DOCUMENT) return;
    // A copy, since a slice would keep the whole result in memory.
    const original = { text: structuredClone(text) };
    originals.set(structuredClone(placeholder), original);
    this.#characters += sizeOf(placeholder, original);
  }
}

function numbered(placeholder: string, number: number): string {
  return number === 1 ? placeholder : `${placeholder.slice(0, -1)}:${number}${placeholder.slice(-1)}`;
}

function sizeOf(placeholder: string, original: Original | null): number {
  return placeholder.length + (original?.text.length ?? 0) + (original?.line?.length ?? 0);
}
