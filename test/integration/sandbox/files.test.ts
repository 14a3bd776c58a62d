import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MB } from '#shared/limits.ts';
import { ALL_FILES, contentsOf, putFiles, startSandbox } from '../../support/sandbox.ts';

test.each([
  ['readText("n.txt").length', 11],
  ['lineCount("n.txt")', 4],
  ['lineCount("empty")', 0],
  ['slice("n.txt", 1, -1)', ['9', 'b']],
  ['slice("n.txt", -1, null)', ['B']],
  ['sort("n.txt")', ['10', '9', 'B', 'b']],
  ['sort("n.txt", { numeric: true })', ['9', '10', 'b', 'B']],
  ['sort("d/t.tsv", { reverse: true, unique: true })', ['c\td', 'a\tb']],
  ['grep("b", "n.txt", { caseInsensitive: true, numbered: true, limit: 0 })', ['3:b', '4:B']],
  ['grep(/\\d/g, "n.txt", { limit: 2 })', ['10', '9']],
  ['cut("d/t.tsv", { fields: [2, 3], delimiter: null })', ['b\t', 'b\t', 'd\t']],
  ['list()', ['d', 'empty', 'n.txt']],
  ['list("d")', ['e', 't.tsv']],
  ['list("missing")', []],
  ['find(".", "*.{txt,md}", { type: null, maxDepth: 0 })', ['d/e/.x.md', 'n.txt']],
  ['find("d", "e/**", { type: "file" })', ['d/e/.x.md']],
  ['find("", "", { maxDepth: 1, type: "dir" })', ['d']],
  ['find(".", "*", { exclude: ["e", "empty"] })', ['d', 'd/t.tsv', 'n.txt']],
  ['find("d/e", "*", { exclude: ["d", "e"] })', ['d/e/.x.md']],
  [
    'searchInFiles(".", "*.txt", "^1|b", { caseInsensitive: true, maxDepth: 0, limit: 2 })',
    [
      { file: 'n.txt', line: 1, text: '10' },
      { file: 'n.txt', line: 3, text: 'b' },
    ],
  ],
  ['searchInFiles("d", "", /^c/g)', [{ file: 'd/t.tsv', line: 3, text: 'c\td' }]],
  ['searchInFiles("", "*", "^c", { maxDepth: 1 })', []],
  ['exists("n.txt/below")', false],
  ['stat("d")', { size: 0, directory: true, mtime: expect.any(Number) }],
])('%s', async (call, expected) => {
  const { value, workspace } = startSandbox();
  putFiles(workspace, {
    'n.txt': '\uFEFF10\r\n9\r\nb\nB\n',
    empty: '',
    'd/t.tsv': 'a\tb\na\tb\nc\td',
    'd/e/.x.md': '',
  });
  expect(await value(`return [safety.fs.${call}]`, { fileRead: true })).toEqual([expected]);
});

test('changes reach the disk, and a replaced file keeps its permissions', async () => {
  const { value, workspace } = startSandbox();
  putFiles(workspace, { 'run.sh': 'old', 'junk/deep/a': '', b: '' });
  chmodSync(join(workspace, 'run.sh'), 0o700);
  const { mode } = statSync(join(workspace, 'run.sh'));
  const code = `const { fs } = safety; fs.writeText('run.sh', 'new'); fs.appendText('l/log', 'a'); fs.appendText('l/log', 'b');
    fs.copy('l/log', 'l/copy'); fs.move('l', 'm/n'); fs.deleteDir('junk'); fs.delete('b'); return fs.writeText('x', 'é')`;
  expect(await value(code, ALL_FILES)).toBe(join(workspace, 'x'));
  expect(contentsOf(workspace)).toEqual({
    'run.sh': 'new',
    m: 'folder',
    'm/n': 'folder',
    'm/n/log': 'ab',
    'm/n/copy': 'ab',
    x: 'é',
  });
  expect(statSync(join(workspace, 'run.sh')).mode).toBe(mode);
});

test.each([
  ['readText("no")', '"no" does not exist'],
  ['readText("d")', 'is a folder'],
  ['readText("binary")', 'not UTF-8'],
  ['readText(undefined)', 'must be a string'],
  ['readText("a\\0b")', 'null character'],
  ['writeText("d/a", undefined)', 'must be a string'],
  ['writeText("d/a/b", "")', 'not a folder'],
  ['find(".", "*", { exclude: "d" })', 'whole names'],
  ['find(".", "*", { exclude: ["**/d"] })', 'whole names'],
  ['delete("d")', 'use deleteDir'],
  ['move("d", "d/e")', 'into itself'],
])('%s fails clearly and changes nothing', async (call, message) => {
  const { run, workspace } = startSandbox();
  putFiles(workspace, { 'd/a': 'kept', binary: Buffer.from([0xff, 0xfe]) });
  const before = contentsOf(workspace);
  expect(await run(`safety.fs.${call}`, ALL_FILES)).toMatchObject({
    error: { kind: 'thrown', message: expect.stringContaining(message) },
  });
  expect(contentsOf(workspace)).toEqual(before);
});

