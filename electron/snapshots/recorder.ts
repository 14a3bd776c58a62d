import { isWithin } from '../base/paths.ts';
import { isSame } from './entry.ts';
import { covers, FolderLocks, overlap } from './folder-locks.ts';
import { simplifyGit } from './git/simplify.ts';
import { markLosses } from './losses.ts';
import { Scan } from './scan/scan.ts';
import { Watchers } from './scan/watchers.ts';
import type { Call } from './store/history.ts';
import type { Store } from './store/store.ts';

/** A call to which changes in its folders are put down. */
export interface Claim {
  call: Call;
  /** `ended`: its changes are not recorded yet. `recorded`: whatever still changes is late. */
  state: 'running' | 'ended' | 'recorded';
  /** What changed after this time is late. */
  endedAt?: number;
  /** Its late changes go on until the next call in its folders. */
  isOpenEnded?: boolean;
  /** For an undo, which is not responsible for any other path. */
  only?: ReadonlySet<string>;
}

interface CaptureOptions {
  /** Takes what it can, ahead of the other claims. */
  first?: Claim;
  isStrict?: boolean;
  isThorough?: boolean;
  signal?: AbortSignal;
  /** After a scan that found something, resolves when it is time for another, or with false. */
  again?: () => Promise<boolean>;
}

interface RecorderParts {
  store: Store;
  excluded: ReadonlySet<string>;
  mostBytes: () => number;
  onRecorded: () => void;
}

const PRECEDENCE = ['ended', 'running', 'recorded'];

/** Finds what has changed in folders, and puts each change down to the call that made it. */
export class Recorder {
  readonly claims = new Set<Claim>();
  readonly watchers = new Watchers();
  readonly #locks = new FolderLocks();
  readonly #parts: RecorderParts;

  constructor(parts: RecorderParts) {
    this.#parts = parts;
  }

  /** Hold this around `capture`, and for as long as the mirror must stay as it is. */
  lock(folders: string[] | 'everything', signal?: AbortSignal): Promise<Disposable> {
    return this.#locks.take(folders === 'everything' ? folders : this.#scopeOf(folders), { signal });
  }

  async capture(folders: string[], options: CaptureOptions = {}): Promise<void> {
    const { store, excluded, mostBytes } = this.#parts;
    const { first, isStrict = false, isThorough = false, signal, again = async () => false } = options;
    const scope = this.#scopeOf(folders);
    const rank = (claim: Claim) => (claim === first ? -1 : PRECEDENCE.indexOf(claim.state));
    const claims = [...this.claims]
      .filter(({ call }) => overlap(call.folders, scope))
      .toSorted((a, b) => rank(a) - rank(b) || b.call.at - a.call.at);
    const ended = claims.filter(({ state }) => state === 'ended');
    const scan = (roots: string[], strictly: boolean) =>
      new Scan({
        store,
        watchers: this.watchers,
        roots: this.#withNestedRoots(roots),
        excluded,
        mostBytes: mostBytes(),
        isStrict: strictly,
        isThorough,
        signal,
        onDifference(difference, changedAt = 0) {
          const { path } = difference;
          const claim = claims.find(({ call, only }) => only?.has(path) ?? covers(call.folders, path));
          if (!claim) return;
          const isLate = claim.state === 'recorded' || changedAt > (claim.endedAt ?? Infinity);
          store.history.addPending(claim.call.id, difference, isLate);
        },
      }).run();

    try {
      if (ended.length > 0) await scan(scope, false);
      if (ended.length === 0 || isStrict) while ((await scan(folders, isStrict)) > 0 && (await again()));
    } finally {
      for (const claim of claims) await this.settle(claim.call);
    }
    for (const claim of ended.filter(({ call }) => call.folders.every((folder) => covers(scope, folder)))) {
      store.history.close(claim.call.id);
      this.drop(claim);
    }
  }

  drop(claim: Claim): void {
    this.claims.delete(claim);
    this.#parts.store.history.dropIfEmpty(claim.call.id);
  }

  /** A call that could not be recorded when it ended comes first, with all its folders. */
  #scopeOf(folders: string[]): string[] {
    const ended = [...this.claims].filter(
      ({ state, call }) => state === 'ended' && overlap(call.folders, folders),
    );
    return [...folders, ...ended.flatMap(({ call }) => call.folders)];
  }

  /** The rows of a nested root would otherwise outlive a folder above it that the mirror never knew. */
  #withNestedRoots(folders: string[]): string[] {
    const nested = this.#parts.store.mirror
      .roots()
      .filter(({ path }) => folders.some((folder) => isWithin(folder, path)));
    return [...new Set([...folders, ...nested.map(({ path }) => path)])].toSorted();
  }

  /** Makes a step of what has been put down to a call. */
  async settle({ id, conversation }: Call): Promise<void> {
    const { store, onRecorded } = this.#parts;
    const pending = store.history.pendingRows(id);
    if (pending.length === 0) return;
    const rows = await simplifyGit(
      store,
      pending.filter(({ before, after }) => !isSame(before, after)),
    );
    store.transaction(() => store.history.settle(id, markLosses(store.history, conversation, rows)));
    onRecorded();
  }
}
