import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { MB } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { lineageOf } from '../../base/paths.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { realPathOf } from '../../base/real-path.ts';
import { plainReadsIn } from '../../scanning/effects/calls/plain-reads.ts';
import type { Action } from './action.ts';
import type { ClientToolCall } from './client-tool.ts';
import { describeRead, secretsSearchedBy } from './describe-action.ts';
import type { Place } from './place.ts';

/** This only gives a clear answer. A sandbox has no way to the host, and any other command is put to a person. */
const RUNS_GATEHOUSE =
  /(?:^|[;&|(`\n]|\b(?:npx|node|exec|sudo|env) )\s*(?:\w+=\S* +)*(?:[^\s;&|=]*[/\\])?["']?gatehouse(?:\.js)?["']? +[a-z]/;
const WORD = /[^\s"'=;|&<>(),`]+/g;
/** All of the rest runs only if the `cd` has worked. */
const AFTER_CD = /^cd [^|&;\n]+&&(?:[^|&;\n]|&&|>&|\|(?!\|))*$/;
const MOST_WORDS = 500;
const IGNORE_FILES = ['.ignore', '.rgignore', '.gitignore', '.git/info/exclude'];

export function describeSandboxedCommand(
  args: Arguments & { command: string },
  write: string[],
  advice: string,
): ClientToolCall {
  return {
    kind: 'run_command',
    args,
    folders: { write },
    advice,
    facts: () => ({ ownGuard: gatehouseIn(args.command) }),
  };
}

/** A command that the client will run itself. `searchPath` is the client's PATH. */
export async function describeCommand(
  { command, isPosix }: Action & { kind: 'shell' },
  place: Place,
  searchPath = '',
): Promise<ClientToolCall> {
  const args = { command, cwd: place.cwd };
  const plain = isPosix === false ? undefined : await pathsReadBy(command, place, searchPath);
  if (plain) return describeRead(args, plain.paths, place, { searchedSecret: plain.secrets[0] });
  return {
    kind: 'run_unsandboxed_command',
    args,
    folders: { write: place.project === undefined ? [] : [place.project] },
    facts() {
      const words = [...new Set(command.replaceAll(/\$\{?HOME\b\}?/g, '~').match(WORD))].slice(0, MOST_WORDS);
      const reals = words.flatMap((word) => place.realPathsOf(word));
      return {
        ...place.aboutReads(words.filter((word) => place.realPathsOf(word).some(existsSync))),
        ownGuard: gatehouseIn(command) ?? reals.find((real) => place.isOwnGuard(real)),
      };
    },
  };
}

/** Undefined unless the command does nothing but read in the project. */
async function pathsReadBy(command: string, place: Place, searchPath: string) {
  const reads = plainReadsIn(command);
  if (!reads) return undefined;
  const writableFolders = searchPath
    .split(delimiter)
    .filter((folder) => searchPath !== '' && place.holds(folder));
  // A `cd` may fail or be skipped, so each folder so far is a place to start from.
  let starts = [place.cwd];
  const [paths, secrets]: [string[], string[]] = [[], []];
  for (const [index, { program, operands, searches }] of reads.entries()) {
    const [name = ''] = program.split(' ');
    if (writableFolders.some((folder) => existsSync(join(place.absolute(folder), name)))) return undefined;
    // In another folder, git could find a repository of the agent's making, and run what its config names.
    if (
      name === 'git' &&
      !starts.every((start) => realPathOf(start) === place.project && existsSync(join(start, '.git')))
    )
      return undefined;
    const named = starts.flatMap((start) =>
      (operands.length > 0 ? operands : ['.']).map((path) =>
        resolve(path) === path ? path : `${start}/${path}`,
      ),
    );
    paths.push(...named);
    if (program === 'cd') starts = index === 0 && AFTER_CD.test(command) ? named : [...starts, ...named];
    if (paths.length > MOST_WORDS || !named.every((path) => place.holds(path))) return undefined;
    for (const path of searches ? named : []) {
      const found = await secretsSearchedBy({ path }, place);
      secrets.push(...found.filter((secret) => program !== 'rg' || !isSkippedByRg(realPathOf(path), secret)));
    }
  }
  return { paths, secrets };
}

/** It passes over hidden files, unless a `!` line in an ignore file brings one back. */
function isSkippedByRg(folder: string, secret: string): boolean {
  const hidden = relative(folder, secret)
    .split(sep)
    .findLast((name) => name.startsWith('.'));
  if (hidden === undefined) return false;
  const lines = lineageOf(dirname(secret))
    .flatMap((above) => IGNORE_FILES.map((name) => join(above, name)))
    .filter((file) => existsSync(file))
    .flatMap((file) => (readSmallFile(file, MB)?.toString() ?? '!*').split('\n'))
    .map((line) => line.trim());
  const mayMatch = (name: string) =>
    !/^[\w.*-]+$/.test(name) || picomatch.isMatch(hidden, name, { dot: true, nocase: true });
  return !lines.some((line) => line.startsWith('!') && mayMatch(basename(line.slice(1))));
}

function gatehouseIn(command: string): string | undefined {
  return RUNS_GATEHOUSE.test(command.slice(0, 10_000)) ? 'The gatehouse command' : undefined;
}
