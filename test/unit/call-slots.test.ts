import { expect, test } from 'vitest';
import { CallSlots } from '../../electron/state/agents/call-slots.ts';
import { RateBuckets } from '../../electron/state/agents/rate-buckets.ts';

const one = () => 1;
const never = new AbortController().signal;

test('a freed slot goes to the call that has waited longest, and skips one that gave up', async () => {
  const slots = new CallSlots();
  const first = await slots.take('a', one, never);
  const leaving = new AbortController();
  const served = [];
  const waiting = [leaving.signal, never, never].map(async (signal, index) => {
    using slot = await slots.take('a', one, signal);
    if (slot) served.push(index);
  });
  expect(await slots.take('b', one, never)).not.toBeNull();
  expect(served).toEqual([]);

  leaving.abort();
  first[Symbol.dispose]();
  await Promise.all(waiting);
  expect(served).toEqual([1, 2]);
});

test('a bucket that has been idle for a minute is dropped, and a busy one is kept', () => {
  const buckets = new RateBuckets();
  buckets.take('busy', 1, 0);
  for (let count = 0; count < 100; count++) buckets.take(`idle ${count}`, 60, 0);
  expect(buckets.take('busy', 1, 59_000)).toBe(1);
  expect(buckets.take('busy', 1, 60_000)).toBe(0);
  expect(buckets.size).toBe(1);
});
