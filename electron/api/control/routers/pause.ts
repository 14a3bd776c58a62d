import { z } from 'zod';
import type { TeamStatus } from '#shared/team-status.ts';
import { PAUSE_NOT_STORED, type Pause } from '../../../state/agents/pause.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { Team } from '../../../state/team/team.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

const AFTER_RESTORE =
  'A backup was restored, so tokens and allowances that you withdrew since may be valid again.';

interface PauseState {
  /** By this host's switch or the team's. */
  paused: boolean;
  /** What a person should know before resuming. */
  warning?: string;
  /** These two come with a shared store. `local` is this host's own switch. */
  local?: boolean;
  team?: TeamStatus;
}

function stateOf(pause: Pause, { status }: Team): PauseState {
  const state = { paused: pause.on, ...(status && { local: pause.isLocal, team: status }) };
  if (pause.isLocal && !pause.isStored) return { ...state, warning: PAUSE_NOT_STORED };
  return { ...state, ...(pause.isAfterRestore && { warning: AFTER_RESTORE }) };
}

export function pauseRouter(pause: Pause, team: Team, consents: Consents) {
  return router({
    get: anyCaller.query(() => stateOf(pause, team)),

    set: anyCaller.input(z.object({ paused: z.boolean() })).mutation(async ({ ctx, input }) => {
      if (input.paused) pause.pause(ctx.caller);
      else if (pause.isLocal) {
        const details = ['Gatehouse is paused. Every agent could call its tools again.'];
        if (pause.isAfterRestore) details.push(AFTER_RESTORE);
        await requireApproval(consents, ctx, { title: 'Let calls run again', details, tools: [] });
        pause.resume(ctx.caller);
      }
      return stateOf(pause, team);
    }),

    setForTeam: anyCaller.input(z.object({ paused: z.boolean() })).mutation(async ({ ctx, input }) => {
      if (input.paused) await team.pause(ctx.caller);
      else
        await team.resume(ctx.caller, (status) =>
          requireApproval(consents, ctx, {
            title: 'Let calls run again for the team',
            details: [
              `The team was paused from ${status.pause?.by}. Agents could call their tools again on every host that uses ${status.store}.`,
            ],
            tools: [],
          }),
        );
      return stateOf(pause, team);
    }),
  });
}
