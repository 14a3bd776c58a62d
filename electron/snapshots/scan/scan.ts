import { lstatSync, type Stats } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { MB } from '#shared/limits.ts';
import { AccessDenied } from '../../base/access-denied.ts';
import { realPathOf } from '../../base/real-path.ts';
import { codeOf, UserError } from '../../base/user-error.ts';
import { createYielder } from '../../base/yielder.ts';
import { inFolder } from '../../runtime/pinned-folder.ts';
import { decodeEntry, isSame, type Difference, type Entry } from '../entry.ts';
import { covers } from '../folder-locks.ts';
import { gitPathOf } from '../git/git-path.ts';
import { isStored } from '../store/contents.ts';
import type { Known } from '../store/mirror.ts';
import type { Store } from '../store/store.ts';
import { isRebuildable } from './left-out.ts';
import { isTooFreshToTrust, readEntry, stampOf, unlock, unstoredEntry } from './read-entry.ts';
import type { Watchers } from './watchers.ts';

const WRITES_PER_BATCH = 200;
const BYTES_PER_BATCH = MB;
/** Databases are often written through a memory map, which raises no event. */
const MEMORY_MAPPED = /\.(?:db|sqlite3?|mdb|duckdb)$/;

export class NoRoom extends UserError {
  readonly neededBytes: number;

  constructor(path: string, neededBytes: number) {
    super(`A copy of ${path} does not fit in the size limit of snapshots (the setting snapshots.megabytes).`);
    this.neededBytes = neededBytes;
  }
}

export interface ScanOptions {
  store: Store;
  watchers: Watchers;
  roots: string[];
  /** Never read, whatever their names. */
  excluded: ReadonlySet<string>;
  mostBytes: number;
  /** Rejects at the first thing that cannot be copied. Otherwise the scan records all that it can. */
  isStrict: boolean;
  /** Walks everything, whatever the watchers say. */
  isThorough: boolean;
  signal: AbortSignal | undefined;
  /** Runs in the transaction that changes the mirror. */
  onDifference: (difference: Difference, changedAt: number | undefined) => void;
}

/** One pass that brings the mirror up to date with the disk. */
export class Scan {
  readonly #options: ScanOptions;
  readonly #rest = createYielder();
  readonly #listed = new Set<string>();
  #writes: (() => void)[] = [];
  #batchBytes = 0;
  #freeBytes = 0;
  #differences = 0;
  #foundHardLink = false;

  constructor(options: ScanOptions) {
    this.#options = options;
  }

  /** Returns how many differences it found. */
  async run(): Promise<number> {
    const { watchers, roots, isThorough, store, mostBytes } = this.#options;
    const changed = new Set(await watchers.take(roots));
    this.#freeBytes = mostBytes - store.bytes;
    try {
      for (const root of roots) await this.#visitRoot(root, isThorough || changed.has(root), changed);
      const byFolder = Map.groupBy([...changed].toSorted(), (path) => dirname(path));
      for (const [folder, paths] of byFolder)
        if (!this.#listed.has(folder) && store.mirror.get(folder)?.kind === 'folder')
          await this.#visitIn(
            folder,
            paths.map((path) => basename(path)),
          );
      // A write through a new link raises no event for the file's other names.
      if (this.#foundHardLink)
        for (const root of roots) if (!this.#listed.has(root)) await this.#visitRoot(root, true, changed);
      return this.#differences;
    } catch (error) {
      for (const path of changed) watchers.markChanged(path);
      throw error;
    }
  }

  async #visitRoot(root: string, mustWalk: boolean, changed: Set<string>): Promise<void> {
    if (this.#listed.has(root)) return;
    const { watchers, store, roots } = this.#options;
    const folder = dirname(root);
    const shouldWalk = (stats: Stats) => {
      if (!watchers.knows(root, stats)) changed.add(root);
      return mustWalk || changed.has(root);
    };
    const isBehindLink = folder !== root && covers(roots, folder) && realPathOf(folder) !== folder;
    const isThere = !isBehindLink && (await this.#visitIn(folder, [basename(root)], shouldWalk));
    if (!isThere) await this.#record(root, store.mirror.known(root), undefined);
    this.#flush();
  }

  /** Looks at some of a folder's entries, or all. Returns false if the folder is no longer there. */
  async #visitIn(folder: string, some?: string[], shouldWalk = (_stats: Stats) => true): Promise<boolean> {
    const { store, watchers, signal } = this.#options;
    try {
      await inFolder(folder, async (pinned) => {
        const children = some ? undefined : store.mirror.children(folder);
        const names = some ?? new Set([...(await readdir(pinned)), ...(children?.keys() ?? [])]);
        for (const name of names) {
          signal?.throwIfAborted();
          const path = join(folder, name);
          const known = children ? children.get(name) : store.mirror.known(path);
          await this.#visit(path, join(pinned, name), known, shouldWalk).catch((error: unknown) =>
            this.#tolerate(path, error),
          );
          await this.#rest();
        }
      });
    } catch (error) {
      if (isGone(error)) return false;
      if (error instanceof AccessDenied && !this.#options.isStrict) watchers.markChanged(folder);
      else this.#tolerate(folder, error);
    }
    this.#flush();
    return true;
  }

  async #visit(
    path: string,
    pinned: string,
    known: Known | undefined,
    shouldWalk: (stats: Stats) => boolean,
  ) {
    const { watchers, isStrict } = this.#options;
    const stats = lstatSync(pinned, { throwIfNoEntry: false });
    if (!stats && path.includes('\uFFFD') && !known) throw new UserError(`The name of ${path} is not UTF-8.`);
    if (!stats) return this.#record(path, known, undefined);
    if (this.#isLeftOut(path, stats, known)) return this.#record(path, known, { kind: 'left-out' }, stats);

    if (stats.isDirectory()) {
      await this.#record(path, known, { kind: 'folder', mode: stats.mode & 0o7777 }, stats);
      if (!shouldWalk(stats) || this.#listed.has(path)) return;
      using _unlocked = isStrict ? undefined : unlock(pinned, stats);
      const isNew = !watchers.knows(path, stats);
      watchers.watch(path, stats);
      this.#listed.add(path);
      await this.#visitIn(path).catch((error: unknown) => {
        // Half read, it must not pass for known if it is given to a call by itself.
        if (isNew) watchers.markChanged(path);
        throw error;
      });
      return;
    }

    const isLinked = stats.nlink > 1;
    if (known?.stamp !== stampOf(stats)) {
      const isFresh = isTooFreshToTrust(stats);
      const entry = await this.#read(path, pinned, stats);
      await this.#record(path, known, entry, stats, isFresh);
    }
    if (watchers.setUnwatched(path, isLinked || MEMORY_MAPPED.test(path)) && isLinked)
      this.#foundHardLink = true;
  }

  #isLeftOut(path: string, stats: Stats, known: Known | undefined): boolean {
    const { excluded, roots } = this.#options;
    if (roots.includes(path)) return false;
    // What is covered stays covered, whatever marker a program puts in it.
    return excluded.has(path) || (stats.isDirectory() && known?.stamp !== 'folder' && isRebuildable(path));
  }

