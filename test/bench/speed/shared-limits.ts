import { setTimeout } from 'node:timers/promises';
import { startStoreServer } from '../../support/store-server.ts';
import { newHome, startGatehouse } from './gatehouse.ts';
import { latencies } from './measure.ts';
import { callerOf } from './programs.ts';

const HELLO = { message: 'hello' };
const PER_MINUTE = 1200;
const PHASE_MS = 10_000;

async function join(stack, store) {
  const host = await startGatehouse(stack, {});
  await host.control.settings.set.mutate({ section: 'limits', value: { sharedStore: store.url } });
  return host;
}

/** Median milliseconds of a call with no store, with one, and with one that hangs. */
export async function sharedLimitTimes(stack) {
  const store = stack.use(await startStoreServer(newHome(stack)));
  const hosts = { alone: await startGatehouse(stack, {}), shared: await join(stack, store) };
  const callers = {
    alone: await callerOf(stack, hosts.alone, 'echo', HELLO),
    shared: await callerOf(stack, hosts.shared, 'echo', HELLO),
  };
  // The buckets of a new store, and of a host that has lost it, start empty.
  await setTimeout(3000);
  const up = await latencies(callers);
  store.hang();
  await setTimeout(3000);
  return { up, hung: await latencies(callers, 50) };
}

/** Three hosts call as fast as they can. For each phase, the calls that ran and those that one bucket earns meanwhile. */
export async function admittedThroughFaults(stack) {
  const store = stack.use(await startStoreServer(newHome(stack)));
  const callers = [];
  while (callers.length < 3) {
    const host = await join(stack, store);
    const profile = { tools: ['*'], ratePerMinute: PER_MINUTE };
    const { token } = await host.control.agents.add.mutate({ name: 'worker', profile });
    callers.push(await callerOf(stack, { url: host.url, token }, 'echo', HELLO));
  }
  let admitted = 0;
  const done = new AbortController();
  const load = [...callers, ...callers].map(async (call) => {
    while (!done.signal.aborted) {
      await call().then(
        () => admitted++,
        (error) => error.message.includes('is limited to') || Promise.reject(error),
      );
    }
  });
  // Uses up what the bucket held.
  await setTimeout(PHASE_MS);
  const phases = {};
  const faults = {
    up() {},
    killed: store.kill,
    'restarted empty': store.start,
    hung: store.hang,
    'back again': store.wake,
  };
  for (const [phase, begin] of Object.entries(faults)) {
    const [before, start] = [admitted, performance.now()];
    await begin();
    await setTimeout(PHASE_MS);
    phases[phase] = {
      admitted: admitted - before,
      earned: ((performance.now() - start) * PER_MINUTE) / 60_000,
    };
  }
  done.abort();
  await Promise.all(load);
  return phases;
}
