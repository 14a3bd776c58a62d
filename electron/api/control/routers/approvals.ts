import { z } from 'zod';
import { ALLOWANCE_LENGTHS } from '#shared/approval-views.ts';
import { describeBoundary } from '#shared/boundary.ts';
import { searchAudit } from '../../../audit/audit-search.ts';
import { UserError } from '../../../base/user-error.ts';
import { requireOffer, type Approvals } from '../../../gate/approvals.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Allowances } from '../../../state/approvals/allowances.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { ApprovalRequest, Inbox } from '../../../state/approvals/inbox.ts';
import type { Database } from '../../../storage/database.ts';
import { anyCaller, requireApproval, router, canApprove, windowOnly } from './trpc.ts';

const HISTORY_LENGTH = 200;

const LASTING = {
  conversation: 'for this conversation',
  '15m': 'for 15 minutes',
  '1d': 'for a day',
  'until-changed': 'until the tool changes',
};

const decision = z.object({ id: z.string(), approve: z.boolean() });

interface ApprovalsRouterInputs {
  inbox: Inbox;
  approvals: Approvals;
  allowances: Allowances;
  database: Database;
  mask: Mask;
  consents: Consents;
}

export function approvalsRouter({
  inbox,
  approvals,
  allowances,
  database,
  mask,
  consents,
}: ApprovalsRouterInputs) {
  return router({
    list: anyCaller.query(() => inbox.views()),

    isCovered: windowOnly
      .input(z.object({ id: z.string() }))
      .query(
        ({ input }) =>
          inbox.views().some(({ id }) => id === input.id) && approvals.isCovered(inbox.get(input.id)),
      ),

    decide: anyCaller
      .input(decision.extend({ note: z.string().max(2000).default('') }))
      .mutation(async ({ ctx, input: { id, approve, note } }) => {
        const request = inbox.get(id);
        if (!approve || canApprove(ctx)) {
          await approvals.answer(id, { approve, note: note.trim(), by: ctx.caller });
        } else {
          // The approval that this command needs is the answer to the very prompt that the window shows.
          await inbox.watch(request, ctx.ended);
          if (request.state !== 'approved' && request.state !== 'used')
            throw new UserError(`The call was not approved in the window: it was ${request.state}.`);
        }
        return answerTo(request);
      }),

    /** Approves the call, and allows its like within the boundary that its prompt offers. */
    allow: anyCaller
      .input(
        z.object({
          id: z.string(),
          length: z.enum(ALLOWANCE_LENGTHS),
          siblings: z.array(z.string()).optional(),
        }),
      )
      .mutation(async ({ ctx, input: { id, length, siblings: picked } }) => {
        const request = inbox.get(id);
        const { toolName, question } = request;
        const related = length === 'conversation' ? question.allowance?.siblings.map(({ name }) => name) : [];
        const choice = { length, siblings: picked ?? related ?? [] };
        const { boundary, leadsTo, siblings, sources } = requireOffer(request, choice.siblings);
        await requireApproval(consents, ctx, {
          title: `Allow ${question.agent} to use ${toolName} without approval`,
          details: [
            `Within ${describeBoundary(boundary, leadsTo)}, ${LASTING[choice.length]}.`,
            ...(sources.length > 0 ? [`It may send data from ${sources.join(', ')}.`] : []),
            `It also approves the call that waits, with ${JSON.stringify(mask.fields(request.args))}`,
          ],
          tools: [
            { name: toolName, risk: question.risk },
            ...siblings.filter(({ name }) => choice.siblings.includes(name)),
          ],
        });
        const allowance = approvals.allow(inbox.get(id), choice, ctx.caller);
        return {
          ...answerTo(request),
          allowance: allowances.views().find((view) => view.id === allowance.id),
        };
      }),

    allowances: anyCaller.query(() => allowances.views()),

    withdraw: anyCaller
      .input(z.object({ id: z.string() }))
      .mutation(({ ctx, input }) => approvals.withdraw(input.id, ctx.caller)),

    history: windowOnly.query(async () => {
      const { rows } = await searchAudit(database, {
        filter: { types: ['approval'] },
        order: 'newest',
        limit: HISTORY_LENGTH,
      });
      return rows.filter((row) => row.type === 'approval');
    }),
  });
}

function answerTo({ id, question, toolName, callers, state }: ApprovalRequest) {
  return { id, agent: question.agent, tool: toolName, callerWaits: callers > 0 || state === 'used' };
}

export function consentsRouter(consents: Consents) {
  return router({
    list: windowOnly.query(() => consents.views()),
    decide: windowOnly.input(decision).mutation(({ input }) => consents.decide(input.id, input.approve)),
  });
}
