import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gatehouse, serve, toolFile } from '../support/cli.ts';
import { ECHO, inDatabase, SAVE_NOTE, scratchFolder } from '../support/host.ts';
import { startApi } from '../support/studio.ts';

test('tool run names the fields that would allow a blocked access, and says that a write was a test', async () => {
  const home = scratchFolder();
  const run = async (spec) => (await gatehouse(home, ['tool', 'run', toolFile(spec)])).stderr;
  const blocked = await run({ ...SAVE_NOTE, sandboxOverrides: {} });
  expect(blocked).toContain('set sandboxOverrides.fileWrite to true');
  expect(blocked.match(/needs the file write grant/g)).toHaveLength(1);
  expect(blocked).not.toContain('scratch');
  const api = await startApi(() => 'unseen');
  expect(await run({ name: 'get', code: `return fetch('${api.origin}');` })).toMatch(
    /sandboxOverrides\.hostsAllow to \["127\.0\.0\.1:\d+"\].*x-gatehouse\.readOnly to true/,
  );

  expect(await run(SAVE_NOTE)).toContain('went to a scratch folder');
  expect(readdirSync(join(home, 'workspace'))).toEqual([]);
});

test('tool add and tool list say what agents get', async () => {
  const home = scratchFolder();
  const tool = async (...args) => (await gatehouse(home, ['tool', ...args])).stdout.trim();
  const lastListed = async () => (await tool('list')).split('\n').at(-1);
  const edited = toolFile({ ...ECHO, code: 'return text + text;' });
  expect(await tool('add', toolFile(ECHO), '--publish')).toMatch(/published for the agent default$/);
  expect(await tool('add', edited)).toContain('agents keep the published version');
  expect(await lastListed()).toMatch(/^echo .* yours +on, with a newer draft$/);

  await tool('disable', 'echo');
  expect(await tool('add', edited, '--publish')).toContain('disabled: see "gatehouse tool enable echo"');
  expect(await lastListed()).toMatch(/^echo .* off$/);
});

test('doctor reports a home that it cannot open', async () => {
  const home = scratchFolder();
  await gatehouse(home, ['tool', 'list']);
  inDatabase(home, (database) => database.pragma('user_version = 999'));
  expect(await gatehouse(home, ['doctor', '--json'])).toMatchObject({
    status: 1,
    json: { ok: false, checks: [{ status: 'fail', detail: expect.stringContaining('newer version') }] },
  });
});

test('serve says which tool it withholds as tampered', async () => {
  const home = scratchFolder();
  await gatehouse(home, ['tool', 'add', toolFile(ECHO), '--publish']);
  inDatabase(home, (database) =>
    database.exec("UPDATE ledger SET definition = replace(definition, 'return text', 'return 1')"),
  );
  const { printed } = await serve(home);
  await expect.poll(() => printed.stderr).toContain('echo is withheld as tampered');
});

test('agent show sets each value apart from its label, in one column', async () => {
  const { stdout } = await gatehouse(scratchFolder(), ['agent', 'show', 'default']);
  const facts = stdout.split('\n\n')[0].split('\n').slice(1);
  expect(facts).toContain('  Credentials  masked in results');
  expect(new Set(facts.map((line) => /^ {2}\S.*? {2,}/.exec(line)?.[0].length)).size).toBe(1);
});

test('restore points to what it set aside only if there was something', async () => {
  const home = scratchFolder();
  await gatehouse(home, ['tool', 'add', toolFile(ECHO)]);
  const [, folder] = /What it replaced is in (.+)\.$/m.exec((await gatehouse(home, ['restore'])).stdout);
  expect(readdirSync(folder)).toContain('gatehouse.db');

  rmSync(join(home, 'gatehouse.db'));
  expect((await gatehouse(home, ['restore'])).stdout).toContain('There was no database to set aside.');
});
