import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { findPids } from '../../support/is-running.ts';
import { putFiles, startSandbox } from '../../support/sandbox.ts';

const node = process.execPath;
const GRANTS = { commands: [node] };
const EXEC = 'return safety.exec(node, ["-e", script, "--", ...args], { input: "é" })';
const running = (script: string, args: string[] = []) => ({ bindings: { node, script, args } });

afterEach(() => void vi.unstubAllEnvs());

test('arguments stay words, in the root, with a minimal environment', async () => {
  vi.stubEnv('HOST_SECRET', 'x');
  const { value, workspace } = startSandbox();
  const args = ['; touch made', '$(touch made)', '`touch made`', '> made', '*', '"', '%PATH%', ''];
  const script = `console.log(JSON.stringify([process.argv.slice(1), process.cwd(), fs.readFileSync(0, 'utf8'), process.env.HOST_SECRET]));
    console.error('warned'); process.exitCode = 3`;
  const { code, stdout, stderr } = await value(EXEC, GRANTS, running(script, args));
  expect([code, JSON.parse(stdout), stderr]).toEqual([3, [args, workspace, 'é', null], 'warned\n']);
  expect(existsSync(join(workspace, 'made'))).toBe(false);
});

test('a program that is not listed is refused, with the fix', async () => {
  const { run, workspace } = startSandbox();
  expect(await run(EXEC, { commands: ['git'] }, running('fs.writeFileSync("made", "")'))).toMatchObject({
    error: { kind: 'blocked' },
    accesses: [
      {
        kind: 'command',
        action: 'exec',
        fix: { change: { commands: ['git', `'${node}' -e 'fs.writeFileSync("made", "")' --`] } },
      },
    ],
  });
  expect(existsSync(join(workspace, 'made'))).toBe(false);
});

test("a file in the tool's root cannot stand in for a program", async () => {
  const { run, value, workspace } = startSandbox();
  const [name, planted] = [basename(node), join(workspace, basename(node))];
  putFiles(workspace, { [name]: '#!/bin/sh\necho hijacked' });
  chmodSync(planted, 0o755);
  vi.stubEnv('PATH', ['', '.', workspace, dirname(node)].join(delimiter));
  const code = 'return safety.exec(name, ["-p", "process.env.PATH"]).stdout.trim()';
  expect(await value(code, { commands: [name] }, { bindings: { name } })).toBe(dirname(node));
  expect(await run(code, { commands: [`./${name}`] }, { bindings: { name: `./${name}` } })).toMatchObject({
    ok: false,
  });
  expect(await run(code, { commands: [planted] }, { bindings: { name: planted } })).toMatchObject({
    error: { kind: 'blocked' },
  });
});

test("a link on PATH cannot lead to a file in the tool's root", async () => {
  const { run, workspace, outside } = startSandbox();
  putFiles(workspace, { planted: '#!/bin/sh\necho hijacked' });
  chmodSync(join(workspace, 'planted'), 0o755);
  symlinkSync(join(workspace, 'planted'), join(outside, 'helper'));
  vi.stubEnv('PATH', outside);
  expect(await run('safety.exec("helper")', { commands: ['helper'] })).toMatchObject({
    error: { message: expect.stringContaining('not on PATH') },
  });
});

test('output is bounded', async () => {
  const script = 'setInterval(() => process.stdout.write(Buffer.alloc(1e6)))';
  expect(await startSandbox().run(EXEC, GRANTS, running(script))).toMatchObject({
    error: { kind: 'blocked', message: expect.stringContaining('10 MB') },
  });
});

test.each([
  ['is cancelled', 'undefined', false],
  ['returns', 'process.exit()', true],
])('the whole tree ends when the call %s', async (_how, ending, ok) => {
  const { run, workspace } = startSandbox();
  const script = `child_process.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60000)', process.argv[1]], { stdio: 'inherit' });
    setInterval(() => fs.existsSync('seen') && (${ending}), 10)`;
  const tree = () => findPids((line) => line.startsWith(node) && line.endsWith(workspace));
  const cancel = new AbortController();
  const report = run(EXEC, GRANTS, { ...running(script, [workspace]), signal: cancel.signal });
  await expect.poll(tree).toHaveLength(2);
  putFiles(workspace, { seen: '' });
  if (!ok) cancel.abort();
  expect(await report).toMatchObject({ ok });
  await expect.poll(tree).toEqual([]);
});
