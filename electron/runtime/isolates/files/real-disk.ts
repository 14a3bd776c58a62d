import { randomUUID } from 'node:crypto';
import type { Dirent, Stats } from 'node:fs';
import {
  constants,
  lstat,
  mkdir,
  open,
  readdir,
  rename,
  rm,
  rmdir,
  unlink,
  type FileHandle,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { describeBytes } from '#shared/limits.ts';
import { AccessDenied } from '../../../base/access-denied.ts';
import { codeOf } from '../../../base/user-error.ts';
import { atEntry, inFolder, swapped } from '../../pinned-folder.ts';
import type { Disk, EntryKind } from './disk.ts';

const { O_RDONLY, O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK } = constants;
/** Refuses a link anywhere in the path. */
const MACOS_O_NOFOLLOW_ANY = 0x20000000;
// Without O_NONBLOCK, a FIFO put in the file's place would hold one of the host's threads for good.
const CAREFULLY = (process.platform === 'darwin' ? MACOS_O_NOFOLLOW_ANY : O_NOFOLLOW) | O_NONBLOCK;

export function createRealDisk(ended: AbortSignal): Disk {
  const disk: Disk = {
    async stat(path) {
      try {
        const stats = await atEntry(path, (pinned) => lstat(pinned));
        return { kind: kindOf(stats), size: stats.size, mtime: Math.floor(stats.mtimeMs) };
      } catch (error) {
        if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
        throw error;
      }
    },

    read: (path, mostBytes) =>
      withFile(path, O_RDONLY, async (file, { size }) => {
        if (size > mostBytes) throw tooBigToRead(size, mostBytes);
        const bytes = Buffer.allocUnsafe(size);
        let filled = 0;
        while (filled < size) {
          const { bytesRead } = await file.read(bytes, filled, size - filled);
          if (bytesRead === 0) break;
          filled += bytesRead;
        }
        return bytes.subarray(0, filled);
      }),

    async list(path) {
      const entries = await inFolder(path, (pinned) => readdir(pinned, { withFileTypes: true }));
      return new Map(entries.map((entry) => [entry.name, kindOf(entry)]));
    },

    async makeFolder(path) {
      await atEntry(path, (pinned) => mkdir(pinned)).catch((error: unknown) => {
        // Another call may have made it meanwhile.
        if (codeOf(error) !== 'EEXIST') throw error;
      });
    },

    write: (path, bytes) =>
      atEntry(path, async (pinned) => {
        const old = await lstat(pinned).catch(() => null);
        const temporary = join(dirname(pinned), `.gatehouse-${randomUUID()}.tmp`);
        const file = await open(temporary, 'wx');
        try {
          try {
            if (old?.isFile()) await file.chmod(old.mode & 0o777);
            await file.writeFile(bytes, { signal: ended });
          } finally {
            await file.close();
          }
          await rename(temporary, pinned);
        } catch (error) {
          await rm(temporary, { force: true });
          throw error;
        }
      }),

    append: (path, bytes) =>
      withFile(path, O_WRONLY | O_APPEND | O_CREAT, async (file, { nlink }) => {
        if (nlink > 1)
          throw new AccessDenied('The file is a hard link, and nothing is changed through a link.');
        await file.appendFile(bytes);
      }),

    move: (from, to) => atEntry(from, (source) => atEntry(to, (target) => rename(source, target))),

    // Not fs.rm, which would follow a folder that became a link while it worked.
    async remove(path) {
      ended.throwIfAborted();
      if ((await disk.stat(path))?.kind !== 'dir') return atEntry(path, unlink);
      for (const name of (await disk.list(path)).keys()) await disk.remove(join(path, name));
      return atEntry(path, rmdir);
    },
  };
  return disk;
}

export function tooBigToRead(size: number, mostBytes: number): AccessDenied {
  return new AccessDenied(
    `The file has ${describeBytes(size)}, over the limit of ${describeBytes(mostBytes)}.`,
  );
}

function withFile<T>(
  path: string,
  flags: number,
  act: (file: FileHandle, stats: Stats) => Promise<T>,
): Promise<T> {
  return atEntry(path, async (pinned) => {
    const file = await open(pinned, flags | CAREFULLY).catch((error: unknown) => {
      throw codeOf(error) === 'ELOOP' ? swapped() : error;
    });
    try {
      const stats = await file.stat();
      // Windows has no O_NOFOLLOW.
      const followed = process.platform === 'win32' && (await lstat(pinned)).isSymbolicLink();
      if (!stats.isFile() || followed) throw swapped();
      return await act(file, stats);
    } finally {
      await file.close();
    }
  });
}

function kindOf(entry: Stats | Dirent): EntryKind {
  if (entry.isSymbolicLink()) return 'link';
  if (entry.isDirectory()) return 'dir';
  return entry.isFile() ? 'file' : 'special';
}
