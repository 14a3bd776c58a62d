import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 2;

/** Awaited between the steps of long work, it lets calls run every few milliseconds. */
export function createYielder(): () => Promise<void> {
  let yieldedAt = performance.now();
  return async () => {
    if (performance.now() - yieldedAt < SLICE_MS) return;
    await setImmediate();
    yieldedAt = performance.now();
  };
}