  async #read(path: string, pinned: string, stats: Stats): Promise<Entry | undefined> {
    const { store, isStrict, mostBytes, signal } = this.#options;
    try {
      if (stats.size > mostBytes) throw new NoRoom(path, stats.size);
      using _unlocked = isStrict ? undefined : unlock(pinned, stats);
      return await readEntry(pinned, stats, async (chunk) => {
        signal?.throwIfAborted();
        const id = store.contents.idOf(chunk);
        if (!store.contents.has(id)) {
          if (chunk.length > this.#freeBytes - this.#batchBytes) throw new NoRoom(path, stats.size);
          this.#write(() => store.contents.putChunk(id, chunk), chunk.length);
        }
        await this.#rest();
        return id;
      });
    } catch (error) {
      if (isGone(error)) return undefined;
      this.#tolerate(path, error);
      return unstoredEntry(stats);
    }
  }

  async #record(
    path: string,
    known: Known | undefined,
    after: Entry | undefined,
    stats?: Stats,
    isFresh = false,
  ) {
    const { store, watchers, onDifference } = this.#options;
    const before = decodeEntry(known?.entry);
    if (before?.kind === 'folder' && after?.kind !== 'folder') {
      for (const [name, child] of store.mirror.children(path))
        await this.#record(join(path, name), child, undefined);
      await this.#rest();
    }
    if (before && before.kind !== after?.kind) watchers.forget(path);

    const stamp = stampFor(after, isFresh ? undefined : stats);
    const isDifferent = !isSame(before, after);
    if (!isDifferent && stamp === (known?.stamp ?? '')) return;
    if (isDifferent) this.#differences++;
    this.#write(() => {
      store.mirror.set(path, after, stamp);
      if (!isDifferent) return;
      if (before?.kind === 'file' && !after && gitPathOf(path)?.role === 'object')
        store.mirror.keepRemovedObject(path, before);
      // A folder's time also moves with what is in it.
      onDifference({ path, before, after }, stats?.isDirectory() === false ? stats.ctimeMs : undefined);
    });
  }

  /** A path that failed is tried again by the next scan. A failure of the store ends this one. */
  #tolerate(path: string, error: unknown): void {
    const { watchers, isStrict, signal } = this.#options;
    signal?.throwIfAborted();
    const code = codeOf(error);
    const isAboutPath =
      error instanceof UserError || error instanceof AccessDenied || code?.startsWith('E') === true;
    if (!isAboutPath) throw error;
    watchers.markChanged(path);
    if (!isStrict) return;
    throw error instanceof UserError
      ? error
      : new UserError(`${path} cannot be read (${code ?? 'a link is in the way'}).`);
  }

  #write(write: () => void, bytes = 0): void {
    this.#writes.push(write);
    this.#batchBytes += bytes;
    if (this.#writes.length >= WRITES_PER_BATCH || this.#batchBytes >= BYTES_PER_BATCH) this.#flush();
  }

  #flush(): void {
    const { store, mostBytes } = this.#options;
    const writes = this.#writes;
    if (writes.length === 0) return;
    this.#writes = [];
    this.#batchBytes = 0;
    store.transaction(() => writes.forEach((write) => write()));
    this.#freeBytes = mostBytes - store.bytes;
  }
}

/** An empty stamp matches no file, which is then read again. */
function stampFor(entry: Entry | undefined, stats: Stats | undefined): string {
  if (entry?.kind === 'folder' || entry?.kind === 'left-out') return entry.kind;
  return entry && stats && (entry.kind === 'link' || isStored(entry)) ? stampOf(stats) : '';
}

function isGone(error: unknown): boolean {
  return codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
}
