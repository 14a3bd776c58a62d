const MINUTE = 60_000;

/** Token buckets that hold a minute's worth. They run on the monotonic clock, so setting the time earns nothing. */
export class RateBuckets {
  /** A token is `MINUTE` units of credit, so that a millisecond adds a whole number of them. The longest idle is first. */
  readonly #buckets = new Map<string, { credit: number; at: number }>();

  get size(): number {
    return this.#buckets.size;
  }

  /** Takes a token and returns 0, or returns the seconds until there is one. */
  take(key: string, perMinute: number, now = performance.now()): number {
    this.#dropIdle(now);
    const full = perMinute * MINUTE;
    const last = this.#buckets.get(key) ?? { credit: full, at: now };
    const credit = Math.min(full, last.credit + (now - last.at) * perMinute);
    const allowed = credit >= MINUTE;
    this.#buckets.delete(key);
    this.#buckets.set(key, { credit: allowed ? credit - MINUTE : credit, at: now });
    return allowed ? 0 : Math.ceil((MINUTE - credit) / perMinute / 1000);
  }

  /** After a minute a bucket is full, which is the same as having none. */
  #dropIdle(now: number): void {
    for (const [key, { at }] of this.#buckets) {
      if (now - at < MINUTE) return;
      this.#buckets.delete(key);
    }
  }
}
