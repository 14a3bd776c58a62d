import { homedir } from 'node:os';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isProseKey, placesIn } from '#shared/argument-places.ts';
import { isRecord } from '#shared/is-record.ts';
import { isWithin } from '../base/paths.ts';
import { realPathOf } from '../base/real-path.ts';
import { homePaths } from '../storage/home.ts';
import type { Target } from './call.ts';

const LONGEST_PATH = 4096;
const USER_FOLDER = /^(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=$|[/\\])/;
const WEB_ADDRESS = /^(?!file:)[a-z][a-z\d+.-]+:\/\//i;
const COMMAND_WORD = /"([^"]+)"|'([^']+)'|((?:\\ |[^\s"'=;|&<>(),])+)/g;
/** These lead somewhere else for each process, and show a process's open files. */
const PROCESS_FOLDER =
  /^\/(?:proc\/(?:self|thread-self|\d+)\/(?:cwd|root|fd|mem|environ|task|map_files)|dev\/fd)(?:\/|$)/;

/**
 * The first argument that leads into Gatehouse's home, which holds its key, its log and every agent's token.
 * A sandboxed tool's own file access has a check of its own, so this is for servers and for commands.
 */
export function homePathIn(home: string, { tool, args }: Target): string | undefined {
  const { effect } = tool.posture;
  if (tool.source === 'local' && effect !== 'execute') return undefined;
  const places = [...placesIn(args)].filter(({ isProse }) => !isProse);
  const paths = places.filter(({ role }) => role === 'file' || role === 'folder');
  const named = new Set([...paths.map(({ text }) => text), ...pathLikeIn(args, '', effect === 'execute')]);
  if (named.size === 0) return undefined;

  const { workspace, servers } = homePaths(realPathOf(home));
  const realHome = resolve(workspace, '..');
  const ownFolder = join(servers, tool.source);
  const isPrivate = (path: string) =>
    isWithin(realHome, path) && !isWithin(workspace, path) && !isWithin(ownFolder, path);
  // Moved or copied, the home could be read under another name.
  const changed =
    effect === 'write' || effect === 'destroy' ? paths.filter(({ role }) => role === 'file') : [];

  const given = paths.filter(({ role, text }) => role === 'folder' && isAbsolute(expand(text)));
  const starts = [ownFolder, ...(tool.folders ?? []), ...given.map(({ text }) => text)].map(expand);
  return [...named].find((text) => {
    const mayMove = changed.some((place) => place.text === text);
    const leadsIn = (path: string) => isPrivate(path) || (mayMove && isWithin(path, realHome));
    return readingsOf(text, starts).some((path) => PROCESS_FOLDER.test(path) || leadsIn(realPathOf(path)));
  });
}

/** Strings with a separator, whatever their argument is called. In a command, each word counts. */
function* pathLikeIn(value: unknown, key: string, isCommand: boolean): Generator<string> {
  if (Array.isArray(value)) for (const item of value) yield* pathLikeIn(item, key, isCommand);
  else if (isRecord(value))
    for (const [name, inner] of Object.entries(value)) yield* pathLikeIn(inner, name, isCommand);
  else if (typeof value === 'string' && /[/\\]/.test(value)) {
    if (!isProseKey(key) && !value.includes('\n')) yield value;
    if (isCommand)
      for (const [, double, single, bare] of value.matchAll(COMMAND_WORD))
        yield double ?? single ?? bare?.replaceAll('\\ ', ' ') ?? '';
  }
}

/** Servers differ in where a relative path starts, and in whether `..` is applied before links or after them. */
function readingsOf(text: string, starts: string[]): string[] {
  if (WEB_ADDRESS.test(text)) return [];
  const path = expand(pathOfUrl(text) ?? text.trim().replace(/^["']|["']$/g, ''));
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
