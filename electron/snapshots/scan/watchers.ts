import { statfsSync, type FSWatcher, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isWithin } from '../../base/paths.ts';
import { possibleOverflows, stopWatching, watchFolder } from '../../runtime/watch-folder.ts';
import { covers } from '../folder-locks.ts';

/** The system limits watches for each user, and editors need theirs. */
const MOST_WATCHED = 20_000;
const MOST_REMEMBERED = 50_000;
/** ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS, bcachefs. On a network or FUSE disk, a change may raise no event. */
const LOCAL_DISKS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
]);

/** Knows which paths may have changed. A folder among them has to be walked whole. */
export class Watchers {
  readonly #folders = new Map<string, { watcher: FSWatcher | undefined; identity: string }>();
  readonly #changed = new Set<string>();
  /** Folders with no watcher, and files that can change without an event. */
  readonly #unwatched = new Set<string>();
  readonly #isLocal = new Map<number, boolean>();
  #overflows = possibleOverflows();

  /** Call it before the folder is listed. */
  watch(folder: string, stats: Stats): void {
    const old = this.#folders.get(folder);
    const hasRoom = old?.watcher !== undefined || this.#folders.size < MOST_WATCHED;
    const watcher =
      hasRoom && this.#reportsEveryChange(folder, stats)
        ? watchFolder(folder, (event, name) => this.#hear(folder, event, name))
        : undefined;
    watcher?.on('error', () => this.#unwatched.add(folder));
    old?.watcher?.close();
    this.#folders.set(folder, { watcher, identity: identityOf(stats) });
    this.setUnwatched(folder, !watcher);
  }

  /** False also if another folder has taken its place. */
  knows(folder: string, stats: Stats): boolean {
    return this.#folders.get(folder)?.identity === identityOf(stats);
  }

  /** Returns whether that is news. */
  setUnwatched(path: string, isUnwatched: boolean): boolean {
    if (!isUnwatched) return this.#unwatched.delete(path);
    return this.#unwatched.size < this.#unwatched.add(path).size;
  }

  markChanged(path: string): void {
    this.#changed.add(path);
  }

  /** Hands over, and forgets, what may have changed up to now. */
  async take(roots: string[]): Promise<string[]> {
    // Linux queues an event as part of the write, and a whole turn of the event loop reads the queue.
    await setImmediate();
    await setImmediate();
    if (this.#overflows !== possibleOverflows()) this.#distrustAll();
    const paths = [...this.#changed, ...this.#unwatched].filter((path) => covers(roots, path));
    for (const path of paths) this.#changed.delete(path);
    return paths;
  }

  forget(path: string): void {
    stopWatching(this.#folders.get(path)?.watcher);
    this.#folders.delete(path);
    this.#unwatched.delete(path);
  }

  /** A folder above or below it that is still in use is walked again. */
  forgetAllIn(root: string): void {
    for (const path of [...this.#folders.keys(), ...this.#unwatched])
      if (isWithin(root, path)) this.forget(path);
    this.#changed.add(root);
  }

  close(): void {
    for (const folder of this.#folders.keys()) this.forget(folder);
  }

  #hear(folder: string, event: string, name: string): void {
    if (this.#changed.size > MOST_REMEMBERED) this.#distrustAll();
    this.#changed.add(join(folder, name));
    // A folder's own removal is reported under its own name.
    if (event === 'rename' && name === basename(folder) && !this.#folders.has(dirname(folder)))
      this.#changed.add(folder);
  }

  #distrustAll(): void {
    this.#overflows = possibleOverflows();
    this.#changed.clear();
    for (const folder of this.#folders.values()) folder.identity = '';
  }

  /** Other systems deliver events late, with no way to wait for them. */
  #reportsEveryChange(folder: string, { dev }: Stats): boolean {
    if (process.platform !== 'linux') return false;
    if (!this.#isLocal.has(dev)) this.#isLocal.set(dev, LOCAL_DISKS.has(statfsSync(folder).type));
    return this.#isLocal.get(dev) === true;
  }
}

function identityOf({ dev, ino, birthtimeMs }: Stats): string {
  return `${dev} ${ino} ${birthtimeMs}`;
}
