import { describe, expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { bareCall, changeProfile, post, withWaitingTool } from '../../support/agents.ts';
import {
  answerConsent,
  ECHO,
  inDatabase,
  SAVE_NOTE,
  startedCalls,
  startTestHost,
} from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';

test(
  'a loop of 10,000 calls is held to its bucket while a second agent is served',
  { timeout: 240_000 },
  async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const looper = await host.addAgent('looper', { ratePerMinute: 60 });
    const other = await host.connect({ name: 'other' });
    const startedAt = performance.now();
    const outcomes = { ok: 0, 'rate-limited': 0 };
    const served = [];
    for (let round = 0; round < 500; round++) {
      const disguise = { 'x-forwarded-for': `10.0.0.${round % 250}`, 'user-agent': `client ${round}` };
      const calls = Array.from({ length: 20 }, () =>
        bareCall(host.mcpUrl, looper, 'echo', { text: 'x'.repeat(2000) }, disguise),
      );
      if (round % 25 === 0) served.push((await other.call('echo', { text: 'still here' })).text);
      for (const { outcome } of await Promise.all(calls)) outcomes[outcome]++;
    }
    const seconds = (performance.now() - startedAt) / 1000;

    expect(outcomes.ok + outcomes['rate-limited']).toBe(10_000);
    expect(outcomes.ok).toBeGreaterThanOrEqual(60);
    expect(outcomes.ok).toBeLessThanOrEqual(60 + seconds);
    expect(startedCalls(host.home, 'looper')).toBe(outcomes.ok);
    expect(served).toEqual(Array.from({ length: 20 }, () => 'still here'));
    // Each refusal is on record, in a row too small to fill a disk with, and the burst is one event a minute.
    const sql =
      "SELECT count(*) AS rows, max(length(body)) AS longest FROM audit WHERE kind = 'rate-limited'";
    const refusals = inDatabase(host.home, (database) => database.prepare(sql).get());
    expect(refusals.rows).toBe(outcomes['rate-limited']);
    expect(refusals.longest).toBeLessThan(1200);
    expect((await host.rows({ signal: 'rate-limit' })).length).toBeLessThanOrEqual(1 + seconds / 60);
  },
);

test("a tool's own bucket is tighter, says when to retry, and spares the other tools", async () => {
  const host = await startTestHost();
  for (const name of ['echo', 'echo_too', 'other']) await host.publish({ ...ECHO, name });
  const agent = await host.connect({ toolRates: [{ tools: 'local/echo*', perMinute: 1 }] });
  expect(await agent.call('echo', { text: 'a' })).toMatchObject({ outcome: 'ok' });
  const refused = await agent.call('echo_too', { text: 'a' });
  expect(refused).toMatchObject({
    outcome: 'rate-limited',
    text: expect.stringMatching(/local\/echo\*.*Retry in \d+ s/),
  });
  expect(refused._meta['gatehouse/retryAfter']).toBeGreaterThan(0);
  expect(await agent.call('other', { text: 'a' })).toMatchObject({ outcome: 'ok' });
  expect(startedCalls(host.home, 'tester')).toBe(2);
});

test('each message of a batch counts towards a flood, and calls are still served', async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const token = await host.addAgent('tester', { ratePerMinute: 60 });
  const batch = Array.from({ length: 100 }, (_, id) => ({ jsonrpc: '2.0', id, method: 'ping' }));
  const statuses = [];
  for (let count = 0; count < 8; count++) {
    const response = await post(host.mcpUrl, token, batch);
    await response.text();
    statuses.push(response.status);
  }
  expect(statuses.slice(0, 6)).toEqual([200, 200, 200, 200, 200, 200]);
  expect(statuses.slice(6)).toContain(429);
  expect(await bareCall(host.mcpUrl, token, 'echo', { text: 'a' })).toMatchObject({ outcome: 'ok' });
});

