const MOST_CHARACTERS = 1_000_000;
const MOST_ENTRIES = 500;
const MOST_SEARCHED = 100_000;
const MOST_PASSAGES = 10;
/** Fewer words in a row turn up by chance. */
const RUN_LENGTH = 5;
/** An address or an account number tells on its own. */
const TELLING_WORD = /^(?=.{10})(?:.*\d|.+@)/;
const WORD = /[\p{L}\p{N}]+(?:[@._-][\p{L}\p{N}]+)*/gu;

export interface Quote {
  source: string;
  text: string;
}

/** What one agent lately read of private sources. It only marks text in a prompt, so forgetting lets nothing through. */
export class PrivateTexts {
  readonly #entries: Quote[] = [];
  #characters = 0;

  note(source: string, text: string): void {
    const kept = text.slice(0, MOST_CHARACTERS / 2);
    this.#entries.push({ source, text: kept });
    this.#characters += kept.length;
    while (this.#characters > MOST_CHARACTERS || this.#entries.length > MOST_ENTRIES)
      this.#characters -= this.#entries.shift()?.text.length ?? 0;
  }

  /** The passages of `texts` that were read in a source other than those in `except`. */
  quotedIn(texts: string[], except: string[]): Quote[] {
    const entries = this.#entries.filter(({ source }) => !except.includes(source));
    if (entries.length === 0) return [];
    const searched = texts.join('\0').slice(0, MOST_SEARCHED).split('\0');
    const runs = searched.map((text) => ({ text, runs: [...runsIn(text)] }));
    const sources = new Map<string, string | null>(
      runs.flatMap((each) => each.runs.map(({ key }) => [key, null] as const)),
    );
    for (const { source, text } of entries)
      for (const { key } of runsIn(text.replaceAll(/\\[nrt]/g, ' ')))
        if (sources.get(key) === null) sources.set(key, source);
    return runs.flatMap((each) => joined(each.text, each.runs, sources)).slice(0, MOST_PASSAGES);
  }
}

interface Run {
  key: string;
  start: number;
  end: number;
}

/** In the order of where they end. */
function* runsIn(text: string): Generator<Run> {
  const latest: { word: string; start: number }[] = [];
  for (const { 0: written, index: start } of text.matchAll(WORD)) {
    const [word, end] = [written.toLowerCase(), start + written.length];
    latest.push({ word, start });
    if (latest.length > RUN_LENGTH) latest.shift();
    if (latest.length === RUN_LENGTH)
      yield { key: latest.map((each) => each.word).join(' '), start: latest[0]?.start ?? start, end };
    if (TELLING_WORD.test(word)) yield { key: word, start, end };
  }
}

function joined(text: string, runs: Run[], sources: Map<string, string | null>): Quote[] {
  const spans: { source: string; start: number; end: number }[] = [];
  for (const { key, start, end } of runs) {
    const source = sources.get(key);
    const last = spans.at(-1);
    if (!source) continue;
    if (last && start <= last.end) Object.assign(last, { start: Math.min(start, last.start), end });
    else spans.push({ source, start, end });
  }
  return spans.map(({ source, start, end }) => ({ source, text: text.slice(start, end) }));
}
