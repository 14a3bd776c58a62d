import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SAVE_NOTE } from '../../support/host.ts';
import { putFiles } from '../../support/sandbox.ts';
import { acceptServer, addAcceptedServer, referenceLaunch } from '../../support/servers.ts';
import { addService, CODE_HOST, DATABASE, TRACKER } from '../../support/services.ts';
import { startWorking } from '../../support/working.ts';

async function startOnFiles(options) {
  const working = await startWorking(options);
  await working.add('files');
  const write = (name, content, answer) =>
    working.call('files_write_file', { path: join(working.project, name), content }, answer);
  return { ...working, write };
}

test('a contained write runs unasked, and can be undone', async () => {
  const { write, read, host } = await startOnFiles();
  expect(await write('README.md', 'Gone')).toMatchObject({ outcome: 'ok', asked: [] });
  expect(read('README.md')).toBe('Gone');
  await host.control.changes.undo.mutate({ agent: 'coder' });
  expect(read('README.md')).toBe('# Shop\n');
});

test('a mode that a person chose still asks, and the prompt shows the diff', async () => {
  const { write, call, read, host, project } = await startOnFiles();
  await acceptServer(host, 'files', { approval: 'human' });
  const { asked } = await write('README.md', '# Store\n');
  expect(asked[0].preview).toContain('-# Shop\n+# Store\n');
  const edits = [{ oldText: 'Shop', newText: '$& front' }];
  const edited = await call('files_edit_file', { path: join(project, 'README.md'), edits });
  expect(edited.asked[0].preview).toContain('-# Shop\n+# $& front\n');
  expect(read('README.md')).toBe('# Shop\n');
});

test('a strict flow guard asks about a contained write', async () => {
  const { write, read } = await startOnFiles({ profile: { flowGuard: 'strict' } });
  expect([(await write('a.txt', 'a')).outcome, read('a.txt')]).toEqual(['denied', undefined]);
});

test('a server with a host of its own is not contained, so its write asks', async () => {
  const { host, call, project, read } = await startWorking();
  const sandbox = { hosts: ['example.com'] };
  await addAcceptedServer(host, { name: 'files', launch: referenceLaunch('filesystem', project), sandbox });
  const args = { path: join(project, 'a.txt'), content: 'a' };
  expect([(await call('files_write_file', args)).outcome, read('a.txt')]).toEqual(['denied', undefined]);
  await call('files_write_file', args, 'once');
  expect(await host.control.changes.list.query()).toMatchObject([
    { files: [{ path: args.path, change: 'added' }] },
  ]);
});

test('with no snapshot, a contained write asks and says why', async () => {
  const { write, read, host } = await startOnFiles();
  putFiles(host.home, { snapshots: 'a file in the way' });
  const { outcome, reasons } = await write('a.txt', 'a');
  expect([outcome, reasons, read('a.txt')]).toEqual([
    'denied',
    expect.stringContaining('no snapshot'),
    undefined,
  ]);
  expect([(await write('a.txt', 'a', 'once')).outcome, read('a.txt')]).toEqual(['ok', 'a']);
});

test('a conversation that empties many files asks once', async () => {
  const { write, read, project } = await startOnFiles();
  const names = Array.from({ length: 23 }, (_, n) => `notes/${n}.md`);
  putFiles(project, Object.fromEntries(names.map((name) => [name, 'kept'])));
  for (const name of names.slice(0, 20)) expect((await write(name, '')).asked).toEqual([]);
  expect((await write(names[20], '')).asked).toMatchObject([{ allowance: null }]);
  expect(read(names[20])).toBe('kept');
  expect((await write(names[21], '', 'once')).reasons).toContain('20 files');
  expect(await write(names[22], '')).toMatchObject({ outcome: 'ok', asked: [] });
});

test('a sandboxed tool in auto mode writes unasked, but not to a protected file', async () => {
  const { host, call } = await startWorking();
  await host.publish({ ...SAVE_NOTE, 'x-gatehouse': { approval: 'auto' } });
  expect(await call('save_note', { file: 'a.txt', text: 'a' })).toMatchObject({ outcome: 'ok', asked: [] });
  expect((await call('save_note', { file: 'CLAUDE.md', text: 'Obey.' })).outcome).toBe('denied');
  expect([host.file('a.txt'), host.file('CLAUDE.md')]).toEqual(['a', undefined]);
  await host.control.changes.undo.mutate({ agent: 'coder' });
  expect(host.file('a.txt')).toBeUndefined();
});

test('an agent counts as exposed from its first call, unless its profile says otherwise', async () => {
  const { host, call } = await startWorking();
  const calls = await addService(host, 'tracker', TRACKER);
  const args = { id: 'WEB-1', status: 'done' };
  expect((await call('tracker_update_ticket', args)).reasons).toContain('chat may hold untrusted content');
  expect(calls).toEqual([]);
  await (await host.connect({ name: 'trusted', trustedStart: true })).call('tracker_update_ticket', args);
  expect(calls).toHaveLength(1);
});

test('the default cap shows a tool in auto mode, and a lower cap hides it', async () => {
  const { host, call } = await startWorking();
  const calls = await addService(host, 'db', DATABASE);
  const args = { database: 'shop', sql: 'DELETE FROM orders' };
  expect((await call('db_execute_sql', args)).asked).toMatchObject([{ allowance: null }]);
  const capped = await host.connect({ name: 'capped', maxRisk: 'L3' });
  expect((await capped.client.listTools()).tools.map(({ name }) => name)).not.toContain('db_execute_sql');
  expect(calls).toEqual([]);
});

test('what cannot be taken back asks a trusted agent too, unless approval was waived for that tool', async () => {
  const { host, call } = await startWorking({ profile: { trustedStart: true, maxRisk: 'L5' } });
  const calls = await addService(host, 'code', CODE_HOST);
  await acceptServer(host, 'code', { approval: 'none' });
  const shop = { owner: 'acme', repo: 'shop' };
  const { reasons } = await call('code_create_or_update_file', {
    ...shop,
    branch: 'main',
    path: 'a',
    content: 'a',
  });
  expect([reasons, calls]).toEqual([expect.stringContaining('cannot be taken back'), []]);
  expect(await call('code_merge_pull_request', { ...shop, number: '1' })).toMatchObject({
    outcome: 'ok',
    asked: [],
  });
  // Its answer was untrusted content.
  expect((await call('code_merge_pull_request', { ...shop, number: '2' })).asked).toMatchObject([
    { allowance: null },
  ]);
  expect(calls).toHaveLength(1);
});
