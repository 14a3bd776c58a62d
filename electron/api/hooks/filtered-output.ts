import { StringDecoder } from 'node:string_decoder';
import { KB } from '#shared/limits.ts';

const BATCH_MS = 100;
const QUIET_MS = 1000;
const MOST_HELD = 256 * KB;
const OPEN_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY(?![^]*-----END )/;

/** Passes one stream of a running command through a filter, in pieces that do not split a line or a private key. */
export class FilteredOutput {
  readonly #decoder = new StringDecoder();
  readonly #pass: (text: string) => Promise<void>;
  #held = '';
  #timer: NodeJS.Timeout | undefined;
  #passing = Promise.resolve();

  /** `pass` must not reject. */
  constructor(pass: (text: string) => Promise<void>) {
    this.#pass = pass;
  }

  /** Returns a promise if the command must wait for its reader. */
  add(bytes: Buffer): Promise<void> | undefined {
    this.#held += this.#decoder.write(bytes);
    if (this.#held.length >= MOST_HELD) return this.#flush(this.#wholeLength() || this.#held.length);
    this.#timer ??= setTimeout(() => void this.#flush(this.#wholeLength()), BATCH_MS);
    return undefined;
  }

  end(): Promise<void> {
    this.#held += this.#decoder.end();
    return this.#flush(this.#held.length);
  }

  #wholeLength(): number {
    return this.#held.lastIndexOf('\n', OPEN_KEY.exec(this.#held)?.index ?? Infinity) + 1;
  }

  #flush(length: number): Promise<void> {
    const text = this.#held.slice(0, length);
    const rest = (this.#held = this.#held.slice(length));
    clearTimeout(this.#timer);
    // A prompt or a progress bar ends in no newline.
    const flushRest = () => void this.#flush(this.#held === rest ? rest.length : this.#wholeLength());
    this.#timer = rest === '' ? undefined : setTimeout(flushRest, QUIET_MS);
    if (text !== '') this.#passing = this.#passing.then(() => this.#pass(text));
    return this.#passing;
  }
}
