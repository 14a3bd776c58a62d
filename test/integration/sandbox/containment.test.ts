import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, linkSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { AccessDenied } from '../../../electron/base/access-denied.ts';
import { openFileRoot } from '../../../electron/runtime/isolates/files/file-root.ts';
import { createRealDisk } from '../../../electron/runtime/isolates/files/real-disk.ts';
import { ALL_FILES, contentsOf, putFiles, startSandbox } from '../../support/sandbox.ts';

function withLinks() {
  const started = startSandbox();
  const { top, workspace, outside, home } = started;
  putFiles(top, { 'home/workspace/d/a': 'inside', 'home/workspace-2/a': 'VAULT' });
  symlinkSync(outside, join(workspace, 'out'));
  symlinkSync(home, join(workspace, 'up'));
  symlinkSync(join(outside, 'secret.txt'), join(workspace, 'secret'));
  symlinkSync(join(outside, 'new'), join(workspace, 'dangling'));
  symlinkSync(join(workspace, 'd'), join(workspace, 'in'));
  return started;
}

test('traversal and links are refused, and nothing changes', async () => {
  const { run, top, workspace, outside } = withLinks();
  linkSync(join(outside, 'secret.txt'), join(workspace, 'hard'));
  const before = contentsOf(top);
  for (const call of [
    'readText("../vault.db")',
    'readText("../workspace-2/a")',
    'readText("d/../../../outside/secret.txt")',
    'readText(outside + "/secret.txt")',
    'readText("secret")',
    'readText("out/secret.txt")',
    'readText("dangling")',
    'list("out")',
    'stat("up")',
    'writeText("secret", "x")',
    'writeText("dangling", "x")',
    'writeText("out/new/a", "x")',
    'writeText("in/a", "x")',
    'appendText("hard", "x")',
    'copy("secret", "stolen")',
    'copy("d/a", "out/a")',
    'move("out/secret.txt", "stolen")',
    'move("d/a", "../a")',
    'delete("out/secret.txt")',
    'deleteDir(".")',
  ]) {
    for (const scratch of call.includes('hard') ? [false] : [false, true]) {
      expect(
        await run(`safety.fs.${call}`, ALL_FILES, { bindings: { outside }, scratch }),
        call,
      ).toMatchObject({
        error: { kind: 'blocked' },
        accesses: [{ kind: 'file', status: 'blocked' }],
      });
    }
  }
  expect(contentsOf(top)).toEqual(before);
});

test('a link inside can be read, and deleting a link or its folder leaves its target', async () => {
  const { value, workspace, outside } = withLinks();
  symlinkSync(outside, join(workspace, 'd', 'out'));
  linkSync(join(outside, 'secret.txt'), join(workspace, 'hard'));
  const code = `const { fs } = safety; const seen = [fs.readText('in/a'), fs.find('.', '*.txt')];
    fs.delete('out'); fs.deleteDir('d'); fs.writeText('hard', 'x'); return seen`;
  expect(await value(code, ALL_FILES)).toEqual(['inside', []]);
  expect(contentsOf(outside)).toEqual({ 'secret.txt': 'OUTSIDE' });
  expect(existsSync(join(workspace, 'out'))).toBe(false);
});

test('the home is out of reach under any root, but for its workspace', async () => {
  const { run, value, top, home } = withLinks();
  const before = contentsOf(top);
  const grants = { ...ALL_FILES, fsBasePath: join(top, '..') };
  const otherCase = existsSync(join(top, 'HOME'))
    ? ['readText(top + "/HOME/vault.db")', 'deleteDir(top + "/HOME")']
    : [];
  for (const call of [
    'readText(top + "/home/vault.db")',
    'readText(top + "/home/workspace/up/vault.db")',
    'list(top + "/home")',
    'writeText(top + "/home/new", "")',
    'copy(top + "/home/vault.db", top + "/copy")',
    'move(top + "/home", top + "/moved")',
    'move(top + "/home/workspace", top + "/moved")',
    'move(top, top + "/moved")',
    'deleteDir(top)',
    ...otherCase,
  ]) {
    const report = await run(`safety.fs.${call}`, grants, { bindings: { top } });
    expect(report, call).toMatchObject({ error: { kind: 'blocked' } });
    expect(report.accesses[0].fix).toBeUndefined();
  }
  expect(contentsOf(top)).toEqual(before);
  const code = 'return [safety.fs.list(), safety.fs.find(), safety.fs.readText("home/workspace/d/a")]';
  expect(await value(code, { fileRead: true, fsBasePath: top })).toEqual([
    ['outside'],
    ['outside', 'outside/secret.txt'],
    'inside',
  ]);
  expect(await run('safety.fs.readText("vault.db")', { fileRead: true, fsBasePath: home })).toMatchObject({
    error: { kind: 'blocked' },
  });
});

test('the home is known by its identity under a name that the host was never told', async () => {
  const { options, top, home } = startSandbox();
  const root = await openFileRoot(options, top);
  renameSync(home, join(top, 'Other'));
  await expect(root.admit('Other/vault.db', 'read')).rejects.toThrow(AccessDenied);
  expect(await root.hides(join(top, 'Other'))).toBe(true);
  expect(await root.admit('Other/workspace/a', 'write')).toBe(join(top, 'Other', 'workspace', 'a'));
});

