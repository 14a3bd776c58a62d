import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isRunning } from '../../support/is-running.ts';

const TREE = new URL('../../../electron/runtime/processes/process-tree.ts', import.meta.url).href;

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
