import { existsSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { MB } from '#shared/limits.ts';
import { isWithin } from '../../base/paths.ts';
import { entryAt, linksOnTheWay, realPathOf } from '../../base/real-path.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import { isSameState, readStates, writeState, type FileState } from './file-state.ts';
import type { FolderIndex } from './folder-index.ts';
import { filesBelow } from './list-files.ts';
import { isHarmlessEdit, isProtected, projectOf } from './protected-list.ts';
import type { TrustedCommits } from './trusted-commits.ts';

/** For the copies of all protected files, and for those of one set of changes. */
const [MOST_KEPT_BYTES, MOST_CHANGED_BYTES] = [128 * MB, 16 * MB];
/** A save or a checkout takes several steps, and is judged when they are done. */
const SAVE_MS = 25;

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
  /** Protected paths that it can write outside those. */
  places: string[];
  /** `later` leaves a change for the end of its call. `no` takes it for the user's own. */
  isToBlame(change: FileChange): 'yes' | 'no' | 'later';
  onPutBack(change: ProtectedChange): void;
}

/** Keeps a copy of each protected file that a program could write, and puts back what a program changes. */
export class ProtectedFiles {
  lastPutBackAt = -Infinity;
  readonly #index: FolderIndex;
  readonly #commits: TrustedCommits;
  readonly #writers = new Set<Writer>();
  readonly #known = new Map<string, FileState>();
  readonly #approved = new Set<string[]>();
  #checkedVersion = -1;
  /** Since when some program has been running. */
  #runningSince = 0;
  #busy: Promise<unknown> = Promise.resolve();

  constructor(index: FolderIndex, commits: TrustedCommits) {
    this.#index = index;
    this.#commits = commits;
  }

