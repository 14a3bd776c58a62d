import type { Bucket, Shortfall } from './store-script.ts';

const MINUTE = 60_000;

/** One host's share of each limit while the store is away. All start empty, since the team may just have spent them. */
export class FallbackBuckets {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();
  readonly #shares: number;
  readonly #since: number;

  constructor(shares: number, now = performance.now()) {
    this.#shares = shares;
    this.#since = now;
  }

  take(buckets: Bucket[], now = performance.now()): Shortfall | null {
    for (const [index, { key, perMinute }] of buckets.entries()) {
      const rate = perMinute / this.#shares;
      const last = this.#buckets.get(key) ?? { tokens: 0, at: this.#since };
      // A share of less than one call a minute must still add up to a call.
      const tokens = Math.min(Math.max(rate, 1), last.tokens + ((now - last.at) * rate) / MINUTE);
      this.#buckets.set(key, { tokens: tokens < 1 ? tokens : tokens - 1, at: now });
      if (tokens < 1) return { index, retryAfter: Math.ceil(((1 - tokens) * 60) / rate) };
    }
    return null;
  }

  /** The store went on filling these, and must not hand out the same minute again. */
  recentlyUsed(now = performance.now()): string[] {
    return [...this.#buckets].filter(([, { at }]) => now - at < MINUTE).map(([key]) => key);
  }
}
