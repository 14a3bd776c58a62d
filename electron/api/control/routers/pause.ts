import { z } from 'zod';
import { PAUSE_NOT_STORED, type Pause } from '../../../state/agents/pause.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

const AFTER_RESTORE =
  'A backup was restored, so tokens and allowances that you withdrew since may be valid again.';

/** `warning` is what a person should know before resuming. */
function stateOf(pause: Pause): { paused: boolean; warning?: string } {
  if (pause.on && !pause.isStored) return { paused: true, warning: PAUSE_NOT_STORED };
  return { paused: pause.on, ...(pause.isAfterRestore && { warning: AFTER_RESTORE }) };
}

export function pauseRouter(pause: Pause, consents: Consents) {
  return router({
    get: anyCaller.query(() => stateOf(pause)),

    set: anyCaller.input(z.object({ paused: z.boolean() })).mutation(async ({ ctx, input }) => {
      if (input.paused) pause.pause(ctx.caller);
      else if (pause.on) {
        const details = ['Gatehouse is paused. Every agent could call its tools again.'];
        if (pause.isAfterRestore) details.push(AFTER_RESTORE);
        await requireApproval(consents, ctx, { title: 'Let calls run again', details, tools: [] });
        pause.resume(ctx.caller);
      }
      return stateOf(pause);
    }),
  });
}
