/** The shortest time between reads that nobody waits for, however many notices a server sends. */
const PAUSE_MS = 200;

/** Decides when one session's definitions are read: one read at a time, and one that began after the last notice. */
export class Rereader {
  readonly #read: () => Promise<void>;
  readonly #recheckMs: number;
  #notices = 0;
  #noticesRead = 0;
  #reading: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(read: () => Promise<void>, recheckMs: number) {
    this.#read = read;
    this.#recheckMs = recheckMs;
  }

  get isStale(): boolean {
    return this.#noticesRead < this.#notices;
  }

  notice(): void {
    const wasStale = this.isStale;
    this.#notices++;
    if (!wasStale && !this.#reading) this.#schedule();
  }

  /** Later notices are not waited for, or a server that never stops sending them would never be called. */
  async catchUp(): Promise<void> {
    const wanted = this.#notices;
    while (this.#noticesRead < wanted) await this.#readOnce();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #readOnce(): Promise<void> {
    if (this.#reading) return this.#reading;
    clearTimeout(this.#timer);
    const notices = this.#notices;
    return (this.#reading = this.#read()
      .then(() => void (this.#noticesRead = notices))
      .finally(() => {
        this.#reading = undefined;
        this.#schedule();
      }));
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    const read = () => void this.#readOnce().catch(() => undefined);
    this.#timer = setTimeout(read, this.isStale ? PAUSE_MS : this.#recheckMs).unref();
  }
}