test.each([
  [
    'fileRead',
    [
      'readText("a")',
      'list()',
      'exists("a")',
      'stat("a")',
      'grep("x", "a")',
      'find()',
      'searchInFiles(".", "*", "x")',
      'workspace()',
    ],
  ],
  ['fileWrite', ['writeText("b", "x")', 'editText("b", "x", "y")', 'appendText("b", "")', 'copy("a", "b")']],
  ['destructive', ['move("m", "n")', 'delete("a")', 'deleteDir("d")']],
])('%s is needed, and the fix that is offered works', async (grant, calls) => {
  const { run, workspace } = startSandbox();
  putFiles(workspace, { a: '', m: '', 'd/a': '' });
  for (const call of calls) {
    const before = contentsOf(workspace);
    const report = await run(`safety.fs.${call}`, { ...ALL_FILES, [grant]: false });
    expect(report).toMatchObject({ error: { kind: 'blocked' } });
    expect(contentsOf(workspace)).toEqual(before);
    expect(report.accesses[0].fix!.change).toEqual({ [grant]: true });
    expect(await run(`safety.fs.${call}`, { [grant]: true })).toMatchObject({ ok: true });
  }
});

test('a root may be absolute, start with ~ or be relative to the workspace', async () => {
  const { value, top, outside, workspace } = startSandbox();
  vi.stubEnv('HOME', top).stubEnv('USERPROFILE', top);
  onTestFinished(() => void vi.unstubAllEnvs());
  const write = (fsBasePath: string) =>
    value('return safety.fs.writeText("a", "")', { fileWrite: true, fsBasePath });
  expect(await write(outside)).toBe(join(outside, 'a'));
  expect(await write('~/new')).toBe(join(top, 'new', 'a'));
  expect(await write('notes')).toBe(join(workspace, 'notes', 'a'));
  expect(existsSync(join(workspace, 'notes', 'a'))).toBe(true);
});

test('a file at the limit is read, and one over it is refused', async () => {
  const { run, value, workspace } = startSandbox();
  putFiles(workspace, { most: Buffer.alloc(32 * MB, 'fifteen letters\n'), over: Buffer.alloc(32 * MB + 1) });
  expect(await value('return safety.fs.lineCount("most")', ALL_FILES)).toBe(2 * MB);
  expect(await run('safety.fs.readText("over")', ALL_FILES)).toMatchObject({
    error: { kind: 'blocked', message: expect.stringContaining('limit of 32 MB') },
  });
});

test("a catastrophic pattern spends the tool's time, not the host's", async () => {
  const { run, workspace } = startSandbox();
  putFiles(workspace, { a: `${'a'.repeat(60)}!` });
  expect(await run('safety.fs.grep("(a+)+$", "a")', ALL_FILES, { timeoutMs: 300 })).toMatchObject({
    error: { kind: 'timeout' },
  });
});

test('a scratch run sees what a real run sees, and changes nothing', async () => {
  const { value, workspace, top } = startSandbox();
  const path = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e', 'd/e/a', 'n', 'n/a', 'n/e/a');
  const action = fc.constantFrom(
    'writeText',
    'appendText',
    'copy',
    'move',
    'move',
    'delete',
    'deleteDir',
    'list',
    'exists',
  );
  const code = `const { fs } = safety;
    const results = steps.map(([action, ...args]) => { try { return fs[action](...args) } catch (e) { return e.message } });
    return [results, fs.find(), fs.find('.', '*', { type: 'file' }).map((file) => [fs.readText(file), fs.stat(file).size])];`;
  const property = fc.property(
    fc.array(fc.tuple(action, path, path), { minLength: 4, maxLength: 12 }),
    async (steps) => {
      await value(
        'for (const name of safety.fs.list()) safety.fs[safety.fs.stat(name).directory ? "deleteDir" : "delete"](name)',
        ALL_FILES,
      );
      putFiles(workspace, { a: '1', 'd/a': '2', 'd/e/a': '3' });
      const before = contentsOf(top);
      const rehearsed = await value(code, ALL_FILES, { bindings: { steps }, scratch: true });
      expect(contentsOf(top)).toEqual(before);
      expect(rehearsed).toEqual(await value(code, ALL_FILES, { bindings: { steps } }));
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 50 });
});

test('the host does not walk what find excludes', async () => {
  const { run, workspace } = startSandbox();
  putFiles(workspace, { a: '', 'big/b': '', 'big/c/d': '' });
  const { accesses } = await run('safety.fs.find(".", "*", { exclude: ["big"] })', ALL_FILES);
  expect(accesses).toMatchObject([{ status: 'ok', detail: '1 entries' }]);
});
