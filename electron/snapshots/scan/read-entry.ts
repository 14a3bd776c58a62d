import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
} from 'node:fs';
import { swapped } from '../../runtime/pinned-folder.ts';
import type { Entry, FileEntry } from '../entry.ts';
import { CHUNK_BYTES, NOT_STORED } from '../store/contents.ts';

/** A link or a named pipe may take a file's place at any moment. */
const READ_ONLY_A_FILE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const LINUX_O_PATH = 0o10000000;
const CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

/** Takes one chunk of a file and returns its id. */
type TakeChunk = (chunk: Buffer) => Promise<string> | string;

/** `pinned` is in a pinned folder. Sockets, pipes and devices count as nothing. */
export async function readEntry(pinned: string, stats: Stats, take: TakeChunk): Promise<Entry | undefined> {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  if (stats.isSymbolicLink()) return { kind: 'link', target: readlinkSync(pinned, 'latin1') };
  if (!stats.isFile()) return undefined;

  const descriptor = openSync(pinned, READ_ONLY_A_FILE);
  try {
    const opened = fstatSync(descriptor);
    if (!opened.isFile()) throw swapped();
    const file: FileEntry = { kind: 'file', mode, size: 0, content: '' };
    // Not to its end, which a running program may keep moving.
    while (file.size < opened.size) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, opened.size - file.size));
      const length = readSync(descriptor, chunk);
      if (length === 0) break;
      file.content += await take(chunk.subarray(0, length));
      file.size += length;
    }
    return file;
  } finally {
    closeSync(descriptor);
  }
}

/** For a file that cannot be copied: enough to tell whether it has changed since. */
export function unstoredEntry({ mode, size, ino, mtimeMs }: Stats): FileEntry {
  return { kind: 'file', mode: mode & 0o7777, size, content: `${NOT_STORED}${ino} ${size} ${mtimeMs}` };
}

export function stampOf({ ino, size, mode, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mode} ${mtimeMs} ${ctimeMs}`;
}

/** A second write within one tick of the disk's clock would leave the stamp as it is. */
export function isTooFreshToTrust({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS);
}

/** Gives the owner back the right to read what a program has locked, until the result is disposed. */
export function unlock(pinned: string, stats: Stats): Disposable | undefined {
  const needed = stats.isDirectory() ? 0o500 : 0o400;
  if (process.platform !== 'linux' || (stats.mode & needed) === needed || stats.uid !== process.getuid?.())
    return undefined;
  using held = new DisposableStack();
  const descriptor = held.adopt(openSync(pinned, LINUX_O_PATH | constants.O_NOFOLLOW), closeSync);
  if (fstatSync(descriptor).isSymbolicLink()) throw swapped();
  chmodSync(`/proc/self/fd/${descriptor}`, stats.mode | needed);
  held.defer(() => chmodSync(`/proc/self/fd/${descriptor}`, stats.mode));
  return held.move();
}
