import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { askStore } from '../../../electron/state/team/store-script.ts';
import { ECHO } from '../../support/host.ts';
import { startIssuer } from '../../support/issuer.ts';
import { AWAY, startStore, startTeam, untilTeam } from '../../support/team.ts';

test("hosts share an agent's rate and its tools' rates by name, in one round trip a call", async () => {
  const store = await startStore();
  const toolRates = [{ tools: '*echo', perMinute: 2 }];
  const [a, b] = await startTeam(store, 2, { ratePerMinute: 4, toolRates });
  await b.publish({ ...ECHO, name: 'other' });
  expect(await store.send('KEYS', 'gatehouse:bucket:*'), 'a test run is not shared').toEqual([]);

  expect([await a.outcome(), await b.outcome()]).toEqual(['ok', 'ok']);
  const overTool = await a.call();
  expect(overTool.result.content[0].text).toContain('2 calls of *echo a minute');
  expect(overTool.result._meta['gatehouse/retryAfter']).toBeGreaterThan(0);
  expect(await b.outcome('other')).toBe('ok');
  expect((await b.call('other')).result.content[0].text).toContain('4 calls a minute');
  expect(await b.outcome('echo', await b.addAgent('second', { ratePerMinute: 4 }))).toBe('ok');
  expect(await b.rows({ text: 'went over its 4 calls' })).toHaveLength(1);

  const token = await a.addAgent('busy', {
    toolRates: ['*', '*echo'].map((tools) => ({ tools, perMinute: 99 })),
  });
  await store.send('CONFIG', 'SET', 'slowlog-log-slower-than', '0', 'slowlog-max-len', '9999');
  expect(await a.outcome('echo', token)).toBe('ok');
  const sent = (await store.send('SLOWLOG', 'GET', '9999')).map((entry) => entry[3]);
  const trips = sent.filter((words) => words[0] === 'EVAL' && words.join().includes('busy'));
  expect(trips.map((words) => words.filter((word) => word.includes('busy')).length)).toEqual([3]);
});

test('each OAuth subject has one bucket across hosts', async () => {
  const [store, issuer] = await Promise.all([startStore(), startIssuer()]);
  const [a, b] = await startTeam(store, 2, { ratePerMinute: 1 });
  for (const host of [a, b]) {
    await host.control.issuer.set.mutate({ issuer: issuer.url });
    await host.addAgent('people', { ratePerMinute: 1, subjects: ['ann', 'bob'] });
  }
  const as = async (subject, host) => host.outcome('echo', await issuer.tokenFor(subject, host.mcpUrl));
  expect([await as('ann', a), await as('ann', b), await as('bob', b)]).toEqual(['ok', 'rate-limited', 'ok']);
});

test("three hosts at full load admit no more than one bucket's worth, through a kill, a restart and a hang", async () => {
  const perMinute = 600;
  const store = await startStore();
  const hosts = await startTeam(store, 3, { ratePerMinute: perMinute });
  // The bucket starts empty, so that no unused burst can hide what is admitted in excess.
  const started = performance.now();
  await store.send('DEL', 'gatehouse:team');
  const admitted = [];
  const done = new AbortController();
  const load = hosts.flatMap((host) =>
    [1, 2].map(async () => {
      for (; !done.signal.aborted; await setTimeout(5))
        if ((await host.outcome()) === 'ok') admitted.push({ host, at: performance.now() });
    }),
  );
  async function serveWhile(state, isServed) {
    await untilTeam(hosts, state);
    const from = admitted.length;
    await expect.poll(() => isServed(admitted.slice(from))).toBe(true);
  }
  const onEachHost = (calls) => hosts.every((each) => calls.filter(({ host }) => host === each).length >= 2);
  const some = (calls) => calls.length >= 5;

  try {
    await serveWhile({ problem: null }, some);
    await store.kill();
    await serveWhile({ ...AWAY, shares: 4 }, onEachHost);
    await store.start();
    await serveWhile({ problem: null, hosts: 3 }, some);
    store.hang();
    await serveWhile({ ...AWAY, shares: 4 }, onEachHost);
    await setTimeout(1500);
    store.wake();
    await serveWhile({ problem: null }, (calls) => calls.length >= 10);
  } finally {
    done.abort();
    await Promise.all(load);
  }
  const early = admitted.filter(({ at }, index) => index + 1 > ((at - started) * perMinute) / 60_000);
  expect(early).toEqual([]);
});

test('a store that hung does not hand out what the hosts used meanwhile', async () => {
  const store = await startStore();
  const [host] = await startTeam(store, 1, { ratePerMinute: 5 });
  expect(await host.outcome()).toBe('ok');
  store.hang();
  const { result } = await host.call();
  expect(result.content[0].text).toContain('a share of its 5 calls a minute while the shared store is away');
  await untilTeam([host], { problem: expect.stringContaining('no answer') });
  store.wake();
  await untilTeam([host], { problem: null });
  expect(await host.outcome()).toBe('rate-limited');
  expect(await host.outcome('echo', await host.addAgent('idle', { ratePerMinute: 5 }))).toBe('ok');
});

test('a store that comes back from an old snapshot gives no fresh burst', async () => {
  const store = await startStore();
  const [host] = await startTeam(store, 1, { ratePerMinute: 2 });
  await store.send('SAVE');
  expect([await host.outcome(), await host.outcome(), await host.outcome()]).toEqual([
    'ok',
    'ok',
    'rate-limited',
  ]);
  await store.kill();
  await untilTeam([host], AWAY);
  await store.start();
  await untilTeam([host], { problem: null });
  expect(await host.outcome()).toBe('rate-limited');
});

test('a host that starts while the store is away keeps to its share, and starts with none of it', async () => {
  const store = await startStore();
  const [first, second] = await startTeam(store, 2, { ratePerMinute: 6 });
  await second.close();
  await store.kill();
  let host = await first.restart();
  expect((await host.call()).result._meta).toMatchObject({ 'gatehouse/outcome': 'rate-limited' });
  await untilTeam([host], { ...AWAY, shares: 3 });

  // The store has forgotten the second host, which may still be using its share.
  await store.start();
  host = await host.restart();
  await host.call();
  await untilTeam([host], { problem: null, hosts: 2 });
});

test("a step back of the store's clock neither fills nor freezes a bucket", async () => {
  const store = await startStore();
  const pause = { version: 0, paused: false, by: '' };
  const request = { hostId: 'a', seenAt: 0, pause, take: [{ key: 'k', perMinute: 60 }] };
  const ask = () => askStore({ send: (command) => store.send(...command) }, request);
  await ask();
  await store.age();
  expect((await ask()).shortfall).toBeNull();
  await store.send('HINCRBY', 'gatehouse:team', 'heard', '3600000');
  await store.send('HINCRBY', 'gatehouse:bucket:k', 'at', '3600000');
  expect((await ask()).shortfall).toEqual({ index: 0, retryAfter: 2 });
});
