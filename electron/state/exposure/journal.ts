import type { Exposure } from '#shared/agent-views.ts';
import { percentDecoded } from '../../scanning/masking/percent-decoded.ts';
import { Placeholders } from '../../scanning/masking/placeholders.ts';

const MOST_CHARACTERS = 2_000_000;
const MOST_ENTRIES = 500;
const MOST_WRITTEN_NAMES = 1_000_000;
/** What may follow an address that ends there: a delimiter, perhaps after a sentence's punctuation. */
const ADDRESS_END = /[.,;:!?*_]{0,3}(?:[\s"'`<>)\]}|\\]|$)/y;
const DOTTED_NAME = /[a-z\d]\.[a-z]/;
const ESCAPED_UTF8 = /%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi;

export type Sighting = Omit<Exposure, 'passage'>;

interface Entry {
  text: string;
  /** Null for what the agent sent. */
  from: Sighting | null;
  /** Whether an address in it may be followed. */
  vouches: boolean;
}

/**
 * What one agent lately read of untrusted content, and sent to tools. It is in memory only, and the oldest goes first:
 * forgetting costs a prompt or a line of explanation, and never lets a call through.
 */
export class Journal {
  readonly placeholders = new Placeholders();
  /** A command can put any address, with any data in it, into a file or its own output. */
  hasRunCommand = false;
  readonly #entries: Entry[] = [];
  #characters = 0;
  /** Every dotted name that the agent wrote while exposed. Null once there are too many to keep. */
  #writtenNames: Set<string> | null = new Set();
  #writtenCharacters = 0;

  noteRead(text: string, from: Sighting, vouches: boolean): void {
    this.#add({ text, from, vouches });
  }

  /** `addresses` have now been contacted, so contacting them again adds nothing. `text` is JSON. */
  noteSent(text: string, addresses: string[], whileExposed: boolean): void {
    if (addresses.length > 0) this.#add({ text: addresses.join('\n'), from: null, vouches: true });
    this.#add({ text, from: null, vouches: false });
    if (whileExposed) this.#noteNames(text);
  }

  /** Where a value first turned up, unless that was in the agent's own words. */
  firstSighting(value: string): Sighting | null {
    const wanted = value.toLowerCase();
    return this.#entries.find(({ text }) => text.toLowerCase().includes(wanted))?.from ?? null;
  }

  /** Whether this very address was there to be read, and not put there by the agent through a tool that echoes. */
  vouchesFor(address: string, host: string): boolean {
    const holders = this.#entries.filter(({ text, vouches }) => vouches && holdsWhole(text, address));
    if (holders.some(({ from }) => from === null)) return true;
    // Numbers, punycode and a bare word have spellings that are not among the written names.
    if (!DOTTED_NAME.test(host) || host.includes('xn--')) return false;
    return holders.length > 0 && this.#writtenNames?.values().every((name) => !name.includes(host)) === true;
  }

  #add(entry: Entry): void {
    if (entry.text === '') return;
    this.#entries.push(entry);
    this.#characters += entry.text.length;
    while (this.#characters > MOST_CHARACTERS || this.#entries.length > MOST_ENTRIES)
      this.#characters -= this.#entries.shift()?.text.length ?? 0;
  }

  #noteNames(json: string): void {
    if (!this.#writtenNames) return;
    for (const word of asHostsAreRead(json).split(/[^a-z\d.-]+/)) {
      if (!DOTTED_NAME.test(word) || this.#writtenNames.has(word)) continue;
      // A copy, since a slice would keep the whole text in memory.
      this.#writtenNames.add(Buffer.from(word).toString());
      this.#writtenCharacters += word.length;
    }
    if (this.#writtenCharacters > MOST_WRITTEN_NAMES) this.#writtenNames = null;
  }
}

/** A tool that parses a URL undoes all this, and then repeats a host that the agent never spelt that way. */
function asHostsAreRead(json: string): string {
  const text = json
    .replaceAll(/\\(.)/g, (_escape, letter: string) => ('tnr'.includes(letter) ? '' : ' '))
    .replaceAll(ESCAPED_UTF8, (bytes) => Buffer.from(bytes.replaceAll('%', ''), 'hex').toString());
  return percentDecoded(text)
    .normalize('NFKC')
    .replaceAll(/[\t\n\r\p{Default_Ignorable_Code_Point}]/gu, '')
    .replaceAll('。', '.')
    .toUpperCase()
    .toLowerCase();
}

/** Where an address is cut is the agent's choice, and so data. */
function holdsWhole(text: string, address: string): boolean {
  for (let at = text.indexOf(address); at !== -1; at = text.indexOf(address, at + address.length)) {
    ADDRESS_END.lastIndex = at + address.length;
    if (ADDRESS_END.test(text)) return true;
  }
  return false;
}
