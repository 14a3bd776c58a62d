import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findSandbox } from '../../../electron/runtime/sandbox/availability.ts';
import { LinuxProcess } from '../../../electron/runtime/sandbox/linux-process.ts';

const OPTIONS = ['--unshare-all', '--die-with-parent', '--ro-bind', '/', '/'];

test.runIf(process.platform === 'linux')(
  'a program that is killed while its sandbox is set up leaves nothing',
  async () => {
    for (let round = 0; round < 40; round++) {
      const started = new LinuxProcess(findSandbox().program, OPTIONS, ['/bin/sleep', '100'], false);
      started.child.stdout.resume();
      started.child.stderr.resume();
      // It closes once no process holds its pipes.
      const closed = once(started.child, 'close');
      await sleep(round % 10);
      started.kill();
      expect(await closed).toEqual([null, 'SIGKILL']);
    }
  },
);
