/** Calls that may wait for a slot in one lane. */
export const MOST_QUEUED = 256;
/** How long a call may keep its slot after its caller has gone, if another call needs it. */
const ABANDONED_MS = 3000;

interface Lane {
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

/** Caps how many calls run at once in each lane. The rest wait in order. */
export class CallSlots {
  readonly #lanes = new Map<string, Lane>();

  isCrowded(key: string): boolean {
    return (this.#lanes.get(key)?.queue.size ?? 0) >= MOST_QUEUED;
  }

  /** Null if the lane is full. */
  tryTake(key: string, most: () => number, eviction?: Eviction): Disposable | null {
    const lane = this.#lanes.get(key) ?? {
      running: 0,
      queue: new Set(),
      abandoned: new Set(),
      stopping: new Set(),
      most,
    };
    lane.most = most;
    this.#lanes.set(key, lane);
    serveWaiting(lane);
    if (lane.running >= most()) return null;
    lane.running++;
    return this.#slotIn(key, lane, eviction);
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
    const lane = this.#lanes.get(key);
    if (slot || !lane) return slot;
    return (await waitInLine(lane, until)) ? this.#slotIn(key, lane, eviction) : null;
  }

  #slotIn(key: string, lane: Lane, eviction: Eviction | undefined): Disposable {
    const slot = new DisposableStack();
    slot.defer(() => this.#release(key, lane));
    if (eviction) slot.defer(watchCaller(lane, eviction));
    return slot;
  }

  #release(key: string, lane: Lane): void {
    lane.running--;
    serveWaiting(lane);
    if (lane.running === 0) this.#lanes.delete(key);
  }
}

function serveWaiting(lane: Lane): void {
  for (const serve of lane.queue) {
    if (lane.running >= lane.most()) return;
    lane.running++;
    serve();
  }
}

/** Returns the function that ends the watch. */
function watchCaller(lane: Lane, { gone, stop }: Eviction): () => void {
  let timer: NodeJS.Timeout | undefined;
  function abandon(): void {
    lane.abandoned.add(stop);
    makeRoom(lane);
  }
  const onGone = () => void (timer = setTimeout(abandon, ABANDONED_MS).unref());
  if (gone.aborted) onGone();
  else gone.addEventListener('abort', onGone);
  return () => {
    clearTimeout(timer);
    gone.removeEventListener('abort', onGone);
    lane.abandoned.delete(stop);
    lane.stopping.delete(stop);
  };
}

/** A lost connection is no cancellation, so only as many calls are stopped as wait for a slot. */
function makeRoom({ abandoned, stopping, queue }: Lane): void {
  for (const stop of abandoned) {
    if (stopping.size >= queue.size) return;
    abandoned.delete(stop);
    stopping.add(stop);
    stop();
  }
}

/** True once a slot has been handed on to it. */
function waitInLine(lane: Lane, until: AbortSignal): Promise<boolean> {
  const { queue } = lane;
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
    makeRoom(lane);
  });
}
