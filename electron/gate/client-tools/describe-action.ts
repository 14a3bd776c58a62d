import { existsSync } from 'node:fs';
import { basename, delimiter, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Arguments } from '#shared/tool-definition.ts';
import { serverAddressOf } from '#shared/upstream/risk/server-address.ts';
import { entryAt, realPathOf } from '../../base/real-path.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';
import { plainReadsIn } from '../../scanning/effects/calls/plain-reads.ts';
import { inferTool } from '../../scanning/effects/infer-tool.ts';
import { pathOfUrl } from '../home-paths.ts';
import type { Action } from './action.ts';
import type { ClientToolCall } from './client-tool.ts';
import type { Place } from './place.ts';

/** This only gives a clear answer. A sandbox has no way to the host, and any other command is put to a person. */
const RUNS_GATEHOUSE =
  /(?:^|[;&|(`\n]|\b(?:npx|node|exec|sudo|env) )\s*(?:\w+=\S* +)*(?:[^\s;&|=]*[/\\])?["']?gatehouse(?:\.js)?["']? +[a-z]/;
const WORD = /[^\s"'=;|&<>(),`]+/g;
/** All of the rest runs only if the `cd` has worked. */
const AFTER_CD = /^cd [^|&;\n]+&&(?:[^|&;\n]|&&|>&|\|(?!\|))*$/;
const MOST_WORDS = 500;

/** For all but searches in files and commands. */
export function describeAction(
  action: Exclude<Action, { kind: 'grep' | 'shell' }>,
  input: Arguments,
  place: Place,
): ClientToolCall {
  switch (action.kind) {
    case 'read':
      return reading({ path: place.absolute(action.path) }, [action.path], place);
    case 'edit': {
      const paths = action.files.map(({ path }) => place.absolute(path));
      return {
        kind: 'edit_file',
        args: { ...(paths.length === 1 ? { path: paths[0] } : { paths }), ...action.text },
        folders: { write: action.files.flatMap(({ path }) => place.realPathsOf(path)) },
        patch: action.patch,
        facts: () => place.aboutEdits(action.files),
      };
    }
    case 'fetch':
      return {
        kind: 'fetch',
        args: action.urls.length === 1 ? { url: action.urls[0] } : { urls: action.urls },
        facts: () => ({
          ...place.aboutReads(action.urls.flatMap((url) => pathOfUrl(url) ?? [])),
          privateHost: action.urls.flatMap(privateHostOf).at(0),
        }),
      };
    case 'search':
      return { kind: 'web_search', args: { query: action.query }, facts: () => ({}) };
    case 'internal':
      return { kind: 'internal', args: input, facts: () => ({}) };
    case 'mcp':
      return { kind: 'other', args: input, inferred: inferredFrom(action.tool, input), folders: {} };
    default:
      return { kind: 'other', args: input, folders: {} };
  }
}

export function describeGrep(
  { path, pattern }: Action & { kind: 'grep' },
  secrets: string[],
  place: Place,
): ClientToolCall {
  return reading({ path: place.absolute(path), search_text: pattern }, [path], place, {
    searchedSecret: secrets[0],
  });
}

/** The secret files that a search would read. A pattern that is not plain is taken to match them all. */
export async function secretsSearchedBy(
  { path, include }: Pick<Action & { kind: 'grep' }, 'path' | 'include'>,
  place: Place,
): Promise<string[]> {
  const folders = place.realPathsOf(path).filter((real) => entryAt(real)?.isDirectory());
  const secrets = (await Promise.all(folders.map((folder) => place.sandbox.secretsIn(folder)))).flat();
  const ending = /^(?:[\w*/-]*\/)?(\*\.(?:\w+|\{\w+(?:,\w+)+\}))$/.exec(include ?? '')?.[1];
  if (ending === undefined) return secrets;
  const isIncluded = picomatch(ending, { dot: true, nocase: true });
  return secrets.filter((secret) => entryAt(secret)?.isDirectory() === true || isIncluded(basename(secret)));
}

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
  if (plain) return reading(args, plain.paths, place, { searchedSecret: plain.secrets[0] });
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
      // rg passes over hidden files.
      secrets.push(
        ...found.filter(
          (secret) => program !== 'rg' || !/(?:^|[/\\])\./.test(relative(realPathOf(path), secret)),
        ),
      );
    }
  }
  return { paths, secrets };
}

function reading(args: Arguments, paths: string[], place: Place, more?: ArgumentFacts): ClientToolCall {
  return {
    kind: 'read_file',
    args,
    folders: {
      read: paths
        .flatMap((path) => place.realPathsOf(path))
        .map((real) => (place.holds(real) ? (place.project ?? real) : real)),
    },
    facts: () => ({ ...place.aboutReads(paths), ...more }),
  };
}

function gatehouseIn(command: string): string | undefined {
  return RUNS_GATEHOUSE.test(command.slice(0, 10_000)) ? 'The gatehouse command' : undefined;
}

function privateHostOf(address: string): string[] {
  const url = URL.parse(address) ?? URL.parse(`https://${address}`);
  if (!url || !/^https?:$/.test(url.protocol)) return [address];
  return serverAddressOf(url.href).place === 'public' ? [] : [`${hostOf(url)}:${portOf(url)}`];
}

function inferredFrom(name: string, input: Arguments): NonNullable<ClientToolCall['inferred']> {
  const properties = Object.fromEntries(Object.keys(input).map((key) => [key, {}]));
  const { effect, labels } = inferTool({ name, inputSchema: { type: 'object', properties } });
  if (effect === 'read') return { name, effect, labels, level: 'L3' };
  return {
    name,
    effect: effect === 'unknown' ? 'write' : effect,
    labels: ['untrusted', 'outbound'],
    level: 'L4',
  };
}
