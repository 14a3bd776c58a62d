const QUIET_TICKS_TO_PING = 2;
const QUIET_TICKS_TO_REPORT = 4;

/** Tells a frozen server from a slow call: a server that owes an answer and stays quiet is pinged. */
export class Liveness {
  isUnresponsive = false;
  readonly #ping: () => void;
  readonly #onChange: () => void;
  readonly #tickMs: number;
  #pending = 0;
  /** Also after the caller has given up. */
  #owesAnswer = false;
  #quietTicks = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(ping: () => void, onChange: () => void, tickMs: number) {
    this.#ping = ping;
    this.#onChange = onChange;
    this.#tickMs = tickMs;
  }

  async watch<T>(request: Promise<T>): Promise<T> {
    this.#pending++;
    this.#owesAnswer = true;
    this.#timer ??= setInterval(() => this.#tick(), this.#tickMs).unref();
    try {
      return await request;
    } finally {
      this.#pending--;
    }
  }

  heard(): void {
    this.#owesAnswer = false;
    this.#quietTicks = 0;
    if (!this.isUnresponsive) return;
    this.isUnresponsive = false;
    this.#onChange();
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #tick(): void {
    if (this.#pending === 0 && !this.#owesAnswer) return this.stop();
    this.#quietTicks++;
    if (this.#quietTicks === QUIET_TICKS_TO_PING) this.#ping();
    if (this.#quietTicks !== QUIET_TICKS_TO_REPORT) return;
    this.isUnresponsive = true;
    this.#onChange();
  }
}
