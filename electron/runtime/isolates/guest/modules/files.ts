import type { Files } from '#shared/guest-api.ts';
import { requireText } from '../arguments.ts';
import type { Bridge } from '../wire.ts';
import type { Globs } from './glob.ts';

interface Found {
  base: string;
  entries: [path: string, kind: string][];
}

/** The host only moves bytes and names. Patterns and sorting run here, under the call's limits. */
export function create(bridge: Bridge): { fs: Files } {
  const ask = (action: keyof Files, path: unknown, more?: object, body?: string) =>
    bridge.wait({ kind: 'file', action, path: requireText(path, `The path for ${action}`), ...more }, body);
  const answer = <Action extends keyof Files>(action: Action, path: unknown, more?: object, body?: string) =>
    ask(action, path, more, body).value as ReturnType<Files[Action]>;
  const textOf = (action: keyof Files, path: string) => ask(action, path).body as string;
  const linesOf = (action: keyof Files, path: string) => eachLine(textOf(action, path));
  const write = (action: 'writeText' | 'appendText') => (path: string, text: string) =>
    answer(action, path, {}, requireText(text, `The text for ${action}`));
  const transfer = (action: 'copy' | 'move') => (from: string, to: string) =>
    answer(action, from, { to: requireText(to, `The destination for ${action}`) });

  const fs: Files = {
    readText: (path) => textOf('readText', path),
    list: (dir) => answer('list', dir || '.'),
    exists: (path) => answer('exists', path),
    stat: (path) => answer('stat', path),
    workspace: () => answer('workspace', '.'),
    readRoots: () => [ask('readRoots', '.').value as string],
    writeText: write('writeText'),
    appendText: write('appendText'),
    copy: transfer('copy'),
    move: transfer('move'),
    delete: (path) => answer('delete', path),
    deleteDir: (path) => answer('deleteDir', path),
    lineCount: (path) => linesOf('lineCount', path).reduce((count) => count + 1, 0),

    slice(path, start, end) {
      const text = textOf('slice', path);
      const index = (at: number) =>
        at < 0
          ? Math.max(
              0,
              eachLine(text).reduce((sum) => sum + 1, at),
            )
          : at;
      return eachLine(text)
        .take(index(end ?? Infinity))
        .drop(index(start ?? 0))
        .toArray();
    },

    sort(path, options) {
      const lines = linesOf('sort', path);
      const keyOf = options?.numeric
        ? numberIn
        : (line: string) => (options?.caseInsensitive ? line.toLowerCase() : line);
      const direction = options?.reverse ? -1 : 1;
      return [...(options?.unique ? new Set(lines) : lines)].toSorted((a, b) => {
        const [left, right] = [keyOf(a), keyOf(b)];
        return left === right ? 0 : left < right ? -direction : direction;
      });
    },

    grep(pattern, path, options) {
      const given = new RegExp(
        pattern instanceof RegExp ? pattern : requireText(pattern, 'The pattern for grep'),
      );
      const flags =
        given.flags.replaceAll(/[gy]/g, '') + (options?.caseInsensitive && !given.ignoreCase ? 'i' : '');
      const regex = new RegExp(given, flags);
      return linesOf('grep', path)
        .map((line, index) => regex.test(line) && (options?.numbered ? `${index + 1}:${line}` : line))
        .filter((hit) => hit !== false)
        .take(options?.limit && options.limit > 0 ? options.limit : Infinity)
        .toArray();
    },

    cut(path, options) {
      const fields = Array.from(options?.fields ?? [], Number);
      if (fields.length === 0 || !fields.every((field) => Number.isInteger(field) && field > 0)) {
        throw new TypeError('cut needs fields, counted from 1, such as { fields: [1, 3] }');
      }
      const delimiter = options.delimiter || '\t';
      const separator = options.regex ? new RegExp(delimiter) : delimiter;
      return Array.from(linesOf('cut', path), (line) => {
        const parts = line.split(separator);
        return fields.map((field) => parts[field - 1] ?? '').join(options.regex ? '\t' : delimiter);
      });
    },

    find(dir, glob, options) {
      const type: unknown = options?.type ?? undefined;
      if (type !== undefined && type !== 'file' && type !== 'dir') {
        throw new TypeError("The type for find must be 'file' or 'dir'");
      }
      const exclude: unknown = options?.exclude ?? [];
      // Names, not globs: the host prunes as it walks, and it runs no pattern of a tool's.
      if (
        !Array.isArray(exclude) ||
        !exclude.every((name) => typeof name === 'string' && !/[/*]/.test(name))
      ) {
        throw new TypeError("The exclude for find lists whole names, such as ['.git'], not paths or globs");
      }
      const matches = (bridge.load('glob') as Globs).matcher(glob || '*');
      const maxDepth = Math.max(0, options?.maxDepth ?? 0);
      const { base, entries } = ask('find', dir || '.', { maxDepth, exclude }).value as Found;
      return entries
        .filter(([path, kind]) => (type === undefined || kind === type) && matches(path))
        .map(([path]) => (base === '' ? path : `${base}/${path}`));
    },
  };
  return { fs };
}

/** One at a time: an array of a big file's lines can be many times its size. */
function* eachLine(text: string): Generator<string, undefined> {
  const lineBreak = /\r\n?|\n/g;
  for (let start = 0; start < text.length; start = lineBreak.lastIndex || text.length) {
    yield text.slice(start, lineBreak.exec(text)?.index);
  }
}

/** Lines that do not start with a number sort last. */
function numberIn(line: string): number {
  const number = Number.parseFloat(line);
  return Number.isNaN(number) ? Infinity : number;
}
