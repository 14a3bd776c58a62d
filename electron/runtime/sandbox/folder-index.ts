import { chmodSync, readdirSync, type Dirent, type FSWatcher } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { entryAt, linksOnTheWay, realPathOf } from '../../base/real-path.ts';
import { codeOf } from '../../base/user-error.ts';
import { createYielder } from '../../base/yielder.ts';
import { stopWatching, watchFolder } from '../watch-folder.ts';
import { holdsProtected, isProtected } from './protected-list.ts';
import { mayBecomeSecret, type SecretList } from './secret-list.ts';

/** Downloaded packages and git's object store: huge, and none of it the user's own. */
const PACKAGES =
  /\/(?:node_modules|\.venv|venv|site-packages|__pycache__|\.cache|\.npm|\.nvm|\.pyenv|\.rustup|\.cargo|\.gradle|\.m2|\.pnpm-store)$/;
const GIT_STORE = /(?<!\/modules|\/worktrees)\/(?:objects|refs|logs|lfs)$/;
/** The system limits watches for each user, and editors need theirs. */
const MOST_WATCHED = 20_000;
/** Linux drops events past a queue of 16,384 without Node saying so. */
const EVENTS_BEFORE_RESCAN = 8000;

interface Folder {
  watcher: FSWatcher | undefined;
  subfolders: string[];
  secrets: string[];
  protectedFiles: string[];
}

/** Knows where the secret and protected files are in granted folders, and keeps up with changes. */
export class FolderIndex {
  /** Rises whenever a secret or protected file may have come, gone or changed. */
  version = 0;
  /** Where each protected link leads, and the links on the way. They are protected as if they were in its place. */
  readonly #linkTargets = new Map<string, string[]>();
  readonly #secretList: SecretList;
  readonly #dataFolder: string;
  readonly #onChange: () => void;
  readonly #roots: string[] = [];
  readonly #folders = new Map<string, Folder>();
  /** Those of the folders that hold a secret or protected file. */
  readonly #notable = new Set<Folder>();
  readonly #toRead = new Set<string>();
  #events = 0;

  constructor(secretList: SecretList, dataFolder: string, onChange: () => void) {
    this.#secretList = secretList;
    this.#dataFolder = dataFolder;
    this.#onChange = onChange;
  }

