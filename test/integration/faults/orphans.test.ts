import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { findSandbox } from '../../../electron/runtime/sandbox/availability.ts';
import { findPids, isRunning } from '../../support/is-running.ts';

const TREE = new URL('../../../electron/runtime/processes/process-tree.ts', import.meta.url).href;
const SANDBOXED = new URL('../../../electron/runtime/sandbox/linux-process.ts', import.meta.url).href;

// Dies at the worst moment: the program is running, and nothing else knows its id.
const DYING_HOST = `
  import { ChildProcess } from 'node:child_process';
  import { writeSync } from 'node:fs';
  import { ProcessTree } from '${TREE}';
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    if (options.file !== '/bin/sleep') return result;
    writeSync(1, String(this.pid));
    process.kill(process.pid, 'SIGKILL');
  };
  new ProcessTree('/bin/sleep', ['45'], { env: {} });`;

test.skipIf(process.platform !== 'linux')(
  'a program ends when its host is killed while starting it',
  async () => {
    const { stdout } = spawnSync(process.execPath, ['--input-type=module', '-e', DYING_HOST], {
      encoding: 'utf8',
    });
    expect(stdout).toMatch(/^\d+$/);
    await expect.poll(() => isRunning(Number(stdout))).toBe(false);
  },
);

// Dies as soon as bubblewrap exists, or so many milliseconds after it has its options.
const DYING_SANDBOX_HOST = `
  import { ChildProcess } from 'node:child_process';
  import { LinuxProcess } from '${SANDBOXED}';
  const [bubblewrap, name, moment] = process.argv.slice(1);
  const die = () => process.kill(process.pid, 'SIGKILL');
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    return options.file === bubblewrap && moment === 'first' ? die() : result;
  };
  const options = ['--unshare-all', '--die-with-parent', '--ro-bind', '/', '/'];
  new LinuxProcess(bubblewrap, options, ['/bin/sh', '-c', 'sleep 45; true', name], false);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(moment));
  die();`;

test.skipIf(process.platform !== 'linux')(
  'a sandbox ends when its host is killed at any moment of its start',
  async () => {
    const name = randomUUID();
    for (const moment of ['first', '0', '1', '2', '4', '8']) {
      const args = ['--input-type=module', '-e', DYING_SANDBOX_HOST, findSandbox().program, name, moment];
      expect(spawnSync(process.execPath, args).signal).toBe('SIGKILL');
    }
    await expect.poll(() => findPids((commandLine) => commandLine.includes(name))).toEqual([]);
  },
);
