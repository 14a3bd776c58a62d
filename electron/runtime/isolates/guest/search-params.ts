import type * as api from '#shared/guest-api.ts';
import { entriesOf } from './arguments.ts';
import type { Bridge } from './wire.ts';

type Pair = [name: string, value: string];

/** Where the pairs live: in the object itself, or in a URL's query. */
interface PairStore {
  read(): Pair[];
  write(pairs: Pair[]): void;
}

export function defineSearchParams(bridge: Bridge) {
  class URLSearchParams implements api.URLSearchParams {
    #store: PairStore;

    static over(store: PairStore): URLSearchParams {
      const params = new URLSearchParams();
      params.#store = store;
      return params;
    }

    constructor(init?: unknown) {
      let pairs = pairsFrom(init);
      this.#store = { read: () => pairs, write: (next) => (pairs = next) };
    }

    get size(): number {
      return this.#store.read().length;
    }

    get(name: unknown): string | null {
      return this.#store.read().find(matching(name))?.[1] ?? null;
    }

    getAll(name: unknown): string[] {
      return this.#store
        .read()
        .filter(matching(name))
        .map(([, value]) => value);
    }

    has(name: unknown, value?: unknown): boolean {
      return this.#store.read().some(matching(name, value));
    }

    append(name: unknown, value: unknown): void {
      const pairs = this.#store.read();
      pairs.push([String(name), String(value)]);
      this.#store.write(pairs);
    }

    set(name: unknown, value: unknown): void {
      const pairs = this.#store.read();
      const first = pairs.findIndex(matching(name));
      const others = pairs.filter((pair) => !matching(name)(pair));
      this.#store.write(
        others.toSpliced(first < 0 ? others.length : first, 0, [String(name), String(value)]),
      );
    }

    delete(name: unknown, value?: unknown): void {
      this.#store.write(this.#store.read().filter((pair) => !matching(name, value)(pair)));
    }

    sort(): void {
      this.#store.write(this.#store.read().toSorted(([a], [b]) => (a === b ? 0 : a < b ? -1 : 1)));
    }

    forEach(visit: (value: string, name: string, params: this) => void): void {
      for (const [name, value] of this) visit(value, name, this);
    }

    entries(): ArrayIterator<Pair> {
      return this.#store
        .read()
        .map((pair): Pair => [...pair])
        .values();
    }

    keys(): IterableIterator<string> {
      return this.entries().map(([name]) => name);
    }

    values(): IterableIterator<string> {
      return this.entries().map(([, value]) => value);
    }

    [Symbol.iterator](): IterableIterator<Pair> {
      return this.entries();
    }

    toString(): string {
      return bridge.serve('formatQuery', '', this.#store.read());
    }
  }

  function pairsFrom(init: unknown): Pair[] {
    if (init === undefined || init === null) return [];
    if (typeof init === 'string') return bridge.serve('parseQuery', init);
    return entriesOf(init).map((pair) => {
      if (pair.length !== 2) throw new TypeError('Each pair of a query needs a name and a value');
      return [String(pair[0]), String(pair[1])];
    });
  }

  return URLSearchParams;
}

function matching(name: unknown, value?: unknown): (pair: Pair) => boolean {
  const [wantedName, wantedValue] = [String(name), String(value)];
  return (pair) => pair[0] === wantedName && (value === undefined || pair[1] === wantedValue);
}
