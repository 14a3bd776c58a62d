import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startUsersHost } from '../../support/confined.ts';
import { ALL_FILES, contentsOf, putFiles, startSandbox } from '../../support/sandbox.ts';

const EDIT = 'return safety.fs.editText(...args)';

test.each([
  ['\uFEFFa\r\nb\r\nc\r\n', ['a\nb', 'x\ny\nz'], '\uFEFFx\r\ny\r\nz\r\nc\r\n', 1],
  ['a\nb\r\nc\n', ['b\r\nc', '$&\r\n😀'], 'a\n$&\n😀\n', 1],
  ['a\r\nb\na\r\n', ['a', '', true], '\r\nb\n\r\n', 2],
])('editText changes only the match in %j', async (before, edit, after, replacements) => {
  const { value, workspace } = startSandbox();
  putFiles(workspace, { f: before });
  const result = await value(EDIT, { fileWrite: true }, { bindings: { args: ['f', ...edit] } });
  expect([result, contentsOf(workspace)]).toEqual([
    { path: join(workspace, 'f'), replacements },
    { f: after },
  ]);
});

test('an edit that is refused changes nothing', async () => {
  const { run, workspace, outside, top } = startSandbox({ limits: { fileReadBytes: 100 } });
  putFiles(workspace, { f: 'a a', latin: Buffer.from([97, 233]) });
  symlinkSync(join(workspace, 'f'), join(workspace, 'link'));
  const before = [contentsOf(workspace), contentsOf(outside)];
  for (const [args, cause] of [
    [['f', 'a', 'b'], '2 times'],
    [['f', 'z', 'b'], 'is not in'],
    [['f', '', 'b'], 'empty'],
    [['f', 'a', 'b'.repeat(60), true], 'over the limit'],
    [['latin', 'a', 'b'], 'not UTF-8'],
    [['missing', 'a', 'b'], 'does not exist'],
    [['link', 'a a', 'b'], 'through a link'],
    [[join(top, 'outside/secret.txt'), 'OUT', 'b'], 'outside'],
  ])
    expect((await run(EDIT, ALL_FILES, { bindings: { args } })).error.message).toContain(cause);
  expect([contentsOf(workspace), contentsOf(outside)]).toEqual(before);
});

test('a test run searches its own edit, and leaves the file', async () => {
  const { value, workspace } = startSandbox();
  putFiles(workspace, { f: 'old' });
  const code = "safety.fs.editText('f', 'old', 'new'); return safety.fs.searchInFiles('.', '*', 'new')";
  expect(await value(code, ALL_FILES, { scratch: true })).toEqual([{ file: 'f', line: 1, text: 'new' }]);
  expect(contentsOf(workspace)).toEqual({ f: 'old' });
});

test('a search skips secrets, links and binary files, and reads past large ones', async () => {
  const { value, workspace, outside } = startSandbox();
  const large = `${'-'.repeat(700_000)}\nOUT`;
  putFiles(workspace, {
    '.env': 'OUT',
    a: large,
    b: large,
    bin: 'OUT\0',
    c: '\uFEFFOUT',
    latin: Buffer.from('OUT\xE9', 'latin1'),
    z: '',
  });
  symlinkSync(join(outside, 'secret.txt'), join(workspace, 'link'));
  const found = await value("return safety.fs.searchInFiles('.', '*', '^OUT')", { fileRead: true });
  expect(found.map(({ file, line }) => `${file}:${line}`)).toEqual(['a:2', 'b:2', 'c:1']);
});

test("an agent's edit can be undone", async () => {
  const { host, agent } = await startUsersHost();
  putFiles(host.workspace, { f: 'old\r\n' });
  await host.publish({
    name: 'edit',
    description: 'Edits a file.',
    code: "return safety.fs.editText('f', 'old', 'new')",
    sandboxOverrides: { fileWrite: true },
    'x-gatehouse': { approval: 'auto' },
  });
  await agent.call('edit', {});
  expect(host.file('f')).toBe('new\r\n');
  await host.control.changes.undo.mutate({ agent: 'tester' });
  expect(host.file('f')).toBe('old\r\n');
});
