/** Passes by whichever clock gets there first: the wall clock counts a laptop's sleep, and the other cannot be set back. */
export class Deadline {
  /** By the wall clock. */
  readonly at: number;
  readonly #monotonicAt: number;

  constructor(inMs: number, now = Date.now()) {
    this.at = now + inMs;
    this.#monotonicAt = performance.now() + inMs;
  }

  get hasPassed(): boolean {
    return Date.now() >= this.at || performance.now() >= this.#monotonicAt;
  }
}
