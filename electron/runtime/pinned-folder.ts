import { constants, open, readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { AccessDenied } from '../base/access-denied.ts';

const LINUX_O_PATH = 0o10000000;

export function swapped(): AccessDenied {
  return new AccessDenied('A link took the place of a folder or file in the path after it was checked.');
}

/**
 * Acts in a folder whose path was checked, though another program may since have put a link in that path.
 * Node has no openat. On Linux an open folder has a name under /proc that no later change can redirect.
 * Elsewhere the path is checked just before and after, which leaves a short gap.
 */
export async function inFolder<T>(folder: string, act: (pinned: string) => Promise<T>): Promise<T> {
  if (process.platform !== 'linux') {
    if ((await realpath(folder)) !== folder) throw swapped();
    const result = await act(folder);
    if ((await realpath(folder)) !== folder) throw swapped();
    return result;
  }
  const handle = await open(folder, LINUX_O_PATH | constants.O_DIRECTORY);
  try {
    const pinned = `/proc/self/fd/${handle.fd}`;
    if ((await readlink(pinned)) !== folder) throw swapped();
    return await act(pinned);
  } finally {
    await handle.close();
  }
}

export function atEntry<T>(path: string, act: (pinned: string) => Promise<T>): Promise<T> {
  if (dirname(path) === path) return act(path);
  return inFolder(dirname(path), (folder) => act(join(folder, basename(path))));
}
