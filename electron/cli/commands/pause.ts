import type { Command } from 'commander';
import { messageOf } from '../../base/user-error.ts';
import { PauseFile } from '../../state/agents/pause-file.ts';
import { resolveHome } from '../../storage/home.ts';
import { notify, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

export const PAUSED = 'Paused: every call is refused until "gatehouse resume".';

export function addPauseCommands(program: Command, output: Output): void {
  const setPaused = async (paused: boolean) => {
    const now = await withControl((control) =>
      awaitingApproval(control, () => control.pause.set.mutate({ paused })),
    ).catch((error: unknown) => (paused ? pauseUnopened(error) : Promise.reject(error)));
    output.print(now, now.paused ? PAUSED : 'Calls run again.');
  };
  program
    .command('pause')
    .description('refuse every call, and stop those that run or wait')
    .action(() => setPaused(true));
  program
    .command('resume')
    .description('let calls run again')
    .action(() => setPaused(false));
}

/** A home whose disk is full or whose database is damaged does not open, and must still start paused. */
async function pauseUnopened(cause: unknown): Promise<{ paused: boolean }> {
  const { holdStoppedHome } = await import('../../app/recovery/stopped-home.ts');
  const home = resolveHome();
  try {
    using _held = holdStoppedHome(home);
    new PauseFile(home).set();
  } catch {
    throw cause;
  }
  notify(`warning: ${messageOf(cause)}`);
  return { paused: true };
}