  /** Call it before the program starts. */
  async add(writer: Writer): Promise<Disposable> {
    await this.#inTurn(async () => {
      await this.#check();
      const watched = new Set(this.#paths());
      if (this.#writers.size === 0) this.#runningSince = Date.now();
      this.#writers.add(writer);
      this.#adopt(watched);
      this.#updateCommits(writer);
    });
    return {
      [Symbol.dispose]: () => {
        this.#writers.delete(writer);
        this.#updateCommits(writer);
        for (const path of this.#known.keys()) if (!this.#isWritable(path)) this.#remember(path, undefined);
      },
    };
  }

  /** Until it is disposed of, changes to these files stand. */
  approve(paths: string[]): AsyncDisposable {
    this.#approved.add(paths);
    return { [Symbol.asyncDispose]: () => this.settle().finally(() => this.#approved.delete(paths)) };
  }

  hasAnyFor(writer: Writer): boolean {
    return this.#known.keys().some((path) => canWrite(writer, path));
  }

  /** A write through a hard link or a mapping raises no event in the folder, so a `thorough` check looks at every file. */
  check({ thorough = false } = {}): Promise<void> {
    return this.#inTurn(async () => {
      this.#index.refresh();
      if (thorough || this.#checkedVersion !== this.#index.version) await this.#check();
    });
  }

  /** Checks once the events of all changes so far have come in, which takes one whole turn of the event loop. */
  async settle(options?: { thorough: boolean }): Promise<void> {
    await setImmediate();
    await setImmediate();
    await this.check(options);
  }

  async #check(): Promise<void> {
    let changes = this.#changes();
    const isLeftForLater = (change: FileChange) =>
      this.#writersOf(change.path).every((writer) => writer.isToBlame(change) === 'later');
    if (changes.some((change) => !isHarmless(change, changes) && !isLeftForLater(change))) {
      await setTimeout(SAVE_MS);
      changes = this.#changes();
    }

    const blamed = new Map<FileChange, Writer>();
    const accepted: FileChange[] = [];
    for (const change of changes) {
      const isApproved = this.#approved.values().some((paths) => paths.includes(change.path));
      // A folder that is gone in the middle of a call may be back, as another, at its end.
      if (!isApproved && !change.after && isLeftForLater(change)) continue;
      const writers = isApproved || isHarmless(change, changes) ? [] : this.#writersOf(change.path);
      const { yes: [writer] = [], later } = Object.groupBy(writers, (each) => each.isToBlame(change));
      if (writer) blamed.set(change, writer);
      else if (!later) accepted.push(change);
    }
    for (const change of await this.#commits.checkedOut([...blamed.keys()]))
      if (blamed.delete(change)) accepted.push(change);
    this.#accept(accepted.map(({ path, after }) => [path, after]));

    for (const [writer, files] of Map.groupBy(blamed.keys(), (change) => blamed.get(change))) {
      const failure = await this.#write(files, 'before').catch((error: unknown) => error);
      this.lastPutBackAt = performance.now();
      if (failure !== undefined) logFailure('put back a protected file', failure);
      writer?.onPutBack({ files, failure, apply: () => this.#inTurn(() => this.#apply(files)) });
    }
  }

  #changes(): FileChange[] {
    this.#index.refresh();
    this.#checkedVersion = this.#index.version;
    const paths = new Set([...this.#known.keys(), ...this.#paths()]);
    const states = readStates(
      paths,
      this.#known,
      Math.min(MOST_CHANGED_BYTES, this.#bytesLeft()),
      this.#runningSince,
    );
    return [...paths]
      .map((path) => ({ path, before: this.#known.get(path), after: states.get(path) }))
      .filter(({ before, after }) => before !== after);
  }

  /** The protected files that some program can write. */
  #paths(): string[] {
    const places = new Set([...this.#writers].flatMap((writer) => writer.places));
    return [
      ...this.#index.protectedFiles().filter((path) => this.#isWritable(path)),
      ...[...places].flatMap(filesAt),
    ];
  }

  async #apply(files: FileChange[]): Promise<void> {
    const now = readStates(
      files.map(({ path }) => path),
      new Map(),
      MOST_KEPT_BYTES,
    );
    const changed = files.find(({ path, before }) => !isSameState(now.get(path), before));
    if (changed) throw new UserError(`${changed.path} has changed since, so nothing was written.`);
    await this.#write(files, 'after');
  }

  /** One file that fails does not keep the others from being written. */
  async #write(files: FileChange[], side: 'before' | 'after'): Promise<void> {
    let failure: unknown;
    // A link in the place of a folder must go before the files in that folder come back.
    for (const { path, [side]: state } of files.toSorted((a, b) => a.path.length - b.path.length))
      await writeState(path, state).catch((error: unknown) => (failure ??= error));
    this.#accept(files.map(({ path, [side]: state }) => [path, state]));
    if (failure !== undefined) throw failure as Error;
  }

  /** Takes these states as rightful, and with them what is at the end of a new link among them. */
  #accept(states: [string, FileState | undefined][]): void {
    if (states.length === 0) return;
    const watched = new Set([...this.#paths(), ...states.map(([path]) => path)]);
    const hasNewLink = states.map(([path, state]) => this.#remember(path, state)).includes(true);
    if (hasNewLink) this.#adopt(watched);
  }

  /** Takes the protected files that were not `watched` until now as they are. */
  #adopt(watched: Set<string>): void {
    this.#index.refresh();
    const added = this.#paths().filter((path) => !watched.has(path) && !this.#known.has(path));
    this.#accept([...readStates(added, this.#known, this.#bytesLeft())]);
  }

  /** True if it changes where a link leads. */
  #remember(path: string, given: FileState | undefined): boolean {
    const state = this.#isWritable(path) ? given : undefined;
    if (state) {
      this.#known.set(path, state);
      this.#commits.noteContent(path, state);
    } else this.#known.delete(path);
    const targets = state?.link === undefined ? [] : targetsOf(path, state.link);
    const isIndexed = (target: string) =>
      [...this.#writers].some(({ folders }) => folders.some((folder) => isWithin(folder, target)));
    return this.#index.followLink(path, targets.filter(isIndexed));
  }

  #updateCommits(writer: Writer): void {
    if (writer.folders.length === 0) return;
    const repositories = this.#index.repositories().filter((path) => canWrite(writer, path));
    this.#commits.update(
      writer.folders,
      repositories,
      [...this.#writers].flatMap(({ folders }) => folders),
    );
  }

  #bytesLeft(): number {
    return this.#known.values().reduce((left, { bytes }) => left - (bytes?.length ?? 0), MOST_KEPT_BYTES);
  }

  #isWritable(path: string): boolean {
    return this.#writersOf(path).length > 0;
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

function canWrite({ folders, places }: Writer, path: string): boolean {
  return (
    folders.some((folder) => isWithin(folder, path)) ||
    places.some((place) => isWithin(place, path) || isWithin(path, place))
  );
}

/** The files in a place, or else the link that leads away from it. */
function filesAt(place: string): string[] {
  const [link] = linksOnTheWay(place);
  if (link !== undefined) return [link];
  const stats = entryAt(place);
  if (!stats) return [];
  return stats.isDirectory() ? filesBelow(place, Infinity).filter(isProtected).toArray() : [place];
}

function targetsOf(path: string, link: string): string[] {
  const named = isAbsolute(link) ? link : `${dirname(path)}/${link}`;
  return [...linksOnTheWay(named), realPathOf(named)];
}

function isHarmless({ path, before, after }: FileChange, all: FileChange[]): boolean {
  if (isSameState(before, after)) return true;
  const wentWithItsFolder = (change: FileChange) => !change.after && !existsSync(projectOf(change.path));
  if (wentWithItsFolder({ path, before, after })) return true;
  const nameOf = (other: string) => other.slice(projectOf(other).length);
  const cameWithItsFolder =
    !before &&
    // From another place, the same link leads to another file.
    !after?.link?.includes('..') &&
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
