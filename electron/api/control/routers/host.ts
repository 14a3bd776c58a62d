import { VERSION } from '../../../base/installation.ts';
import { examine } from '../doctor.ts';
import { anyCaller, router, servingOf, speaksForPerson, windowOnly } from '../trpc.ts';

export const hostRouter = router({
  status: anyCaller.query(({ ctx }) => ({
    version: VERSION,
    /** '' with no host running. */
    mcpUrl: ctx.serving?.mcpUrl ?? '',
    home: ctx.home,
    workspace: ctx.workspace.path,
    requestBytes: ctx.limits.requestBytes,
    needsYesInWindow: !speaksForPerson(ctx),
  })),

  /** The link is a person's way in, so the host opens it itself and tells only a terminal that it trusts. */
  open: anyCaller.mutation(async ({ ctx }) => {
    const serving = servingOf(ctx);
    const uiUrl = serving.trustTerminal ? serving.makeSignInLink() : null;
    try {
      await serving.showWindow();
      return { opened: true, uiUrl };
    } catch (error) {
      if (uiUrl === null) throw error;
      return { opened: false, uiUrl };
    }
  }),

  doctor: anyCaller.query(({ ctx }) => examine(ctx, 'full')),

  problems: windowOnly.query(async ({ ctx }) =>
    (await examine(ctx, 'quick')).filter(({ status }) => status !== 'ok'),
  ),

  chain: windowOnly.query(async ({ ctx }) => (await ctx.chain.latest()).verdict),
});

export const sessionRouter = router({
  ticket: windowOnly.mutation(({ ctx }) => ({ ticket: servingOf(ctx).makeTicket() })),
});
