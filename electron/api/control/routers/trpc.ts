import { initTRPC, TRPCError } from '@trpc/server';
import { ZodError } from 'zod';
import type { Decider } from '#shared/approval-views.ts';
import type { AuditLog } from '../../../audit/audit-log.ts';
import { messageOf, UserError } from '../../../base/user-error.ts';
import type { ConsentQuestion, Consents } from '../../../state/approvals/consents.ts';

/** What exists only while a host is listening. */
export interface Serving {
  mcpUrl: string;
  trustTerminal: boolean;
  makeTicket(): string;
  makeSignInLink(): string;
  showWindow(): Promise<void>;
  openUrl(url: string): Promise<void>;
}

/** Who is calling. A router gets everything else from its factory. */
export interface ControlContext {
  caller: Decider;
  /** Null for a command that works on the data directly. */
  serving: Serving | null;
}

export interface RequestContext extends ControlContext {
  /** Aborts when the caller has gone. */
  ended: AbortSignal;
}

/** What a way in to the API supplies. Only `anyCaller` uses the log. */
export interface EntryContext extends ControlContext {
  audit: Pick<AuditLog, 'flush'>;
}

const trpc = initTRPC.context<EntryContext>().create({
  isDev: false,
  sse: { ping: { enabled: true, intervalMs: 15_000 } },
  errorFormatter: ({ shape, error }) => ({
    ...shape,
    message: error.cause instanceof ZodError ? describeInput(error.cause) : messageOf(error.cause ?? error),
  }),
});

function describeInput({ issues }: ZodError): string {
  return issues
    .map(({ path, message }) => `${path.findLast((key) => typeof key === 'string') ?? 'input'}: ${message}`)
    .join('; ');
}

export const { router } = trpc;

/** Open to the terminal too. One that widens access must call `requireApproval`. */
export const anyCaller = trpc.procedure.use(({ ctx, next, signal }) => {
  // Routers read the log from the database, which the latest rows have not reached yet.
  ctx.audit.flush();
  return next({ ctx: { ended: signal ?? new AbortController().signal } });
});

/** No request from outside the process is ever the demo's. */
function isWindow({ caller }: Pick<ControlContext, 'caller'>): boolean {
  return caller === 'window' || caller === 'demo';
}

export const windowOnly = anyCaller.use(({ ctx, next }) => {
  if (!isWindow(ctx))
    throw new TRPCError({ code: 'FORBIDDEN', message: 'This can only be done in the window.' });
  return next();
});

/** A coding agent has a terminal too, so on a running host a command cannot approve its own change. */
export function canApprove({ caller, serving }: ControlContext): boolean {
  return isWindow({ caller }) || serving === null || serving.trustTerminal;
}

export async function requireApproval(
  consents: Consents,
  context: RequestContext,
  question: ConsentQuestion,
): Promise<void> {
  if (!canApprove(context)) await consents.require(question, context.ended);
}

export function servingOf({ serving }: ControlContext): Serving {
  if (!serving) throw new UserError('Gatehouse is not running. Start it with "gatehouse".');
  return serving;
}
