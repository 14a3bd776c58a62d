import type { Limits } from '#shared/limits.ts';
import type { ChainWatch } from '../../../audit/chain-watch.ts';
import { VERSION } from '../../../base/installation.ts';
import type { Workspace } from '../../../state/settings/workspace.ts';
import type { Examine } from '../views/doctor.ts';
import { anyCaller, router, servingOf, canApprove, windowOnly } from './trpc.ts';

interface HostRouterInputs {
  home: string;
  workspace: Workspace;
  limits: Limits;
  chain: ChainWatch;
  examine: Examine;
}

export function hostRouter({ home, workspace, limits, chain, examine }: HostRouterInputs) {
  return router({
    status: anyCaller.query(({ ctx }) => ({
      version: VERSION,
      /** '' with no host running. */
      mcpUrl: ctx.serving?.mcpUrl ?? '',
      home: home,
      workspace: workspace.path,
      requestBytes: limits.requestBytes,
      needsYesInWindow: !canApprove(ctx),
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

    doctor: anyCaller.query(({ ctx }) => examine('full', ctx.serving?.mcpUrl)),

    problems: windowOnly.query(async ({ ctx }) =>
      (await examine('quick', ctx.serving?.mcpUrl)).filter(({ status }) => status !== 'ok'),
    ),

    chain: windowOnly.query(async () => (await chain.latest()).verdict),
  });
}

export const sessionRouter = router({
  ticket: windowOnly.mutation(({ ctx }) => ({ ticket: servingOf(ctx).makeTicket() })),
});
