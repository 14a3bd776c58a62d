import { setTimeout } from 'node:timers/promises';

const WARM_UP_CALLS = 1500;
const ROUNDS = 10;

export function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];
}

export async function callMany(call, calls, atOnce) {
  let left = calls;
  const lane = async () => {
    while (left-- > 0) await call();
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The contenders take turns, round after round, so that a busy moment hits them all. Gives the median of each one's samples. */
export async function sideBySide(contenders, sample, rounds = ROUNDS) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++)
    for (const [name, contender] of Object.entries(contenders))
      samples[name].push(...(await sample(contender)));
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

/** Median milliseconds of calls made one after another. */
export async function latencies(callers, callsEachRound = 100, pauseMs = 0, rounds = ROUNDS) {
  for (const call of Object.values(callers))
    await callMany(call, Math.min(WARM_UP_CALLS, 15 * callsEachRound), 4);
  return sideBySide(
    callers,
    async (call) => {
      const times = [];
      while (times.length < callsEachRound) {
        if (pauseMs > 0) await setTimeout(pauseMs);
        times.push(await timed(call));
      }
      return times;
    },
    rounds,
  );
}

/** Calls a second, with 16 at once. */
export function throughputs(callers) {
  return sideBySide(callers, async (call) => [(500 * 1000) / (await timed(() => callMany(call, 500, 16)))]);
}
