import { join } from 'node:path';
import { createYielder } from '../../base/yielder.ts';
import { hasSameContent, modeOf, type Entry } from '../entry.ts';
import { gitPathOf, type GitPath } from '../git/git-path.ts';
import { revertIndex } from '../git/index-file.ts';
import { asLooseRef, readPackedRefs, withoutRefs } from '../git/packed-refs.ts';
import { isLooseRef } from '../git/simplify.ts';
import type { FileRow } from '../store/history.ts';
import type { Store } from '../store/store.ts';
import type { Draft } from './draft.ts';
import { CHANGED_SINCE, IN_THE_WAY, inUndoOrder, revertFile } from './revert-file.ts';

type GitRow = FileRow & GitPath;

export const USED_SINCE = 'the repository has been used since';
const MOVED_ON = 'it has moved on since';
const HELD_BACK = 'it goes together with a part of the repository that has changed since';

/** Takes one step's changes to one repository out of a draft. No git is run, so nothing that the repository names is. */
export class RepositoryUndo {
  readonly #store: Store;
  readonly #draft: Draft;
  readonly #folder: string;
  readonly #rows: GitRow[];
  readonly #packed: Map<string, string>;
  readonly #conflicts = new Map<string, string>();

  constructor(store: Store, draft: Draft, folder: string, rows: GitRow[]) {
    this.#store = store;
    this.#draft = draft;
    this.#folder = folder;
    this.#rows = inUndoOrder(rows);
    this.#packed = readPackedRefs(store.contents, this.#get('packed-refs'));
  }

  /** Returns the reasons by path for what stays as it is. `since` is when the call began. */
  async revert(since: number): Promise<Map<string, string>> {
    const head = this.#rows.find(({ role }) => role === 'head');
    const obstacle = this.#findObstacle(head);
    if (obstacle !== undefined) return new Map(this.#rows.map(({ path }) => [path, obstacle]));

    const index = await this.#revertedIndex();
    this.#findConflicts(head);
    if (head && !head.before) this.#removeRepository(index);
    else {
      await this.#revertRows(index);
      this.#restoreObjects(since);
    }
    return this.#conflicts;
  }

  #findObstacle(head: GitRow | undefined): string | undefined {
    const now = this.#get('HEAD');
    if (this.#get('index.lock') ?? this.#get('HEAD.lock'))
      return 'git is at work there, or has left a lock file';
    if (head && !head.after) return now && 'another repository is in its place';
    return now || (head && !head.before) ? undefined : 'the repository is gone';
  }

  async #revertedIndex(): Promise<Entry | undefined> {
    const { contents } = this.#store;
    const row = this.#rows.find(({ role }) => role === 'index');
    const now = this.#get('index');
    if (!row) return now;
    const reverted = await revertIndex(contents, row.before, row.after, now);
    if (reverted)
      return reverted.isEmpty && !row.before ? undefined : contents.put(reverted.bytes, modeOf(now));
    if (!hasSameContent(now, row.after)) this.#conflicts.set(row.path, CHANGED_SINCE);
    return row.before;
  }

  #findConflicts(head: GitRow | undefined): void {
    for (const row of this.#rows) {
      const isRef = row.role === 'ref' && isLooseRef(row);
      if (!isRef && !['head', 'stash-log', 'state'].includes(row.role)) continue;
      const now = isRef ? this.#ref(row.name) : this.#get(row.name);
      if (!hasSameContent(now, row.after) && !hasSameContent(now, row.before))
        this.#conflicts.set(row.path, isRef ? MOVED_ON : CHANGED_SINCE);
    }
    const branches = [head?.before, head?.after, this.#get('HEAD')].map((entry) => this.#branchOf(entry));
    this.#holdTogether(({ name }) => name.endsWith('refs/stash'));
    this.#holdTogether(
      ({ role, name }) => ['head', 'index', 'state'].includes(role) || branches.includes(name),
    );

    // A new branch that has been checked out since would leave HEAD pointing at nothing.
    const current = this.#rows.find(({ name }) => name === branches[2]);
    if (current && !current.before && !head && this.#localRefs().some((name) => this.#isOlderBranch(name)))
      this.#conflicts.set(current.path, 'it is checked out');
  }

