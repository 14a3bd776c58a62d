import { existsSync, readdirSync } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { isWithin, lineageOf } from './paths.ts';
import { realPathOf } from './real-path.ts';

const WILDCARD = /[*?[\]{}()]/;
const SEPARATOR = sep === '/' ? '/' : /[/\\]/;
const LONGEST_PATTERN = 4096;
const MOST_ALTERNATIVES = 64;
const MOST_MATCHES = 100;
const MOST_FOLDERS = 100;

export function isGlob(text: string): boolean {
  return text.length <= LONGEST_PATTERN && WILDCARD.test(text);
}

/** `a{b,c}` as `ab` and `ac`. Braces that are left over count as a wildcard. */
export function withoutBraces(pattern: string): string[] {
  let all = [pattern];
  for (;;) {
    const next = all.flatMap((each) => {
      const [group, list] = /\{([^{},]*,[^{}]*)\}/.exec(each) ?? [];
      return group && list ? list.split(',').map((one) => each.replace(group, () => one)) : [each];
    });
    if (next.length === all.length || next.length > MOST_ALTERNATIVES) return all;
    all = next;
  }
}

/**
 * What the globs of one call may match on disk. Tools differ in their syntax, so it errs towards a match.
 * The work is bounded, but the way into the folder `watched` is always tried, and `**` goes down only that way.
 */
export class GlobMatches {
  readonly #watched: string;
  readonly #entries = new Map<string, string[]>();

  constructor(watched: string) {
    this.#watched = watched;
  }

  of(pattern: string): string[] {
    const { root } = parse(pattern);
    const names = pattern.slice(root.length).split(SEPARATOR);
    const first = names.findIndex((name) => WILDCARD.test(name));
    if (first === -1) return [pattern];
    let found = [realPathOf(root + names.slice(0, first).join(sep))];
    for (const [index, name] of names.entries().drop(first)) {
      const matches = new Set(
        found.flatMap((folder) => this.#step(folder, name, index === names.length - 1)),
      );
      const [near, far] = [true, false].map((wanted) =>
        [...matches].filter((path) => this.#isOnTheWay(path) === wanted),
      );
      found = [...(near ?? []), ...(far ?? []).slice(0, MOST_MATCHES)];
    }
    return found;
  }

  #step(folder: string, name: string, isLast: boolean): string[] {
    if (name === '**') {
      const inside = this.#list(this.#watched).map((entry) => join(this.#watched, entry));
      return [folder, ...[...lineageOf(this.#watched), ...inside].filter((path) => isWithin(folder, path))];
    }
    const names = WILDCARD.test(name) ? this.#list(folder).filter(matcherOf(name, isLast)) : [name];
    return names
      .map((entry) => join(folder, entry))
      .filter((path, index) => (index < MOST_MATCHES || this.#isOnTheWay(path)) && existsSync(path))
      .map(realPathOf);
  }

  #isOnTheWay(path: string): boolean {
    return isWithin(path, this.#watched) || isWithin(this.#watched, path);
  }

  #list(folder: string): string[] {
    if (!this.#entries.has(folder) && (this.#entries.size < MOST_FOLDERS || this.#isOnTheWay(folder))) {
      try {
        this.#entries.set(folder, readdirSync(folder));
      } catch {
        this.#entries.set(folder, []);
      }
    }
    return this.#entries.get(folder) ?? [];
  }
}

/** Compares only the text before the first wildcard and after the last, which no pattern can make slow. */
function matcherOf(pattern: string, isLast: boolean): (name: string) => boolean {
  const parts = pattern.toLowerCase().split(/[@!+]?\(|[*?[\]{})]/);
  const [start = '', end = ''] = [parts[0], parts.at(-1)];
  // As in a shell, `~/*` leaves out hidden entries.
  const skipsHidden = isLast && pattern.startsWith('*');
  return (name) =>
    !(skipsHidden && name.startsWith('.')) &&
    name.toLowerCase().startsWith(start) &&
    name.toLowerCase().endsWith(end);
}
