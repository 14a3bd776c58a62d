import { readlinkSync, type Stats } from 'node:fs';
import { chmod, lstat, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { MB } from '#shared/limits.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { entryAt } from '../../base/real-path.ts';
import { atEntry, inFolder } from '../pinned-folder.ts';

const LARGEST_KEPT = 8 * MB;
/** Until a mapped page has gone to the disk, more writes to it leave the file's times as they are. */
const WRITE_BACK_MS = 60_000;

/** A file or a link, as it can be put back. One that is too large, or cannot be read, has neither. */
export interface FileState {
  stats: Stats;
  mode: number;
  bytes?: Buffer | undefined;
  link?: string | undefined;
}

/**
 * Gives the known state itself for a file that has not changed since. A folder counts as no file.
 * No more than `mostBytes` of new content is kept, the smallest files first.
 * A file that changed before `runningSince` cannot have been mapped by a program.
 */
export function readStates(
  paths: Iterable<string>,
  known: ReadonlyMap<string, FileState>,
  mostBytes: number,
  runningSince = 0,
): Map<string, FileState> {
  const files = Array.from(paths).flatMap((path) => {
    const stats = entryAt(path);
    return stats && !stats.isDirectory() ? [{ path, stats }] : [];
  });
  let bytesLeft = mostBytes;
  const states = new Map<string, FileState>();
  for (const { path, stats } of files.toSorted((a, b) => a.stats.size - b.stats.size)) {
    const before = known.get(path);
    const isUnchanged =
      before && hasSameStamp(before.stats, stats) && !hasOtherBytes(path, before, runningSince);
    const state = isUnchanged ? before : stateOf(path, stats, Math.min(bytesLeft, LARGEST_KEPT));
    if (!isUnchanged) bytesLeft -= state.bytes?.length ?? 0;
    states.set(path, state);
  }
  return states;
}

export function isSameState(one: FileState | undefined, other: FileState | undefined): boolean {
  if (!one || !other) return one === other;
  if (one.link !== undefined) return one.link === other.link;
  if (!one.bytes || !other.bytes) return !one.bytes && hasSameStamp(one.stats, other.stats);
  return one.bytes.equals(other.bytes) && isRunnable(one) === isRunnable(other);
}

export function isRunnable({ mode }: FileState): boolean {
  return (mode & 0o100) !== 0;
}

function stateOf(path: string, stats: Stats, mostBytes: number): FileState {
  const state: FileState = { stats, mode: stats.mode & 0o777 };
  try {
    if (stats.isSymbolicLink()) state.link = readlinkSync(path);
    else if (stats.size <= mostBytes) state.bytes = readSmallFile(path, mostBytes);
  } catch {
    // Replaced meanwhile.
  }
  return state;
}

function hasSameStamp(one: Stats, other: Stats): boolean {
  return one.ino === other.ino && one.size === other.size && one.ctimeMs === other.ctimeMs;
}

function hasOtherBytes(path: string, { stats, bytes }: FileState, runningSince: number): boolean {
  if (!bytes || stats.ctimeMs < Math.max(runningSince, Date.now() - WRITE_BACK_MS)) return false;
  return !readSmallFile(path, bytes.length)?.equals(bytes);
}

/** A program that is still running may swap a folder for a link, so no link on the way is followed. */
export async function writeState(path: string, state: FileState | undefined): Promise<void> {
  if (state && !state.bytes && state.link === undefined)
    throw new Error(`${path} was too large to keep a copy of`);
  await makeWritableFolder(dirname(path));
  await atEntry(path, async (entry) => {
    await rm(entry, { force: true, recursive: true });
    if (state?.link !== undefined) await symlink(state.link, entry);
    else if (state?.bytes) await writeFile(entry, state.bytes, { flag: 'wx', mode: state.mode });
  });
}

async function makeWritableFolder(path: string): Promise<void> {
  const stats = await lstat(path).catch(() => null);
  if (!stats) {
    await makeWritableFolder(dirname(path));
    await atEntry(path, (entry) => mkdir(entry));
  } else if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700) {
    await inFolder(path, (folder) => chmod(folder, stats.mode | 0o700));
  }
}