  async add(root: string): Promise<Disposable> {
    this.#roots.push(root);
    const rest = createYielder();
    for (const queue = [root], seen = queue.values(); ; await rest()) {
      const { value: path } = seen.next();
      if (path === undefined) break;
      queue.push(...(this.#folders.get(path) ?? this.#read(path)).subfolders);
    }
    return { [Symbol.dispose]: () => this.#remove(root) };
  }

  /** Reads the folders in which something happened. */
  refresh(): void {
    if (this.#events > EVENTS_BEFORE_RESCAN) for (const root of this.#roots) this.#forget(root);
    this.#events = 0;
    if (this.#toRead.size === 0) return;
    const targets = [...this.#linkTargets.values()].flat().filter((path) => entryAt(path)?.isDirectory());
    for (const root of [...this.#roots, ...targets]) if (!this.#folders.has(root)) this.#toRead.add(root);
    for (const path of this.#toRead) {
      this.#toRead.delete(path);
      for (const subfolder of this.#read(path).subfolders)
        if (!this.#folders.has(subfolder)) this.#toRead.add(subfolder);
    }
  }

  /** For a link that is the user's own or was approved, and with no target once it is gone. True if that is news. */
  followLink(link: string, targets: string[]): boolean {
    const earlier = this.#linkTargets.get(link) ?? [];
    if (isDeepStrictEqual(earlier, targets)) return false;
    if (targets.length === 0) this.#linkTargets.delete(link);
    else this.#linkTargets.set(link, targets);
    for (const path of [...earlier, ...targets]) {
      this.#forget(path);
      this.#toRead.add(lineageOf(path).findLast((folder) => this.#folders.has(folder)) ?? path);
    }
    return true;
  }

  /** A link with a secret's name is listed itself, and not where it leads. */
  secrets(): string[] {
    return [...this.#notable].flatMap(({ secrets }) => secrets);
  }

  protectedFiles(): string[] {
    return [...this.#notable].flatMap(({ protectedFiles }) => protectedFiles);
  }

  repositories(): string[] {
    return [...this.#folders.keys()].filter((path) => path.endsWith('/.git')).map((path) => dirname(path));
  }

  #read(path: string): Folder {
    const before = this.#folders.get(path);
    const watcher = before?.watcher ?? this.#watch(path);
    const folder: Folder = { watcher, subfolders: [], secrets: [], protectedFiles: [] };
    const entries = entriesOf(path);
    // What cannot be searched now could be opened up later.
    if (entries === 'unreadable') folder.secrets.push(path);
    else for (const entry of entries) this.#sort(join(path, entry.name), entry, folder);

    this.#folders.set(path, folder);
    const isNotable = folder.secrets.length + folder.protectedFiles.length > 0;
    if (isNotable) this.#notable.add(folder);
    const wasNotable = before !== undefined && this.#notable.delete(before);
    if (isNotable || wasNotable) this.version++;
    return folder;
  }

  #sort(path: string, entry: Dirent, folder: Folder): void {
    if (path === this.#dataFolder) return;
    if (entry.isSocket() || this.#secretList.has(path)) folder.secrets.push(path);
    else if (entry.isDirectory() && (!isSkipped(path) || this.#isProtected(join(path, 'file'))))
      folder.subfolders.push(path);

    if (entry.isDirectory()) return;
    if (
      this.#isProtected(path) ||
      holdsProtected(path) ||
      (entry.isSymbolicLink() && this.#leadsOutOfSight(path))
    )
      folder.protectedFiles.push(path);
  }

  #isProtected(path: string): boolean {
    if (isProtected(path)) return true;
    return this.#linkTargets.entries().some(([link, targets]) =>
      targets.some((target) => {
        const alias = link + path.slice(target.length);
        return (
          isWithin(path, target) || (isWithin(target, path) && (isProtected(alias) || holdsProtected(alias)))
        );
      }),
    );
  }

  /** A link to a folder that a program can write and that is not searched would bring in protected files unseen. */
  #leadsOutOfSight(link: string): boolean {
    if (link.includes('/.git/')) return true;
    const target = realPathOf(link);
    if (isSkipped(link) || entryAt(target)?.isFile()) return false;
    return [...linksOnTheWay(link), target].some((path) => {
      const root = this.#roots.find((each) => isWithin(each, path));
      const isInData = isWithin(this.#dataFolder, path);
      if (root === undefined) return isInData;
      if (isInData && !isWithin(this.#dataFolder, root)) return true;
      return lineageOf(path).some(
        (folder) => !isWithin(folder, link) && isWithin(root, folder) && isSkipped(folder),
      );
    });
  }

  #watch(path: string): FSWatcher | undefined {
    if (this.#folders.size >= MOST_WATCHED && !holdsProtected(path)) return undefined;
    const watcher = watchFolder(path, (event, name) => this.#hear(path, event, name));
    return watcher?.on('error', () => this.#forget(path));
  }

  #hear(folder: string, event: string, name: string): void {
    const path = join(folder, name);
    this.#events++;
    if (
      event === 'change' &&
      !this.#isProtected(path) &&
      !mayBecomeSecret(name) &&
      this.#events <= EVENTS_BEFORE_RESCAN
    )
      return;
    // A folder's own removal is reported under its own name.
    if (event === 'rename')
      for (const moved of name === basename(folder) ? [path, folder] : [path]) this.#forget(moved);
    this.#toRead.add(folder);
    this.#onChange();
  }

  /** A folder of the same name may be another one, so all below it is read anew. */
  #forget(path: string): void {
    const folder = this.#folders.get(path);
    if (!folder) return;
    this.#drop(path, folder);
    for (const subfolder of folder.subfolders) this.#forget(subfolder);
    if (this.#roots.includes(path)) this.#toRead.add(path);
  }

  #remove(root: string): void {
    this.#roots.splice(this.#roots.indexOf(root), 1);
    const isUnused = (path: string) => !this.#roots.some((other) => isWithin(other, path));
    for (const [path, folder] of this.#folders) if (isUnused(path)) this.#drop(path, folder);
  }

  #drop(path: string, folder: Folder): void {
    stopWatching(folder.watcher);
    this.#folders.delete(path);
    this.#toRead.delete(path);
    if (this.#notable.delete(folder)) this.version++;
  }
}

export function isSkipped(folder: string): boolean {
  return (folder.includes('/.git/') ? GIT_STORE : PACKAGES).test(folder);
}

function entriesOf(path: string, mayUnlock = holdsProtected(path)): Dirent[] | 'unreadable' {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (error) {
    if (codeOf(error) !== 'EACCES') return [];
    if (!mayUnlock) return 'unreadable';
  }
  try {
    // Git still runs a hook in a folder that cannot be listed.
    chmodSync(path, 0o755);
  } catch {
    return 'unreadable';
  }
  return entriesOf(path, false);
}
