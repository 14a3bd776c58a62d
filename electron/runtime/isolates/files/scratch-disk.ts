import { basename, dirname, join, relative } from 'node:path';
import { describeBytes, MB } from '#shared/limits.ts';
import { AccessDenied } from '../../../base/access-denied.ts';
import { isWithin, lineageOf } from '../../../base/paths.ts';
import type { Disk, EntryKind } from './disk.ts';
import { tooBigToRead } from './real-disk.ts';

const MOST_BYTES = 128 * MB;

type Node =
  | { kind: 'file'; parts: Buffer[]; size: number; mtime: number }
  /** Made by this run, so nothing real shows through it. */
  | { kind: 'dir'; size: 0; mtime: number }
  | { kind: 'real'; path: string }
  | { kind: 'gone' };

/** A test run's view: the real disk under the run's own changes, which live in memory and end with it. */
export function createScratchDisk(real: Pick<Disk, 'stat' | 'read' | 'list'>): Disk {
  const changes = new Map<string, Node>();
  let written = 0;

  function nodeAt(path: string): Node {
    const nearest = lineageOf(path).findLast((at) => changes.has(at));
    const node = nearest === undefined ? undefined : changes.get(nearest);
    if (nearest === undefined || !node) return { kind: 'real', path };
    if (nearest === path) return node;
    return node.kind === 'real'
      ? { kind: 'real', path: join(node.path, relative(nearest, path)) }
      : { kind: 'gone' };
  }

  /** Removes the changes at and below a path, and returns them. */
  function takeChanges(path: string): [string, Node][] {
    const taken = [...changes].filter(([at]) => isWithin(path, at));
    for (const [at] of taken) changes.delete(at);
    return taken;
  }

  function charge(bytes: Buffer): Buffer {
    written += bytes.length;
    if (written > MOST_BYTES)
      throw new AccessDenied(`A test run can write at most ${describeBytes(MOST_BYTES)}.`);
    return Buffer.from(bytes);
  }

  const disk: Disk = {
    async stat(path) {
      const node = nodeAt(path);
      if (node.kind === 'real') return real.stat(node.path);
      return node.kind === 'gone' ? null : { kind: node.kind, size: node.size, mtime: node.mtime };
    },

    async read(path, mostBytes) {
      const node = nodeAt(path);
      if (node.kind === 'real') return real.read(node.path, mostBytes);
      if (node.kind !== 'file') throw new Error('There is no such file');
      if (node.size > mostBytes) throw tooBigToRead(node.size, mostBytes);
      return Buffer.concat(node.parts);
    },

    async list(path) {
      const node = nodeAt(path);
      const entries = node.kind === 'real' ? await real.list(node.path) : new Map<string, EntryKind>();
      for (const at of changes.keys().filter((changed) => dirname(changed) === path)) {
        const entry = await disk.stat(at);
        if (entry) entries.set(basename(at), entry.kind);
        else entries.delete(basename(at));
      }
      return entries;
    },

    async makeFolder(path) {
      changes.set(path, { kind: 'dir', size: 0, mtime: Date.now() });
    },

    async write(path, bytes) {
      changes.set(path, { kind: 'file', parts: [charge(bytes)], size: bytes.length, mtime: Date.now() });
    },

    async append(path, bytes) {
      if (nodeAt(path).kind !== 'file') {
        await disk.write(path, (await disk.stat(path)) ? await disk.read(path, MOST_BYTES) : Buffer.alloc(0));
      }
      const node = nodeAt(path);
      if (node.kind !== 'file') return;
      node.parts.push(charge(bytes));
      node.size += bytes.length;
      node.mtime = Date.now();
    },

    async move(from, to) {
      const node = nodeAt(from);
      for (const [at, change] of takeChanges(from)) changes.set(join(to, relative(from, at)), change);
      changes.set(from, { kind: 'gone' });
      changes.set(to, node);
    },

    async remove(path) {
      takeChanges(path);
      changes.set(path, { kind: 'gone' });
    },
  };
  return disk;
}
