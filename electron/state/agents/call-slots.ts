/** Calls that may wait for a slot in one pool. */
export const MOST_QUEUED = 256;
/** How long a call may keep its slot after its caller has gone, if another call needs it. */
const ABANDONED_MS = 3000;

interface Pool {
  running: number;
  queue: Set<() => void>;
  /** Each stops a running call whose caller has gone. */
  abandoned: Set<() => void>;
  /** Those that were stopped, and have not yet given their slot back. */
  stopping: Set<() => void>;
  /** Asked anew for each call that is let in, since a profile can change while calls wait. */
  most: () => number;
}

/** How a running call is stopped to make room, once its caller has gone. */
export interface Eviction {
  gone: AbortSignal;
  stop: () => void;
}

/** Caps how many calls run at once in each pool. The rest wait in order. */
export class CallSlots {
  readonly #pools = new Map<string, Pool>();

  isCrowded(key: string): boolean {
    return (this.#pools.get(key)?.queue.size ?? 0) >= MOST_QUEUED;
  }

  /** Null if the pool is full. */
  tryTake(key: string, most: () => number, eviction?: Eviction): Disposable | null {
    const pool = this.#pools.get(key) ?? {
      running: 0,
      queue: new Set(),
      abandoned: new Set(),
      stopping: new Set(),
      most,
    };
    pool.most = most;
    this.#pools.set(key, pool);
    serveWaiting(pool);
    if (pool.running >= most()) return null;
    pool.running++;
    return this.#slotIn(key, pool, eviction);
  }

  /** Resolves with the slot, or with null if `until` aborts first. */
  async take(
    key: string,
    most: () => number,
    until: AbortSignal,
    eviction?: Eviction,
  ): Promise<Disposable | null> {
    if (until.aborted) return null;
    const slot = this.tryTake(key, most, eviction);
    const pool = this.#pools.get(key);
    if (slot || !pool) return slot;
    return (await waitInLine(pool, until)) ? this.#slotIn(key, pool, eviction) : null;
  }

  #slotIn(key: string, pool: Pool, eviction: Eviction | undefined): Disposable {
    const slot = new DisposableStack();
    slot.defer(() => this.#release(key, pool));
    if (eviction) slot.defer(watchCaller(pool, eviction));
    return slot;
  }

  #release(key: string, pool: Pool): void {
    pool.running--;
    serveWaiting(pool);
    if (pool.running === 0) this.#pools.delete(key);
  }
}

function serveWaiting(pool: Pool): void {
  for (const serve of pool.queue) {
    if (pool.running >= pool.most()) return;
    pool.running++;
    serve();
  }
}

/** Returns the function that ends the watch. */
function watchCaller(pool: Pool, { gone, stop }: Eviction): () => void {
  let timer: NodeJS.Timeout | undefined;
  function abandon(): void {
    pool.abandoned.add(stop);
    makeRoom(pool);
  }
  const onGone = () => void (timer = setTimeout(abandon, ABANDONED_MS).unref());
  if (gone.aborted) onGone();
  else gone.addEventListener('abort', onGone);
  return () => {
    clearTimeout(timer);
    gone.removeEventListener('abort', onGone);
    pool.abandoned.delete(stop);
    pool.stopping.delete(stop);
  };
}

/** A lost connection is no cancellation, so only as many calls are stopped as wait for a slot. */
function makeRoom({ abandoned, stopping, queue }: Pool): void {
  for (const stop of abandoned) {
    if (stopping.size >= queue.size) return;
    abandoned.delete(stop);
    stopping.add(stop);
    stop();
  }
}

/** True once a slot has been handed on to it. */
function waitInLine(pool: Pool, until: AbortSignal): Promise<boolean> {
  const { queue } = pool;
  return new Promise((resolve) => {
    const leave = (served: boolean) => {
      queue.delete(serve);
      until.removeEventListener('abort', giveUp);
      resolve(served);
    };
    const serve = () => leave(true);
    const giveUp = () => leave(false);
    queue.add(serve);
    until.addEventListener('abort', giveUp);
    makeRoom(pool);
  });
}
