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
  import { once } from 'node:events';
  import { LinuxProcess } from '${SANDBOXED}';
  const [bubblewrap, name, moment, earlier] = process.argv.slice(1);
  const die = () => process.kill(process.pid, 'SIGKILL');
  const { spawn } = ChildProcess.prototype;
  let watchdog;
  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    if (options.args.includes('watchdog')) watchdog = this;
    return options.file === bubblewrap && moment === 'first' ? die() : result;
  };
  const options = ['--unshare-all', '--die-with-parent', '--ro-bind', '/', '/'];
  if (earlier === 'its watchdog was killed') {
    await once(new LinuxProcess(bubblewrap, options, ['/bin/true'], false).child, 'exit');
    watchdog.ref();
    watchdog.kill('SIGKILL');
    await once(watchdog, 'exit');
  }
  new LinuxProcess(bubblewrap, options, ['/bin/sh', '-c', 'sleep 45; true', name], false);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(moment));
  die();`;

test.skipIf(process.platform !== 'linux').each(['nothing else', 'its watchdog was killed'])(
  'a sandbox ends when its host is killed at any moment of its start, after %s',
  async (earlier) => {
    const name = randomUUID();
    for (const moment of ['first', '0', '1', '2', '4', '8']) {
      const args = [
        '--input-type=module',
        '-e',
        DYING_SANDBOX_HOST,
        findSandbox().program,
        name,
        moment,
        earlier,
      ];
      expect(spawnSync(process.execPath, args).signal).toBe('SIGKILL');
    }
    await expect.poll(() => findPids((commandLine) => commandLine.includes(name))).toEqual([]);
  },
);
