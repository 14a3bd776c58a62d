import { join } from 'node:path';
import { AccessDenied } from '../../../base/access-denied.ts';
import { codeOf } from '../../../base/user-error.ts';
import type { FileRequest } from '../requests.ts';
import type { Disk, EntryKind } from './disk.ts';
import type { FileRoot } from './file-root.ts';

const MOST_ENTRIES = 200_000;

interface Walk {
  disk: Disk;
  root: FileRoot;
  ended: AbortSignal;
}

/** All below a folder, in order of name, as paths from it with forward slashes. Links are listed and not entered. */
export async function walk(
  { disk, root, ended }: Walk,
  top: string,
  { maxDepth = 0, exclude = [] }: Pick<FileRequest, 'maxDepth' | 'exclude'>,
): Promise<[string, EntryKind][]> {
  const leftOut = new Set(exclude);
  const found: [string, EntryKind][] = [];

  async function visit(folder: string, prefix: string, depth: number): Promise<void> {
    ended.throwIfAborted();
    const entries = await disk.list(folder).catch((error: unknown) => {
      // One folder that is unreadable, or has just gone, does not spoil a search.
      if (depth === 1 || codeOf(error) === undefined) throw error;
      return [];
    });
    for (const [name, kind] of [...entries].toSorted(([a], [b]) => (a < b ? -1 : 1))) {
      const path = join(folder, name);
      if (leftOut.has(name) || (kind === 'dir' && (await root.hides(path)))) continue;
      if (found.push([prefix + name, kind]) > MOST_ENTRIES) {
        throw new AccessDenied(
          `The folder holds more than ${MOST_ENTRIES} entries. Name a deeper one, or set maxDepth or exclude.`,
        );
      }
      if (kind === 'dir' && depth !== maxDepth) await visit(path, `${prefix}${name}/`, depth + 1);
    }
  }

  await visit(top, '', 1);
  return found;
}
