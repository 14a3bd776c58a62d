import { stripVTControlCharacters } from 'node:util';

const SHOWN = 16 * 1024;
/** Dropped after masking from a text that was cut, since the cut may have gone through a secret. */
const MARGIN = 16 * 1024;
const MOST_ENDED = 3;

type Mask = (text: string) => string;

/** The end of one stream's text. It is masked when read, so that it does not matter how it was split into chunks. */
export class Tail {
  ended = false;
  readonly #mask: Mask;
  #text = '';
  #wasCut = false;

  constructor(mask: Mask) {
    this.#mask = mask;
  }

  write(text: string): void {
    this.#text += text;
    if (this.#text.length <= 2 * (SHOWN + MARGIN)) return;
    this.#text = this.#text.slice(-(SHOWN + MARGIN));
    this.#wasCut = true;
  }

  text(): string {
    const masked = this.#mask(stripVTControlCharacters(this.#text)).slice(this.#wasCut ? MARGIN : 0);
    // An unfinished line may end in the first half of a secret.
    const whole = this.ended ? masked : masked.slice(0, masked.lastIndexOf('\n') + 1);
    return whole.replace(/[^\P{Cc}\n\t]/gu, '').trimEnd();
  }

  /** Node ends the report of a crash with a stack and its version, which say less than the line before them. */
  lastLine(): string | undefined {
    const lines = this.text().split('\n');
    return lines.findLast(
      (line) => /\w/.test(line) && !/^(?:\s|Node\.js v|npm \w+ A complete log)/.test(line),
    );
  }
}

/** What a server's running processes, and the last few before them, wrote outside the protocol. */
export class StderrLog {
  readonly #mask: Mask;
  #tails: Tail[] = [];

  constructor(mask: Mask) {
    this.#mask = mask;
  }

  open(): Tail {
    const forgotten = this.#tails.filter((tail) => tail.ended).slice(0, -2 * MOST_ENDED);
    const tail = new Tail(this.#mask);
    this.#tails = [...this.#tails.filter((kept) => !forgotten.includes(kept)), tail];
    return tail;
  }

  text(): string {
    const texts = this.#tails.map((tail) => tail.text());
    return texts.filter(Boolean).join('\n').slice(-SHOWN);
  }
}
