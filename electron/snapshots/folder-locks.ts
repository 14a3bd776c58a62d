import { isWithin } from '../base/paths.ts';

/** Most writing calls end sooner, and so are recorded one by one. */
const SHARE_AFTER_MS = 250;

type Scope = string[] | 'everything';

interface Holder {
  scope: Scope;
  owner: string | undefined;
  isShared: boolean;
  /** Set for one that shares with every owner. It is called when work with no owner needs the folders. */
  giveWay?: () => void;
}

/** Keeps work in the same or nested folders apart. */
export class FolderLocks {
  readonly #holders = new Set<Holder>();
  readonly #waiting = new Map<() => void, Holder>();

  /** Those with the same `owner` wait for each other only briefly. */
  async take(scope: Scope, { owner, signal }: { owner?: string; signal?: AbortSignal } = {}) {
    signal?.throwIfAborted();
    const holder: Holder = { scope, owner, isShared: false };
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const tryToTake = () => {
      if (!this.#isFreeFor(holder)) return;
      this.#waiting.delete(tryToTake);
      this.#holders.add(holder);
      resolve();
    };
    const giveUp = () => this.#waiting.delete(tryToTake) && reject(signal?.reason);
    signal?.addEventListener('abort', giveUp);
    this.#waiting.set(tryToTake, holder);
    tryToTake();
    await promise.finally(() => signal?.removeEventListener('abort', giveUp));

    const timer = setTimeout(() => {
      holder.isShared = true;
      this.#wake();
    }, SHARE_AFTER_MS);
    return {
      share: (giveWay: () => void) => {
        holder.giveWay = giveWay;
        this.#wake();
      },
      [Symbol.dispose]: () => {
        clearTimeout(timer);
        this.#holders.delete(holder);
        this.#wake();
      },
    };
  }

  #isFreeFor({ scope, owner }: Holder): boolean {
    const others = [...this.#holders].filter((other) => overlap(scope, other.scope));
    if (owner === undefined) for (const other of others) if (other.isShared) other.giveWay?.();
    const areOwn = owner !== undefined && others.every((other) => other.owner === owner || other.giveWay);
    // Otherwise a busy agent could keep an undo waiting for ever.
    const isUndoWaiting = this.#waiting
      .values()
      .some((other) => other.owner === undefined && overlap(scope, other.scope));
    return others.length === 0 || (areOwn && !isUndoWaiting && others.some(({ isShared }) => isShared));
  }

  #wake(): void {
    for (const tryToTake of this.#waiting.keys()) tryToTake();
  }
}

export function overlap(one: Scope, other: Scope): boolean {
  if (one === 'everything' || other === 'everything') return true;
  return one.some((path) => covers(other, path)) || other.some((path) => covers(one, path));
}

export function covers(folders: string[], path: string): boolean {
  return folders.some((folder) => isWithin(folder, path));
}
