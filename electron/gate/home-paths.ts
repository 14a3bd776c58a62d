import { homedir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import { isProseKey, placesIn, wordsOf } from '#shared/argument-places.ts';
import { isRecord } from '#shared/is-record.ts';
import { GlobMatches, isGlob, withoutBraces } from '../base/glob-matches.ts';
import { isWithin } from '../base/paths.ts';
import { realPathOf } from '../base/real-path.ts';
import { homePaths } from '../storage/home.ts';
import type { Target } from './call.ts';

const LONGEST_PATH = 4096;
const USER_FOLDER = /^(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=$|[/\\])/;
const WEB_ADDRESS = /^[a-z][a-z\d+.-]+:\/\//i;
/** An address with no host, or of a kind that always names a file. */
const LOCAL_ADDRESS =
  /^(?:(?:jdbc:)?(?:(?:file|sqlite|duckdb|h2)[\w+]*:){1,2}|(?:[a-z][a-z\d+.-]+:){1,3}(?!\/\/[^/.~]))([^?#;]*)/i;
const COMMAND_WORD = /"([^"]+)"|'([^']+)'|((?:\\ |[^\s"'=;|&<>(),])+)/g;
/** These lead somewhere else for each process, and show a process's open files. */
const PROCESS_FOLDER =
  /^\/(?:proc\/(?:self|thread-self|\d+)\/(?:cwd|root|fd|mem|environ|task|map_files)|dev\/fd)(?:\/|$)/;

/** Tools that take a whole folder somewhere else. */
export const CARRIES_FOLDERS =
  /\b(?:move|mv|copy|cp|rename|r?sync|mirror|(?:sym)?link|archive|zip|tar|compress|backup|upload)\b/;

type Invocation = Pick<Target, 'tool' | 'args'>;

export interface NamedPath {
  /** As the call has it. */
  text: string;
  /** Where it leads, with links followed. */
  real: string;
  /** As it is read before links are followed. */
  whole: string;
}

/**
 * The first argument that leads into Gatehouse's home, which holds its key, its log and every agent's token.
 * A sandboxed tool's own file access has a check of its own, so this is for servers and for commands.
 */
export function homePathIn(home: string, call: Invocation): string | undefined {
  const { source, posture } = call.tool;
  if (source === 'local' && posture.effect !== 'execute') return undefined;
  let isOffLimits: ((path: NamedPath) => boolean) | undefined;
  return pathsNamedIn(home, call).find((path) => (isOffLimits ??= homeCheck(home, call))(path))?.text;
}

function homeCheck(home: string, { tool, args }: Invocation): (path: NamedPath) => boolean {
  const realHome = realPathOf(home);
  const { workspace, servers } = homePaths(realHome);
  const isPrivate = (path: string) =>
    isWithin(realHome, path) && !isWithin(workspace, path) && !isWithin(join(servers, tool.source), path);
  // Moved or copied, the home could be read under another name.
  const { effect } = tool.posture;
  const carriesFolders = CARRIES_FOLDERS.test(wordsOf(tool.listing.name.replace(`${tool.source}_`, '')));
  const changesFiles = effect === 'write' || effect === 'destroy';
  const movable = new Set(
    placesIn(args)
      .filter(({ role }) => changesFiles && role === 'file')
      .map(({ text }) => text),
  );
  return ({ text, whole, real }) =>
    PROCESS_FOLDER.test(whole) ||
    isPrivate(real) ||
    ((carriesFolders || movable.has(text)) && isWithin(real, realHome));
}

/** Every path on this disk that a call's arguments may name. One text can be read in several ways. */
export function* pathsNamedIn(
  home: string,
  { tool, args }: Invocation,
  { bareWords = false } = {},
): Generator<NamedPath> {
  const paths = [...placesIn(args)].filter(
    ({ role, isProse }) => !isProse && (role === 'file' || role === 'folder'),
  );
  const isCommand = tool.posture.effect === 'execute';
  const named = new Set([
    ...paths.map(({ text }) => text),
    ...pathLikeIn(args, '', isCommand, bareWords && isCommand ? /\S/ : /[/\\]/),
  ]);
  if (named.size === 0) return;

  const realHome = realPathOf(home);
  const given = paths.filter(({ text }) => isAbsolute(expand(text)));
  const folders = given.filter(({ role }) => role === 'folder').map(({ text }) => expand(text));
  const starts = [
    join(homePaths(realHome).servers, tool.source),
    ...(tool.folders ?? []).map(expand),
    ...folders,
  ];
  // A search takes its pattern from the path that the same call names.
  const searched = given.length > 0 && !isCommand ? given.map(({ text }) => expand(text)) : starts;
  const globs = new GlobMatches(realHome);
  for (const text of named) {
    const spellings = spellingsOf(text);
    const patterns = spellings.filter(isGlob).flatMap(withoutBraces).map(expand);
    const patternStarts = paths.some((place) => place.text === text) ? starts : searched;
    const readings = new Set([
      ...spellings.flatMap((path) => readingsOf(path, starts)),
      ...patterns
        .flatMap((pattern) => readingsOf(pattern, patternStarts))
        .flatMap((whole) => globs.of(whole)),
    ]);
    for (const whole of readings) yield { text, whole, real: realPathOf(whole) };
  }
}

/** Strings with a `telling` character, whatever their argument is called. In a command, each word counts. */
function* pathLikeIn(value: unknown, key: string, isCommand: boolean, telling: RegExp): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* pathLikeIn(item, key, isCommand, telling);
  else if (isRecord(value))
    for (const [name, inner] of Object.entries(value)) yield* pathLikeIn(inner, name, isCommand, telling);
  else if (typeof value === 'string' && telling.test(value)) {
    if (!isProseKey(key) && !value.includes('\n')) yield value;
    if (isCommand)
      for (const [, double, single, bare] of value.matchAll(COMMAND_WORD))
        yield double ?? single ?? bare?.replaceAll('\\ ', ' ') ?? '';
  }
}

/** The text itself, and the path in it if it is an address such as `sqlite:///data.db?mode=ro`. */
function spellingsOf(given: string): string[] {
  const text = given.trim().replace(/^["']|["']$/g, '');
  const [, inAddress] = LOCAL_ADDRESS.exec(text) ?? [];
  if (inAddress === undefined) return WEB_ADDRESS.test(text) && !text.includes('..') ? [] : [expand(text)];
  // Drivers disagree on how many slashes start an absolute path.
  const path = unescape(inAddress).replace(/^\/\/localhost\//i, '/');
  const bare = path.replace(/^\/+/, '');
  return [text, ...[pathOfUrl(text) ?? []].flat(), expand(bare), ...(path === bare ? [] : [`/${bare}`])];
}

/** Servers differ in where a relative path starts, and in whether `..` is applied before links or after them. */
function readingsOf(path: string, starts: string[]): string[] {
  // Looking at \\server\share would send the user's credentials there.
  if (process.platform === 'win32' && /^[/\\]{2}(?![?.][/\\][a-z]:)/i.test(path)) return [];
  const whole = isAbsolute(path) ? [path] : starts.map((start) => start + sep + path);
  return [...new Set(whole.flatMap((each) => [each, resolve(each)]))].filter(
    ({ length }) => length <= LONGEST_PATH,
  );
}

function expand(path: string): string {
  return path.replace(USER_FOLDER, () => homedir());
}

export function pathOfUrl(text: string): string | undefined {
  if (!/^\s*file:/i.test(text)) return undefined;
  try {
    return fileURLToPath(text);
  } catch {
    return undefined;
  }
}
