import type { WorkerProcess } from './worker-process.ts';

const SIZING = {
  most: 8,
  /** Starting is slower than most calls, so a burst is better served by the workers that are there. */
  startingAtOnce: 2,
  /** A call that lasts this long gets a spare started behind it. A new worker's first call can take half of it. */
  spareAfterMs: 250,
  retireAfterMs: 20_000,
};

export class PoolBusy extends Error {}

type Waiter = PromiseWithResolvers<WorkerProcess>;

export class WorkerPool {
  readonly #spawn: () => WorkerProcess;
  readonly #sizing: typeof SIZING;
  readonly #all = new Set<WorkerProcess>();
  /** With the timer that retires each, the longest idle first. */
  readonly #idle = new Map<WorkerProcess, NodeJS.Timeout>();
  readonly #queue = new Set<Waiter>();
  #starting = 0;
  #closed = false;

  constructor(spawn: () => WorkerProcess, sizing: Partial<typeof SIZING> = {}) {
    this.#spawn = spawn;
    this.#sizing = { ...SIZING, ...sizing };
  }

  /** Lends a worker, queueing for at most `waitMs`. */
  async use<T>(signal: AbortSignal, waitMs: number, work: (worker: WorkerProcess) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.#closed) throw new Error('The sandbox is closed.');
    const worker = this.#takeIdle() ?? (await this.#wait(signal, waitMs));
    const spare = setTimeout(() => this.warm(), this.#sizing.spareAfterMs);
    try {
      return await work(worker);
    } finally {
      clearTimeout(spare);
      void this.#takeBack(worker);
    }
  }

  warm(): void {
    if (this.#idle.size + this.#starting === 0 && this.#hasRoom()) void this.#start();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#rejectQueued(new Error('The sandbox is closed.'));
    for (const worker of this.#all) worker.kill('Gatehouse is closing');
    await Promise.all([...this.#all].map((worker) => worker.exited));
  }

  /** No call runs beside another tool's packages, or fails with them. */
  async #takeBack(worker: WorkerProcess): Promise<void> {
    if (worker.preloading) {
      // Calls in quick succession are served by two workers in turn. For so short a wait, no third is started.
      const asStarting = this.#all.size > 1 ? 1 : 0;
      this.#starting += asStarting;
      await worker.preloading;
      this.#starting -= asStarting;
    }
    if (worker.alive) this.#release(worker);
    else this.warm();
    this.#grow();
  }

  #hasRoom(): boolean {
    return !this.#closed && this.#all.size < this.#sizing.most;
  }

  #takeIdle(): WorkerProcess | undefined {
    const worker = [...this.#idle.keys()].findLast(({ alive }) => alive);
    if (worker) this.#leaveIdle(worker);
    return worker;
  }

  #leaveIdle(worker: WorkerProcess): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }

  async #wait(signal: AbortSignal, waitMs: number): Promise<WorkerProcess> {
    const waiter: Waiter = Promise.withResolvers();
    const leave = (error: Error) => {
      this.#queue.delete(waiter);
      waiter.reject(error);
    };
    const cancel = () => leave(new Error('cancelled'));
    const message = `No sandbox worker came free in ${waitMs / 1000} s. Try again when other calls have ended.`;
    const timer = setTimeout(() => leave(new PoolBusy(message)), waitMs);
    signal.addEventListener('abort', cancel);
    this.#queue.add(waiter);
    this.#grow();
    try {
      return await waiter.promise;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
    }
  }

  #grow(): void {
    const wanted = Math.min(this.#queue.size, this.#sizing.startingAtOnce);
    for (let count = this.#starting; count < wanted && this.#hasRoom(); count++) void this.#start();
  }

  async #start(): Promise<void> {
    this.#starting++;
    try {
      const worker = this.#spawn();
      this.#all.add(worker);
      void worker.exited.then(() => this.#forget(worker));
      await worker.ready;
      this.#release(worker);
    } catch (cause) {
      // Queued calls are told why, rather than wait for a start that would fail again.
      this.#rejectQueued(cause);
    }
    this.#starting--;
    this.#grow();
  }

  #rejectQueued(error: unknown): void {
    for (const waiter of this.#queue) waiter.reject(error);
    this.#queue.clear();
  }

  #forget(worker: WorkerProcess): void {
    this.#all.delete(worker);
    this.#leaveIdle(worker);
    this.#grow();
  }

  #release(worker: WorkerProcess): void {
    const [waiter] = this.#queue;
    if (waiter) {
      this.#queue.delete(waiter);
      waiter.resolve(worker);
      return;
    }
    const retire = () => {
      if (this.#idle.size === 1) return;
      this.#leaveIdle(worker);
      worker.kill();
    };
    this.#idle.set(worker, setTimeout(retire, this.#sizing.retireAfterMs).unref());
  }
}