  #isOlderBranch(name: string): boolean {
    return name.startsWith('refs/heads/') && !this.#rows.some((row) => row.name === name && !row.before);
  }

  #holdTogether(belongs: (row: GitRow) => boolean): void {
    const paths = this.#rows.filter(belongs).map(({ path }) => path);
    if (!paths.some((path) => this.#conflicts.has(path))) return;
    for (const path of paths) if (!this.#conflicts.has(path)) this.#conflicts.set(path, HELD_BACK);
  }

  async #revertRows(index: Entry | undefined): Promise<void> {
    const { contents } = this.#store;
    const rest = createYielder();
    const isHeld = this.#conflicts.size > 0;
    const deleted = new Set<string>();
    for (const row of this.#rows) {
      await rest();
      const { path, name, role, before, after } = row;
      if (this.#conflicts.has(path)) continue;
      if (role === 'index') this.#set(path, index);
      else if (isLooseRef(row)) {
        if (!before && this.#draft.get(path)?.kind === 'folder') deleted.add(name);
        else if (before?.kind === 'file' && this.#clashes(name, deleted))
          this.#conflicts.set(path, IN_THE_WAY);
        else this.#set(path, before);
        if (before?.kind !== 'file') deleted.add(name);
      } else if (role === 'object') {
        if (before && hasSameContent(this.#draft.get(path), after)) this.#draft.set(path, before);
      } else if (role === 'note' || role === 'remote' || role === 'ref') {
        if (!isHeld && hasSameContent(this.#draft.get(path), after)) this.#draft.set(path, before);
      } else {
        const reason = revertFile(contents, this.#draft, row);
        if (reason !== undefined) this.#conflicts.set(path, reason);
      }
    }
    const packed = this.#get('packed-refs');
    const bytes = deleted.values().some((name) => this.#packed.has(name)) && contents.read(packed);
    if (bytes)
      this.#set(join(this.#folder, 'packed-refs'), contents.put(withoutRefs(bytes, deleted), modeOf(packed)));
  }

  /** Git has no room for both `a` and `a/b`. The draft itself knows only about loose refs. */
  #clashes(name: string, deleted: Set<string>): boolean {
    if (this.#ref(name)) return false;
    const isNested = (other: string) => other.startsWith(`${name}/`) || name.startsWith(`${other}/`);
    return this.#packed.keys().some((other) => isNested(other) && !deleted.has(other));
  }

  #restoreObjects(since: number): void {
    for (const { path, entry } of this.#store.mirror.removedObjects(this.#folder, since))
      if (gitPathOf(path)?.folder === this.#folder && !this.#draft.get(path)) this.#draft.set(path, entry);
  }

  /** For a repository that the call made. It goes whole, and only if it holds no later work. */
  #removeRepository(index: Entry | undefined): void {
    const own = new Set(this.#rows.map(({ name }) => name));
    if (this.#conflicts.size > 0 || index || this.#localRefs().some((name) => !own.has(name))) {
      for (const { path } of this.#rows) this.#conflicts.set(path, USED_SINCE);
      return;
    }
    for (const path of this.#draft.descendants(this.#folder))
      if (gitPathOf(path)?.folder === this.#folder) this.#draft.set(path, undefined);
  }

  #localRefs(): string[] {
    const loose = this.#draft
      .descendants(join(this.#folder, 'refs'))
      .filter((path) => this.#draft.get(path)?.kind === 'file');
    const packed = Array.from(this.#packed.keys(), (name) => join(this.#folder, name));
    return [...loose, ...packed].map(gitPathOf).flatMap((git) => (git?.role === 'ref' ? [git.name] : []));
  }

  #branchOf(head: Entry | undefined): string | undefined {
    return /^ref: (\S+)/.exec(this.#store.contents.read(head, 1024)?.toString() ?? '')?.[1];
  }

  #ref(name: string): Entry | undefined {
    const loose = this.#get(name);
    return loose?.kind === 'file' ? loose : asLooseRef(this.#store.contents, this.#packed.get(name));
  }

  #get(name: string): Entry | undefined {
    return this.#draft.get(join(this.#folder, name));
  }

  #set(path: string, entry: Entry | undefined): void {
    if (!this.#draft.set(path, entry)) this.#conflicts.set(path, IN_THE_WAY);
  }
}
