import { setImmediate } from 'node:timers/promises';

const TURN_MS = 2;

/** Awaited between the steps of long work, it lets calls run every few milliseconds. */
export function pacer(): () => Promise<void> {
  let restedAt = performance.now();
  return async () => {
    if (performance.now() - restedAt < TURN_MS) return;
    await setImmediate();
    restedAt = performance.now();
  };
}
