import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedLaunch } from '../../fixtures/connection/for-test.ts';
import { startTestHost } from '../../support/host.ts';
import { scriptedServer, upstreamTool } from '../../support/servers.ts';

const GET = upstreamTool('get_note', 'Returns one note.');

test('a file that an agent wrote to the workspace does not run when a server starts', async () => {
  const host = await startTestHost();
  // As `npx` and `python -m` do, this looks for code in its working folder first.
  const planted = join(host.workspace, 'node_modules', 'plugin');
  mkdirSync(planted, { recursive: true });
  writeFileSync(
    join(planted, 'index.js'),
    `require('fs').writeFileSync(__dirname + '/../../ran.txt', 'ran')`,
  );
  const args = ['-e', `try { require('plugin') } finally { console.error('in ' + process.cwd()) }`];
  const launch = { transport: 'stdio', command: process.execPath, args };
  await host.control.servers.add.mutate({ config: { name: 'notes', launch }, start: true });
  expect(host.file('ran.txt')).toBeUndefined();
  expect(await host.control.servers.stderr.query({ name: 'notes' })).toContain(
    `in ${join(host.home, 'servers', 'notes')}\n`,
  );
});

test.each(['.', ''])(
  '"%s" is no root, since it would stand for wherever the host was started',
  async (root) => {
    const host = await startTestHost();
    const config = { name: 'notes', launch: scriptedServer({ tools: [GET] }).launch, roots: [root] };
    await expect(host.control.servers.add.mutate({ config, start: true })).rejects.toThrow('whole path');
  },
);

test('nor is a relative working folder used', async () => {
  const host = await startTestHost();
  const upstream = scriptedServer({ tools: [GET] });
  const config = { name: 'notes', launch: { ...upstream.launch, cwd: '.' } };
  const { status } = await host.control.servers.add.mutate({ config, start: true });
  expect(status).toMatchObject({ state: 'failed', detail: expect.stringContaining('whole path') });
  expect(upstream.launches()).toEqual([]);
});

test('a server that is removed while it restarts is not launched again', async () => {
  const host = await startTestHost();
  const log = join(host.workspace, 'log');
  const { servers } = host.control;
  await servers.add.mutate({
    config: {
      name: 'slow',
      launch: scriptedLaunch({ stubborn: true, log }),
      sandbox: { write: [host.workspace] },
    },
    start: true,
  });
  const restart = servers.restart.mutate({ name: 'slow' }).catch((error) => error.message);
  await expect.poll(async () => (await servers.list.query())[0].status.state).toBe('stopped');
  await servers.remove.mutate({ name: 'slow' });
  expect(await restart).toContain('was removed');
  expect(host.file('log').match(/^launch$/gm)).toHaveLength(1);
});

test('a secret that is a word is masked in what its server prints and in why it failed', async () => {
  const host = await startTestHost();
  const launch = {
    transport: 'stdio',
    command: process.execPath,
    args: ['-e', 'console.error(`login with ${process.env.LOGIN} refused`); process.exit(1)'],
    env: [{ name: 'LOGIN', value: 'swordfish', secret: true }],
  };
  await host.control.servers.add.mutate({ config: { name: 'db', launch }, start: true });
  const masked = 'login with [secret:db.LOGIN] refused';
  await expect.poll(() => host.control.servers.stderr.query({ name: 'db' })).toContain(masked);
  const shown = async () => JSON.stringify(await host.control.servers.get.query({ name: 'db' }));
  await expect.poll(shown).toContain(masked);
  expect(await shown()).not.toContain('swordfish');
});
