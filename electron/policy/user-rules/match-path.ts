import { withoutBraces } from '../../base/glob-matches.ts';

/** Gives the spellings of a path pattern's folder: with `~` expanded, and then with links followed. */
export type FolderReader = (folder: string) => string[];

/** Stands for any run of items: `*` among a name's characters, and `**` among a path's names. */
const ANY_RUN = Symbol();
type Step = typeof ANY_RUN | ((item: string) => boolean);

export interface PathPattern {
  /** All before its first wildcard, with a slash at the end. Empty if it matches anywhere. */
  folder: string;
  /** Whether it matches a path, or a folder above it. */
  covers: (path: string) => boolean;
}

/** `fold` is applied to the pattern, and the caller applies it to each path. */
export function pathPatternsOf(
  written: string,
  readFolder: FolderReader,
  fold: (text: string) => string,
): PathPattern[] {
  return withoutBraces(written.replaceAll('\\', '/')).flatMap((pattern) => {
    const names = pattern.split('/');
    if (!/^(?:[/~]|[a-z]:)/i.test(pattern)) return [patternOf('', ['**', ...names].map(fold))];
    const wildcardAt = names.findIndex((name) => /[*?[]/.test(name));
    const rest = wildcardAt === -1 ? [] : names.splice(wildcardAt);
    return readFolder(names.join('/') || '/').map((folder) =>
      patternOf(fold(folder.replace(/\/?$/, '/')), rest.map(fold)),
    );
  });
}

function patternOf(folder: string, names: string[]): PathPattern {
  const steps = [...names.filter((name) => name !== '' && name !== '.'), '**'].map(stepOfName);
  const itself = folder.slice(0, -1);
  return {
    folder,
    covers: (path) =>
      path.startsWith(folder)
        ? fits(steps, path.slice(folder.length).split('/'))
        : path === itself && fits(steps, []),
  };
}

function stepOfName(pattern: string): Step {
  if (pattern === '**') return ANY_RUN;
  const steps = pattern.match(/\[[^\]]+\]|[^]/gu)?.map(stepOfCharacter) ?? [];
  // A folder may really be called [id].
  return (name) => name === pattern || fits(steps, Array.from(name));
}

function stepOfCharacter(pattern: string): Step {
  if (pattern === '*') return ANY_RUN;
  const [, not, listed] = /^\[([!^]?)([^]+)\]$/.exec(pattern) ?? [];
  if (listed === undefined) return (character) => pattern === '?' || character === pattern;
  const ranges = Array.from(listed.matchAll(/([^])(?:-([^]))?/gu), ([, from = '', to = from]) => ({
    from,
    to,
  }));
  return (character) => ranges.some(({ from, to }) => from <= character && character <= to) === (not === '');
}

/** It goes back only to the last `ANY_RUN`. As a regular expression, `*a*b*c` takes seconds on a path that an agent picks. */
function fits(steps: Step[], items: string[]): boolean {
  let [step, item] = [0, 0];
  let retry: { step: number; item: number } | undefined;
  while (item < items.length) {
    const current = steps[step];
    if (current === ANY_RUN) retry = { step: ++step, item };
    else if (current?.(items[item] ?? '') === true) [step, item] = [step + 1, item + 1];
    else if (retry) [step, item] = [retry.step, ++retry.item];
    else return false;
  }
  return steps.slice(step).every((left) => left === ANY_RUN);
}