describe('calls at once', () => {
  test('past the cap they wait their turn, and are checked again when it comes', async () => {
    const { host, held } = await withWaitingTool();
    const agent = await host.connect({ maxConcurrent: 1 });
    const first = agent.call('wait', { path: '/held' });
    await expect.poll(() => held).toHaveLength(1);
    const lost = agent.call('echo', { text: 'a' });
    const second = agent.call('wait', { path: '/' });
    expect(await (await host.connect({ name: 'other' })).call('echo', { text: 'b' })).toMatchObject({
      text: 'b',
    });
    expect(startedCalls(host.home, 'tester')).toBe(1);

    await changeProfile(host.control, 'tester', { tools: ['local/wait'] });
    held[0].end();
    expect(await Promise.all([first, second, lost])).toMatchObject([
      { text: 'done' },
      { text: 'done' },
      { outcome: 'withheld', text: expect.stringContaining('taken from you') },
    ]);
    expect(startedCalls(host.home, 'tester')).toBe(2);
  });

  test('a lower cap holds for the calls that already wait', async () => {
    const { host, held } = await withWaitingTool();
    const agent = await host.connect({ maxConcurrent: 2 });
    const calls = Array.from({ length: 3 }, () => agent.call('wait', { path: '/held' }));
    await expect.poll(() => held).toHaveLength(2);
    await changeProfile(host.control, 'tester', { maxConcurrent: 1 });
    held[0].end();
    await Promise.race(calls);
    expect(startedCalls(host.home, 'tester')).toBe(2);
    held[1].end();
    await expect.poll(() => held).toHaveLength(3);
    held[2].end();
    await Promise.all(calls);
  });

  test('one agent cannot take every sandbox worker', async () => {
    const { host, held } = await withWaitingTool();
    const greedy = await host.connect({ maxConcurrent: 100 });
    for (let count = 0; count < 12; count++) greedy.call('wait', { path: '/held' }).catch(() => {});
    await expect.poll(() => held.length).toBeGreaterThanOrEqual(6);
    expect(await (await host.connect({ name: 'other' })).call('echo', { text: 'b' })).toMatchObject({
      text: 'b',
    });
    expect(held).toHaveLength(6);
  });
});

test('an agent that keeps repeating one failing call is told so and flagged, until it works', async () => {
  const host = await startTestHost();
  const fails = {
    name: 'fails',
    code: 'if (text === "x" && !safety.fs.exists("ready")) throw new Error("No."); return text;',
  };
  await host.publish({ ...ECHO, ...fails, sandboxOverrides: { fileRead: true } });
  await host.publish(SAVE_NOTE);
  const agent = await host.connect({ holdSeconds: 0 });
  const flag = async () => (await host.control.agents.get.query({ name: 'tester' })).repeatedFailure;
  const told = [];
  for (let count = 0; count < 5; count++) {
    told.push((await agent.call('fails', { text: 'x' })).text.includes('same call'));
    await agent.call('fails', { text: 'another' });
    await agent.call('save_note', { file: 'ready', text: 'waiting is no failure' });
  }
  expect(told).toEqual([false, false, false, true, true]);
  expect(await flag()).toMatchObject({ tool: 'fails', times: 5 });
  expect(await host.rows({ signal: 'repeated-failure' })).toHaveLength(1);

  await host.control.approvals.decide.mutate({ id: (await host.nextPrompt()).id, approve: true });
  await agent.call('save_note', { file: 'ready', text: 'waiting is no failure' });
  expect(await agent.call('fails', { text: 'x' })).toMatchObject({ text: 'x' });
  expect(await flag()).toBeNull();
});

test('a pause stops what runs and waits, refuses every call across a restart, and is lifted only by a yes', async () => {
  const { host, held } = await withWaitingTool();
  await host.publish(SAVE_NOTE);
  const agent = await host.connect();
  const running = agent.call('wait', { path: '/held' });
  const waiting = agent.call('save_note', { file: 'a.txt', text: 'a' });
  await host.nextPrompt();
  await expect.poll(() => held).toHaveLength(1);

  await (await connectToHost(host.home)).pause.set.mutate({ paused: true });
  const paused = { outcome: 'denied', text: expect.stringContaining('paused') };
  expect(await Promise.all([running, waiting, agent.call('echo', { text: 'a' })])).toMatchObject([
    paused,
    paused,
    paused,
  ]);
  expect(await host.control.approvals.list.query()).toEqual([]);
  expect(host.presented.status).toMatchObject({ paused: true });

  await host.close();
  const restarted = await startTestHost({ home: host.home });
  const again = await connectClient(restarted.mcpUrl, agent.token);
  const terminal = await connectToHost(host.home);
  await expect(answerConsent(restarted, terminal.pause.set.mutate({ paused: false }), false)).rejects.toThrow(
    'denied',
  );
  expect(await again.call('echo', { text: 'a' })).toMatchObject(paused);
  await answerConsent(restarted, terminal.pause.set.mutate({ paused: false }), true);
  expect(await again.call('echo', { text: 'a' })).toMatchObject({ outcome: 'ok' });
  expect(startedCalls(host.home, 'tester')).toBe(2);
});
