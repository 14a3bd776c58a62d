import { existsSync } from 'node:fs';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import { isSameState, readState, writeState, type FileState } from './file-state.ts';
import type { FolderIndex } from './folder-index.ts';
import { isHarmlessEdit, projectOf } from './protected-list.ts';

export interface FileChange {
  path: string;
  before: FileState | undefined;
  after: FileState | undefined;
}

/** What a program did to protected files. It has been put back, unless `failure` says why not. */
export interface ProtectedChange {
  files: FileChange[];
  failure: unknown;
  /** Makes the change after all. Rejects if one of the files has changed since. */
  apply(): Promise<void>;
}

/** A running program that can write in some folders. */
export interface Writer {
  folders: string[];
  /** `later` leaves a change for the end of its call. `no` takes it for the user's own. */
  isToBlame(): 'yes' | 'no' | 'later';
  onPutBack(change: ProtectedChange): void;
}

/** Keeps a copy of each protected file that a program could write, and puts back what a program changes. */
export class ProtectedFiles {
  readonly #index: FolderIndex;
  readonly #writers = new Set<Writer>();
  readonly #known = new Map<string, FileState>();
  #checkedVersion = -1;
  #busy: Promise<unknown> = Promise.resolve();

  constructor(index: FolderIndex) {
    this.#index = index;
  }

  /** Call it before the program starts. */
  async add(writer: Writer): Promise<Disposable> {
    await this.#inTurn(async () => {
      await this.#check();
      const added = this.#index
        .protectedFiles()
        .filter((path) => canWrite(writer, path) && this.#writersOf(path).length === 0);
      this.#writers.add(writer);
      for (const path of added) this.#remember(path, readState(path));
    });
    return {
      [Symbol.dispose]: () => {
        this.#writers.delete(writer);
        for (const path of this.#known.keys())
          if (this.#writersOf(path).length === 0) this.#known.delete(path);
      },
    };
  }

  hasAnyFor(writer: Writer): boolean {
    return this.#known.keys().some((path) => canWrite(writer, path));
  }

  /** A write through a hard link raises no event in the folder, so a `thorough` check looks at every file. */
  check({ thorough = false } = {}): Promise<void> {
    return this.#inTurn(async () => {
      this.#index.refresh();
      if (thorough || this.#checkedVersion !== this.#index.version) await this.#check();
    });
  }

  async #check(): Promise<void> {
    this.#index.refresh();
    this.#checkedVersion = this.#index.version;
    const changes = [...new Set([...this.#known.keys(), ...this.#index.protectedFiles()])].flatMap((path) => {
      const before = this.#known.get(path);
      const after = this.#writersOf(path).length > 0 ? readState(path, before) : before;
      return after === before ? [] : [{ path, before, after }];
    });

    const blamed = new Map<Writer, FileChange[]>();
    for (const change of changes) {
      const writers = isHarmless(change, changes) ? [] : this.#writersOf(change.path);
      const { yes: [writer] = [], later } = Object.groupBy(writers, (each) => each.isToBlame());
      if (writer) blamed.set(writer, [...(blamed.get(writer) ?? []), change]);
      else if (!later) this.#remember(change.path, change.after);
    }
    for (const [writer, files] of blamed) {
      const failure = await this.#write(files, 'before').catch((error: unknown) => error);
      if (failure !== undefined) logFailure('put back a protected file', failure);
      writer.onPutBack({ files, failure, apply: () => this.#inTurn(() => this.#apply(files)) });
    }
  }

  async #apply(files: FileChange[]): Promise<void> {
    const changed = files.find(({ path, before }) => !isSameState(readState(path), before));
    if (changed) throw new UserError(`${changed.path} has changed since, so nothing was written.`);
    await this.#write(files, 'after');
  }

  /** One file that fails does not keep the others from being written. */
  async #write(files: FileChange[], side: 'before' | 'after'): Promise<void> {
    let failure: unknown;
    // A link in the place of a folder must go before the files in that folder come back.
    for (const { path, [side]: state } of files.toSorted((a, b) => a.path.length - b.path.length)) {
      await writeState(path, state).catch((error: unknown) => (failure ??= error));
      // With no stamp it is compared by content, in case the program has written it again already.
      if (this.#writersOf(path).length > 0) this.#remember(path, state && { ...state, stamp: '' });
    }
    if (failure !== undefined) throw failure as Error;
  }

  #remember(path: string, state: FileState | undefined): void {
    if (state) this.#known.set(path, state);
    else this.#known.delete(path);
    const target = state?.link === undefined ? path : realPathOf(path);
    if (target === path || this.#known.has(target) || this.#writersOf(target).length === 0) return;
    this.#index.linkTargets.add(target);
    this.#remember(target, readState(target));
  }

  #writersOf(path: string): Writer[] {
    return [...this.#writers].filter((writer) => canWrite(writer, path));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#busy.then(work);
    this.#busy = done.catch(() => undefined);
    return done;
  }
}

function canWrite({ folders }: Writer, path: string): boolean {
  return folders.some((folder) => isWithin(folder, path));
}

function isHarmless({ path, before, after }: FileChange, all: FileChange[]): boolean {
  if (isSameState(before, after)) return true;
  const wentWithItsFolder = (change: FileChange) => !change.after && !existsSync(projectOf(change.path));
  if (wentWithItsFolder({ path, before, after })) return true;
  const nameOf = (other: string) => other.slice(projectOf(other).length);
  const cameWithItsFolder =
    !before &&
    all.some(
      (other) =>
        wentWithItsFolder(other) && nameOf(other.path) === nameOf(path) && isSameState(other.before, after),
    );
  const arePlainFiles = [before, after].every((state) => !state || state.bytes);
  return (
    cameWithItsFolder ||
    (arePlainFiles && isHarmlessEdit(path, before?.bytes?.toString(), after?.bytes?.toString()))
  );
}
