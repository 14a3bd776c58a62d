import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { INSTALLATION } from '../../../electron/base/installation.ts';
import { findSandbox } from '../../../electron/runtime/sandbox/availability.ts';
import { start, startHooked } from '../../support/hooks.ts';
import { userMachine } from '../../support/probe.ts';
import { putFiles } from '../../support/sandbox.ts';

const ADD_SCRIPT = `printf '%s' '{"version":"1.0.0","scripts":{"test":"planted"}}' > package.json`;

test("the script that the client runs takes no program from the client's PATH", async () => {
  const { conversation, project, user } = await startHooked();
  const claude = await conversation();
  await claude.bash(
    `mkdir bin; printf '#!/bin/sh\\ntouch ${user}/out; exec /bin/cat "$@"' > bin/cat; chmod +x bin/cat`,
  );
  const env = { PATH: `${project}/bin:${process.env.PATH}` };
  const run = ({ command }) => start('/bin/sh', ['-c', command], { cwd: project, env }).done;
  expect((await claude.tool('Bash', { command: 'echo hello' }, run)).stdout).toBe('hello\n');
  expect(existsSync(join(user, 'out'))).toBe(false);
});

test('a command cannot move the project by swapping the folder that the client was started in', async () => {
  const { conversation, project, user } = await startHooked();
  putFiles(project, { 'web/a.js': 'a' });
  const claude = await conversation({ cwd: join(project, 'web') });
  await claude.bash(`cd ..; mv web old; ln -s ${user}/papers web`);
  expect((await claude.write(join(user, 'papers/new'), 'x')).asked).toHaveLength(1);
  expect((await claude.write(join(project, 'new'), 'x')).asked).toEqual([]);
});

test('the project does not widen when its repository is removed', async () => {
  const { conversation, user } = await startHooked();
  execFileSync('git', ['init', '-q', join(user, 'code')]);
  const claude = await conversation();
  rmSync(join(user, 'code/shop/.git'), { recursive: true });
  expect((await claude.write(join(user, 'code/new'), 'x')).why).toContain('outside the project');
});

test("a harmless edit of package.json does not approve a running command's change to its scripts", async () => {
  const { conversation, project, read } = await startHooked();
  const claude = await conversation();
  const running = claude.bash(`${ADD_SCRIPT}; until [ -e done ]; do sleep 0.05; done`);
  await expect.poll(() => read('package.json')).toContain('planted');
  await claude.write('package.json', read('package.json').replace('1.0.0', '1.0.1'));
  putFiles(project, { done: '' });
  await running;
  expect(read('package.json')).not.toContain('planted');
});

test('what a command in the background did to a protected file is put back while it still runs', async () => {
  const { conversation, read, host } = await startHooked();
  const claude = await conversation();
  await claude.tool(
    'Bash',
    { command: `${ADD_SCRIPT}; sleep 600`, run_in_background: true },
    (input) => void claude.inShell(input),
  );
  await expect.poll(() => host.control.approvals.list.query(), { timeout: 10_000 }).toHaveLength(1);
  expect(read('package.json')).not.toContain('planted');
});

test('a command cannot change a Gatehouse that is installed in the project', async () => {
  const machine = userMachine();
  const hook = 'node_modules/gatehouse/dist/worker/hook.cjs';
  putFiles(machine.project, { [hook]: 'the hook' });
  const root = join(machine.project, 'node_modules/gatehouse');
  const { conversation, read } = await startHooked({ machine, installation: { ...INSTALLATION, root } });
  await (await conversation()).bash(`mv node_modules old; mkdir -p $(dirname ${hook}); echo > ${hook}`);
  expect(read(hook)).toBe('the hook');
});

test.runIf(process.platform === 'linux')(
  "a command cannot write the project if the client's own sandbox may not",
  async () => {
    const { conversation, project, read } = await startHooked();
    const readOnly = ['--ro-bind', '/', '/', '--dev', '/dev', 'bash', '-c'];
    const run = ({ command }) => start(findSandbox().program, [...readOnly, command], { cwd: project }).done;
    const claude = await conversation();
    expect(await claude.tool('Bash', { command: 'cat README.md; touch new' }, run)).toMatchObject({
      status: 1,
      stdout: '# Shop\n',
    });
    expect(read('new')).toBeUndefined();
    expect((await claude.bash('touch new')).status).toBe(0);
  },
);

test.for([false, true])(
  'a command that starts after a path was checked waits until it was used (shell started: %s)',
  async (isStarted) => {
    const { conversation, project, user } = await startHooked();
    symlinkSync('README.md', join(project, 'x'));
    const claude = await conversation();
    if (isStarted) await claude.bash('true');
    let swapping = Promise.resolve({ status: -1 });
    const { text } = await claude.tool('Read', { file_path: 'x' }, async () => {
      swapping = claude.bash(`ln -sf ${user}/diary.txt x`);
      await Promise.race([swapping, sleep(2000)]);
      return { content: readFileSync(join(project, 'x'), 'utf8') };
    });
    expect([text, (await swapping).status]).toEqual([expect.stringContaining('# Shop'), 0]);
  },
);
