import type { Files } from '#shared/guest-api.ts';
import { requireText } from '../arguments.ts';
import type { Bridge } from '../wire.ts';
import type { Globs } from './glob.ts';

const USUAL_MATCHES = 1000;
const FILES_A_REQUEST = 500;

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

  function pathsBelow(
    action: 'find' | 'searchInFiles',
    dir: string | undefined,
    glob: string | undefined,
    options: { maxDepth?: number; exclude?: string[] } | undefined,
    isWanted: (kind: string) => boolean,
  ): string[] {
    const exclude: unknown = options?.exclude ?? [];
    // Names, not globs: the host prunes as it walks, and it runs no pattern of a tool's.
    if (!Array.isArray(exclude) || !exclude.every((name) => typeof name === 'string' && !/[/*]/.test(name))) {
      throw new TypeError(
        `The exclude for ${action} lists whole names, such as ['.git'], not paths or globs`,
      );
    }
    const matches = (bridge.load('glob') as Globs).matcher(glob || '*');
    const maxDepth = Math.max(0, options?.maxDepth ?? 0);
    const { base, entries } = ask(action, dir || '.', { maxDepth, exclude }).value as Found;
    return entries
      .filter(([path, kind]) => isWanted(kind) && matches(path))
      .map(([path]) => (base === '' ? path : `${base}/${path}`));
  }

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
      const regex = regexFor('grep', pattern, options?.caseInsensitive);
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
      return pathsBelow('find', dir, glob, options, (kind) => type === undefined || kind === type);
    },

    searchInFiles(dir, glob, pattern, options) {
      if (pattern === '') throw new TypeError('The pattern for searchInFiles must not be empty');
      const regex = regexFor('searchInFiles', pattern, options?.caseInsensitive);
      const limit = options?.limit && options.limit > 0 ? options.limit : USUAL_MATCHES;
      const files = pathsBelow('searchInFiles', dir, glob, options, (kind) => kind === 'file');
      const matches: ReturnType<Files['searchInFiles']> = [];
      while (files.length > 0) {
        const { body } = ask('searchInFiles', dir || '.', {}, files.slice(0, FILES_A_REQUEST).join('\0'));
        const texts = (body as string).split('\0');
        for (const [index, file] of files.splice(0, texts.length).entries()) {
          let line = 0;
          for (const text of eachLine(texts[index] ?? '')) {
            line++;
            if (regex.test(text) && matches.push({ file, line, text }) >= limit) return matches;
          }
        }
      }
      return matches;
    },

    editText(path, oldText, newText, replaceAll) {
      const old = requireText(oldText, 'The text to replace');
      const more = { oldLength: old.length, replaceAll: Boolean(replaceAll) };
      return answer('editText', path, more, old + requireText(newText, 'The new text for editText'));
    },
  };
  return { fs };
}

function regexFor(action: keyof Files, pattern: unknown, caseInsensitive = false): RegExp {
  const given = new RegExp(
    pattern instanceof RegExp ? pattern : requireText(pattern, `The pattern for ${action}`),
  );
  return new RegExp(
    given,
    given.flags.replaceAll(/[gy]/g, '') + (caseInsensitive && !given.ignoreCase ? 'i' : ''),
  );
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
