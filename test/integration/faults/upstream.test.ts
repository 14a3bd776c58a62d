import { expect, onTestFinished, test, vi } from 'vitest';
import { logFailure } from '../../../electron/base/user-error.ts';
import { ECHO, startedCalls, startTestHost } from '../../support/host.ts';
import { addUnrulyServer } from '../../support/unruly.ts';

async function withUnruly() {
  const host = await startTestHost();
  await addUnrulyServer(host);
  const agent = await host.connect({ era: '2025', maxRisk: 'L5', flowGuard: 'watch' });
  const heard = { progress: 0, log: 0 };
  agent.client.setNotificationHandler('notifications/message', () => void (heard.log += 1));
  await agent.client.request({ method: 'logging/setLevel', params: { level: 'debug' } });
  const work = (args, signal) =>
    agent.call('up_do_work', args, { signal, onprogress: () => void (heard.progress += 1) });
  return { host, work, heard };
}

function watchStderr() {
  const write = vi.spyOn(process.stderr, 'write').mockImplementation(() => true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => String(text));
}

test.each([
  ['progress', 20_000, 'Working', 200],
  ['log', 20_000, 'Working', 200],
  ['progress', 300, 'word '.repeat(20_000), 8],
  ['log', 300, 'word '.repeat(20_000), 8],
])(
  'of a flood of %s, %i messages long, the first get through, and so does the result',
  async (how, times, text, burst) => {
    const { work, heard } = await withUnruly();
    const began = performance.now();
    expect(await work({ how, times, text })).toMatchObject({ outcome: 'ok', text: 'done' });
    const earned = ((performance.now() - began) / 10_000) * burst;
    await expect.poll(() => heard[how]).toBeGreaterThanOrEqual(burst);
    expect(heard[how]).toBeLessThanOrEqual(burst + earned + 2);
  },
);

test('junk, notices, pings and messages too deep to read leave the call and the next one whole', async () => {
  const { work } = await withUnruly();
  watchStderr();
  for (const [how, times] of [
    ['junk', 5000],
    ['notices', 5000],
    ['pings', 5000],
    ['deepLog', 20],
    ['behave'],
  ])
    expect([how, (await work({ how, times })).text]).toEqual([how, 'done']);
});

test('a server that hangs or dies in mid-call fails that call alone, on the record', async () => {
  const { host, work } = await withUnruly();
  await host.publish(ECHO);
  const other = await host.connect({ name: 'other' });
  const stop = new AbortController();
  work({ how: 'hang' }, stop.signal).catch(() => {});
  await expect.poll(() => startedCalls(host.home, 'tester')).toBe(1);
  expect((await other.call('echo', { text: 'hi' })).text).toBe('hi');
  stop.abort();
  await expect.poll(() => host.rows({ types: ['call'], agent: 'tester' })).toHaveLength(1);
  expect((await work({ how: 'die' })).text).toMatch(/exited with code 9.*not sent again/);
  await expect.poll(async () => (await work({ how: 'behave' })).text).toBe('done');
  expect((await host.rows({ types: ['call'], agent: 'tester' })).slice(0, 2)).toMatchObject([
    { outcome: 'cancelled' },
    { outcome: 'error' },
  ]);
});

test('a failure on stderr shows no secret, no credential and no escape', async () => {
  const host = await startTestHost();
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'a-long-value' });
  const written = watchStderr();
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  logFailure('connect', new Error(`a-long-value ${token} \u001B[2J`));
  const [line] = written();
  expect(line).toContain('could not connect: [secret:API_KEY]');
  for (const hidden of [token, '\u001B']) expect(line).not.toContain(hidden);
});
