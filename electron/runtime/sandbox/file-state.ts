import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { chmod, lstat, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { MB } from '#shared/limits.ts';
import { atEntry, inFolder } from '../pinned-folder.ts';

const LARGEST_KEPT = 8 * MB;

/** A file or a link, as it can be put back. One that is too large, or cannot be read, has neither. */
export interface FileState {
  /** Differs whenever the file may. */
  stamp: string;
  mode: number;
  bytes?: Buffer;
  link?: string;
}

/** Returns `known` itself if the file has not changed since. A folder counts as no file. */
export function readState(path: string, known?: FileState): FileState | undefined {
  let state: FileState | undefined;
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return undefined;
    state = { stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}`, mode: stats.mode & 0o777 };
    if (state.stamp === known?.stamp) return known;
    if (stats.isSymbolicLink()) state.link = readlinkSync(path);
    else if (stats.isFile() && stats.size <= LARGEST_KEPT) state.bytes = readFileSync(path);
  } catch {
    // Gone, or unreadable.
  }
  return state;
}

export function isSameState(one: FileState | undefined, other: FileState | undefined): boolean {
  if (!one || !other || one.stamp === other.stamp) return one?.stamp === other?.stamp;
  if (one.link !== undefined) return one.link === other.link;
  const isRunnable = ({ mode }: FileState) => (mode & 0o100) !== 0;
  return (
    !!one.bytes && !!other.bytes && one.bytes.equals(other.bytes) && isRunnable(one) === isRunnable(other)
  );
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
