import { basename, dirname, join } from 'node:path';
import { byPath, isSame, type Difference, type Entry } from '../entry.ts';
import { covers } from '../folder-locks.ts';
import type { Mirror } from '../store/mirror.ts';

/** The folders as an undo will leave them, worked out before anything is written. */
export class Draft {
  readonly #mirror: Mirror;
  readonly #roots: string[];
  /** By folder, then by name. */
  readonly #planned = new Map<string, Map<string, Entry | undefined>>();

  constructor(mirror: Mirror, roots: string[]) {
    this.#mirror = mirror;
    this.#roots = roots;
  }

  get(path: string): Entry | undefined {
    const siblings = this.#planned.get(dirname(path));
    return siblings?.has(basename(path)) === true ? siblings.get(basename(path)) : this.#mirror.get(path);
  }

  children(folder: string): string[] {
    const names = new Set([
      ...this.#mirror.children(folder).keys(),
      ...(this.#planned.get(folder)?.keys() ?? []),
    ]);
    return Array.from(names, (name) => join(folder, name)).filter((path) => this.get(path));
  }

  /** Everything inside a folder, each folder after what it holds. */
  descendants(folder: string): string[] {
    return this.children(folder).flatMap((path) =>
      this.get(path)?.kind === 'folder' ? [...this.descendants(path), path] : [path],
    );
  }

  /** False if a folder that is not empty, or a file or link where a folder should be, is in the way. */
  set(path: string, entry: Entry | undefined): boolean {
    if (entry?.kind !== 'folder' && this.get(path)?.kind === 'folder' && this.children(path).length > 0)
      return false;
    const folder = dirname(path);
    if (entry && covers(this.#roots, folder)) {
      const parent = this.get(folder);
      if (parent ? parent.kind !== 'folder' : !this.set(folder, { kind: 'folder', mode: 0o755 }))
        return false;
    }
    const siblings = this.#planned.get(folder) ?? new Map<string, Entry | undefined>();
    this.#planned.set(folder, siblings.set(basename(path), entry));
    return true;
  }

  /** With the read-only folders that have to be opened for them. */
  writes(): Difference[] {
    const writes = new Map<string, Difference>();
    for (const [folder, siblings] of this.#planned)
      for (const [name, after] of siblings) {
        const path = join(folder, name);
        const before = this.#mirror.get(path);
        if (!isSame(before, after)) writes.set(path, { path, before, after });
      }
    for (const path of writes.keys()) {
      const folder = dirname(path);
      const entry = covers(this.#roots, folder) && !writes.has(folder) ? this.#mirror.get(folder) : undefined;
      if (entry?.kind === 'folder' && (entry.mode & 0o700) !== 0o700 && process.platform !== 'win32')
        writes.set(folder, { path: folder, before: entry, after: entry });
    }
    return [...writes.values()].toSorted(byPath);
  }
}
