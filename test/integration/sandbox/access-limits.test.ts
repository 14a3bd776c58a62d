import { expect, test } from 'vitest';
import { walk } from '../../../electron/runtime/isolates/files/walk.ts';
import {
  ALL_FILES,
  contentsOf,
  divertedTo,
  startLoopbackServer,
  startSandbox,
} from '../../support/sandbox.ts';

const blockedBy = (words) => ({ error: { kind: 'blocked', message: expect.stringContaining(words) } });

test.each(['writeText', 'appendText'])('%s takes no more than a file may hold', async (action) => {
  const { run, workspace } = startSandbox({ limits: { fileReadBytes: 4 } });
  expect(
    await run(`safety.fs.${action}('a', '1234'); safety.fs.${action}('b', '12345')`, ALL_FILES),
  ).toMatchObject(blockedBy('limit of 4 bytes'));
  expect(contentsOf(workspace)).toEqual({ a: '1234' });
});

test("a test run's changes, which the host keeps in memory, are bounded", async () => {
  const code = `safety.fs.writeText('0', 'x'.repeat(2 ** 23)); for (let n = 1; n <= 16; n++) safety.fs.copy('0', String(n))`;
  expect(await startSandbox().run(code, ALL_FILES, { scratch: true })).toMatchObject(
    blockedBy('at most 128 MB'),
  );
});

test('a walk ends at its limit of entries', async () => {
  const entries = new Map(Array.from({ length: 200_001 }, (_, n) => [String(n), 'file']));
  const scope = { disk: { list: async () => entries }, ended: new AbortController().signal };
  await expect(walk(scope, '/top', {})).rejects.toThrow('more than 200000 entries');
  expect(await walk(scope, '/top', { exclude: ['0'] })).toHaveLength(200_000);
});

test('the console is bounded in size as well as in lines', async () => {
  const { logs } = await startSandbox().run(`for (let n = 0; n < 100; n++) console.log('x'.repeat(2 ** 16))`);
  expect(logs).toHaveLength(65);
  expect(logs.at(-1).text).toContain('dropped');
});

test.each([
  [{ method: 'POST', body: '12345' }, 'limit of 4 bytes'],
  [{ method: 'TRACE' }, 'does not send TRACE'],
  [{ method: 'CONNECT' }, 'does not send CONNECT'],
])('a fetch with %j is never sent', async (options, words) => {
  const { port, requests } = await startLoopbackServer();
  const { run } = startSandbox({ network: divertedTo(port), limits: { fetchBytes: 4 } });
  const code = `await fetch('http://api.example/', options)`;
  expect(await run(code, { networkMode: 'strict' }, { bindings: { options } })).toMatchObject(
    blockedBy(words),
  );
  expect(requests).toEqual([]);
});

test("a tool cannot set the proxy's headers", async () => {
  const { port, requests } = await startLoopbackServer();
  const code = `await fetch('http://api.example/', { headers: { 'Proxy-Authorization': 'x', mine: 'y' } })`;
  await startSandbox({ network: divertedTo(port) }).value(code, { networkMode: 'strict' });
  expect(requests[0].headers.mine).toBe('y');
  expect(requests[0].headers).not.toHaveProperty('proxy-authorization');
});
