import { z } from 'zod';
import { countOf } from '#shared/count.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Snapshots } from '../../../snapshots/snapshots.ts';
import type { Selection } from '../../../snapshots/undo/undo.ts';
import type { ConsentQuestion, Consents } from '../../../state/approvals/consents.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

const MOST_CALLS_NAMED = 20;
const text = z.string().min(1);

interface ChangesRouterInputs {
  snapshots: Snapshots;
  consents: Consents;
  /** The agent's present conversation. */
  conversationsOf: (agentName: string) => string[];
}

export function changesRouter({ snapshots, consents, conversationsOf }: ChangesRouterInputs) {
  return router({
    list: anyCaller
      .input(
        z
          .object({ agent: text, conversation: text, callId: text, limit: z.int().positive() })
          .partial()
          .optional(),
      )
      .query(({ input }) => snapshots.list(input)),

    show: anyCaller
      .input(z.object({ id: text, file: text.optional() }))
      .query(({ input }) => snapshots.show(input.id, input.file)),

    /** Takes one of `id`, `agent` and `conversation`. It writes the user's files outside any sandbox, so it needs approval. */
    undo: anyCaller
      .input(z.object({ id: text, agent: text, conversation: text, file: text, late: z.boolean() }).partial())
      .mutation(async ({ ctx, input: { id, agent, conversation, file, late } }) => {
        if ([id, agent, conversation].filter((given) => given !== undefined).length !== 1)
          throw new UserError('Name one change, one agent or one conversation.');
        const which =
          id === undefined
            ? { conversations: conversation === undefined ? conversationsOf(agent ?? '') : [conversation] }
            : { id };
        const selection = await snapshots.select(which, { file, includesLate: late });
        if (selection.calls.length > 0) await requireApproval(consents, ctx, undoQuestion(selection));
        return snapshots.undo(selection, ctx.caller, ctx.ended);
      }),
  });
}

function undoQuestion({ calls, file, includesLate }: Selection): ConsentQuestion {
  const details = calls
    .slice(0, MOST_CALLS_NAMED)
    .map(({ id, tool, folders }) => `${id}: ${tool} in ${folders.join(', ')}`);
  if (calls.length > MOST_CALLS_NAMED) details.push(`And ${calls.length - MOST_CALLS_NAMED} more.`);
  if (file !== undefined) details.push(`Only ${file}.`);
  if (includesLate) details.push('Also what changed just after a call, which may be your own work.');
  return { title: `Undo ${countOf(calls.length, 'change')} of ${calls[0]?.agent}`, details, tools: [] };
}
