import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';

/**
 * For a file that another program controls, where a named pipe would block the host and a huge file would fill its memory.
 * Undefined unless it is a regular file of at most `mostBytes`, and not a link.
 */
export function readSmallFile(path: string, mostBytes: number): Buffer | undefined {
  try {
    using stack = new DisposableStack();
    const flags = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW;
    const descriptor = stack.adopt(openSync(path, flags), closeSync);
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > mostBytes) return undefined;
    const bytes = Buffer.alloc(stats.size);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } catch {
    return undefined;
  }
}
