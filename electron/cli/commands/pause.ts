import type { Command } from 'commander';
import { PAUSE_UNSENT } from '#shared/team-status.ts';
import type { ControlClient } from '../../api/control/terminal-client.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { PauseFile } from '../../state/agents/pause-file.ts';
import { resolveHome } from '../../storage/home.ts';
import { notify, type Output } from '../common/output.ts';
import { awaitingApproval, withControl } from '../common/with-control.ts';

type PauseState = Awaited<ReturnType<ControlClient['pause']['get']['query']>>;

export function describePause({ paused, local = paused, team }: PauseState): string[] {
  const lines = local ? ['Paused: every call is refused until "gatehouse resume".'] : [];
  if (team?.pause)
    lines.push(
      `Paused for the team, from ${team.pause.by}: every call is refused until "gatehouse resume --team".`,
    );
  return lines;
}

export function addPauseCommands(program: Command, output: Output): void {
  const show = (now: PauseState) => output.print(now, now.paused ? describePause(now) : 'Calls run again.');
  const setPaused = async (paused: boolean) => {
    const now = await withControl((control) =>
      awaitingApproval(control, () => control.pause.set.mutate({ paused })),
    ).catch((error: unknown) => (paused ? pauseUnopened(error) : Promise.reject(error)));
    show(now);
    if (paused && now.team && !now.team.pause)
      output.aside(['The team’s other hosts go on. "gatehouse pause --team" pauses them too.']);
  };
  const setForTeam = async (paused: boolean) => {
    const now = await withControl((control) =>
      awaitingApproval(control, () => control.pause.setForTeam.mutate({ paused })),
    );
    // A script must not take this for a team that has stopped.
    if (now.team?.pause?.isUnsent)
      throw new UserError(
        `The shared store is away (${now.team.problem}). ${PAUSE_UNSENT} That needs Gatehouse to be running here.`,
      );
    show(now);
  };
  program
    .command('pause')
    .description('refuse every call, and stop those that run or wait')
    .option('--team', 'on every host that uses the shared store')
    .action(({ team }: { team?: true }) => (team ? setForTeam(true) : setPaused(true)));
  program
    .command('resume')
    .description('let calls run again')
    .option('--team', 'lift the pause of the team, and not that of this host')
    .action(({ team }: { team?: true }) => (team ? setForTeam(false) : setPaused(false)));
}

/** A home whose disk is full or whose database is damaged does not open, and must still start paused. */
async function pauseUnopened(cause: unknown): Promise<PauseState> {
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