test.runIf(process.platform === 'linux')('a FIFO and /proc are refused', async () => {
  const { run, workspace } = startSandbox();
  execFileSync('mkfifo', [join(workspace, 'pipe')]);
  for (const call of [
    'readText("pipe")',
    'writeText("pipe", "")',
    'appendText("pipe", "")',
    'copy("pipe", "a")',
  ]) {
    expect(await run(`safety.fs.${call}`, ALL_FILES)).toMatchObject({ error: { kind: 'blocked' } });
  }
  expect(await run('safety.fs.stat("self/status")', { fileRead: true, fsBasePath: '/proc' })).toMatchObject({
    error: { kind: 'blocked' },
  });
});

test('an absolute path outside is offered the narrowest root', async () => {
  const { run, value, outside } = startSandbox();
  const job = { bindings: { path: join(outside, 'secret.txt') } };
  const { change } = (await run('safety.fs.readText(path)', {}, job)).accesses[0].fix!;
  expect(change).toEqual({ fileRead: true, fsBasePath: outside });
  expect(await value('return safety.fs.readText(path)', change, job)).toBe('OUTSIDE');
});

test('a folder that becomes a link after the check is not followed', async () => {
  const { workspace, outside } = withLinks();
  const disk = createRealDisk(new AbortController().signal);
  const [path, bytes] = [join(workspace, 'out', 'secret.txt'), Buffer.from('x')];
  for (const act of [
    () => disk.read(path, 100),
    () => disk.read(join(workspace, 'secret'), 100),
    () => disk.list(join(workspace, 'out')),
    () => disk.write(path, bytes),
    () => disk.append(path, bytes),
    () => disk.makeFolder(join(workspace, 'out', 'new')),
    () => disk.move(path, join(workspace, 'stolen')),
    () => disk.remove(path),
  ]) {
    await expect(act()).rejects.toThrow(AccessDenied);
  }
  expect(contentsOf(outside)).toEqual({ 'secret.txt': 'OUTSIDE' });
});

test.runIf(process.platform === 'linux')(
  'a link that is swapped in and out during a call never leads outside',
  async () => {
    const { value, workspace, outside } = withLinks();
    putFiles(workspace, { 'd/secret.txt': 'inside' });
    const script = `const { renameSync, rmSync } = require('fs'); console.log('go');
    const mv = (a, b) => { for (;;) try { return renameSync(a, b) } catch { try { rmSync(b, { recursive: true }) } catch {} } };
    for (;;) for (const name of ['d', 'out']) { mv(name, 'x'); mv('x', name) }`;
    const swapper = spawn(process.execPath, ['-e', script], { cwd: workspace });
    const stop = async () => {
      if (swapper.kill('SIGKILL')) await once(swapper, 'exit');
    };
    onTestFinished(stop);
    await once(swapper.stdout, 'data');
    const code = `const seen = new Set();
    for (let i = 0; i < 300; i++) {
      try { seen.add(safety.fs.readText('x/secret.txt')) } catch { seen.add('refused') }
      try { safety.fs.writeText('x/planted', '') } catch {}
    }
    return [...seen]`;
    const seen = await value(code, ALL_FILES);
    await stop();
    expect(seen).toContain('refused');
    expect(seen).not.toContain('OUTSIDE');
    expect(contentsOf(outside)).toEqual({ 'secret.txt': 'OUTSIDE' });
  },
);

test('no path reads or changes anything outside the root', async () => {
  const { value, top, workspace } = withLinks();
  const beyond = () =>
    Object.entries(contentsOf(top)).filter(([name]) => !name.startsWith('home/workspace/'));
  const before = beyond();
  const part = fc.constantFrom(
    '..',
    '.',
    '',
    'd',
    'in',
    'out',
    'up',
    'secret',
    'dangling',
    'secret.txt',
    'vault.db',
    'outside',
    'workspace-2',
    'a',
    '%2e%2e',
    '...',
  );
  // Deep enough to leave the root, and never the test's own folder.
  const parts = fc
    .array(part, { minLength: 1, maxLength: 5 })
    .filter(
      (all) =>
        all.filter((one) => one === '..').length <= (all.some((one) => /^(out|up)$/.test(one)) ? 1 : 2),
    );
  const path = fc
    .tuple(fc.constantFrom('.', workspace), parts)
    .map(([start, rest]) => [start, ...rest].join('/'));
  const code = `return paths.flatMap((path) => ['readText', 'list', 'appendText', 'writeText'].map((action) => {
    try { const result = safety.fs[action](path, 'x'); return action === 'readText' ? result : action === 'list' && result.includes('outside') && result.includes('home') && 'OUTSIDE' } catch {}
  }))`;
  const property = fc.property(fc.array(path, { minLength: 10, maxLength: 10 }), async (paths) => {
    expect(JSON.stringify(await value(code, ALL_FILES, { bindings: { paths } }))).not.toMatch(
      /VAULT|OUTSIDE/,
    );
    expect(beyond()).toEqual(before);
  });
  await fc.assert(property, { seed: 11, numRuns: 30 });
});
