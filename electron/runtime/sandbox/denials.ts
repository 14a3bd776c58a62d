import { existsSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { Effect } from '#shared/posture.ts';
import type { Denial } from '#shared/program-grants.ts';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { entryAt, realPathOf } from '../../base/real-path.ts';
import type { Layout, Machine } from './make-plan.ts';
import { SYSTEM_FOLDERS } from './plan.ts';

// The kernel tells only the program of a refusal. So its errors are read, and each path in them is checked against its sandbox.

const FILE_ERROR =
  /\bE(?:ACCES|PERM|ROFS|NOENT|BUSY)\b|permission denied|read-only file system|no such file|not permitted|resource busy|nonexistent|not exist|not found|not accessible|cannot (?:find|access|open)|can't (?:cd|open)|unable to open/i;
const ERROR_CODE = /^E[A-Z]+$/;
const WRITE_ERROR = /EROFS|read-only|cannot create|cannot touch|mkdir/i;
const PATH = /['"`‘]([^'"`’\n]{1,1024})['"`’]|([\w~.@/-]*[./][^\s'"`:,;()\\]+)/g;
/** A server may log an error and its stack on one line. */
const STACK_FRAME = /\/[^\s'"`:()]+:\d+:\d+/g;
const NETWORK_ERROR =
  /\b(?:ENOTFOUND|EAI_AGAIN) ([\w.-]+)|\bE(?:CONNREFUSED|NETUNREACH) (?:::1|([\d.]+)):(\d+)/g;
const CHARACTERS_READ = 32_768;
const MOST_PATHS = 40;
const MOST_DENIALS = 5;
/** The sandbox has its own of these. */
const NOT_THE_HOSTS = ['/proc', '/dev', '/run'];

export interface Failure {
  text: string;
  /** The absolute paths that the call named. */
  paths: string[];
  /** Where a relative path in the text may start. */
  folders: string[];
  /** Of the call, if it was in one. */
  effect: Effect | undefined;
}

export function fileDenialsIn(
  { text, paths, folders, effect }: Failure,
  layout: Layout,
  machine: Machine,
): Denial[] {
  const lines = text
    .slice(-CHARACTERS_READ)
    .split('\n')
    .map((line) => line.slice(0, 2000))
    .filter((line) => FILE_ERROR.test(line))
    .map((line) => line.replaceAll(STACK_FRAME, ''));
  if (lines.length === 0) return [];
  const isWrite = effect !== undefined && effect !== 'read' && effect !== 'execute';
  const quoted = lines.flatMap((line) =>
    Array.from(line.matchAll(PATH), ([, inQuotes, bare]) => inQuotes ?? bare ?? '')
      .filter((path) => !ERROR_CODE.test(path))
      .flatMap((path) => (isAbsolute(path) ? [path] : folders.map((folder) => resolve(folder, path))))
      .map((path) => ({ path, writes: isWrite || WRITE_ERROR.test(line) })),
  );
  // A command writes in the folder that it runs in, and one click should be enough.
  const isNewWorkFolder = (path: string) =>
    effect === 'execute' && isFolder(path) && !layout.read.some((folder) => isWithin(folder, path));
  const named = paths.map((path) => ({ path, writes: isWrite || isNewWorkFolder(path) }));
  const candidates = [...quoted.slice(0, MOST_PATHS), ...named];
  const denials = candidates.flatMap(
    ({ path, writes }) => denialOf(realPathOf(path), writes, layout, machine) ?? [],
  );
  return [...new Map(denials.map((denial) => [denial.grant?.value, denial])).values()].slice(0, MOST_DENIALS);
}

/** The `host:port` of each connection that failed because it went around the proxy. */
export function directConnectionsIn(text: string): string[] {
  const found = text.slice(-CHARACTERS_READ).matchAll(NETWORK_ERROR);
  return [
    ...new Set(Array.from(found, ([, name, address = 'localhost', port]) => name ?? `${address}:${port}`)),
  ].slice(0, MOST_DENIALS);
}

function denialOf(
  path: string,
  writes: boolean,
  { read, write, shown, readOnly }: Layout,
  machine: Machine,
): Denial | undefined {
  const isIn = (folders: string[]) => folders.some((folder) => isWithin(folder, path));
  const { dataFolder, secretList, userFolder } = machine;
  if (isIn(NOT_THE_HOSTS) || !existsSync(writes ? dirname(path) : path)) return undefined;
  const isOwn = [...read, ...write].some((folder) => isWithin(dataFolder, folder) && isWithin(folder, path));
  if (isIn([dataFolder]) && !isOwn && !isIn([`${dataFolder}/workspace`]))
    return { text: "Using Gatehouse's own data", grant: null };
  const secret = isIn(shown) ? undefined : secretList.holding(path);
  if (secret !== undefined) return existsSync(secret) ? secretDenial(secret) : undefined;
  if (writes && isIn(readOnly)) return { text: `Changing the protected ${path}`, grant: null };
  if (isIn(write) || isIn(SYSTEM_FOLDERS) || (!writes && isIn(read))) return undefined;
  if (isOwn && !isIn([`${dataFolder}/workspace`]))
    return { text: "Changing Gatehouse's own copy of its package", grant: null };

  // Git needs the whole repository.
  const folder = /^(.+?)\/\.git\//.exec(path)?.[1] ?? (isFolder(path) ? path : dirname(path));
  // One click must not open a folder that holds everything else.
  const isBroad = isWithin(folder, userFolder) || lineageOf(folder).length <= 2;
  const value = isBroad ? path : folder;
  const canGrant = !isBroad || (path !== folder && existsSync(path));
  const advice =
    canGrant || path === folder
      ? ''
      : ` (keep it in a folder of its own, since ${folder} holds too much to grant)`;
  return {
    text: `${writes ? 'Writing' : 'Reading'} ${path}${advice}`,
    grant: canGrant ? { kind: writes ? 'write' : 'read', value } : null,
  };
}

function isFolder(path: string): boolean {
  return entryAt(realPathOf(path))?.isDirectory() === true;
}

export function secretDenial(path: string): Denial {
  return { text: `Using the secrets in ${path}`, grant: { kind: 'secretFiles', value: path } };
}
