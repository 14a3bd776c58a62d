import { METRICS_PATH, type TelemetryStatus } from '#shared/telemetry-views.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { Telemetry } from '../../telemetry/telemetry.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

/** The collector itself is a section of the settings. */
export function telemetryRouter(telemetry: Telemetry, consents: Consents) {
  return router({
    status: anyCaller.query(async ({ ctx: { serving } }): Promise<TelemetryStatus> => ({
      ...(await telemetry.status()),
      metricsUrl: serving && new URL(METRICS_PATH, serving.mcpUrl).href,
    })),

    sendTest: anyCaller.mutation(() => telemetry.sendTest()),

    makeMetricsToken: anyCaller.mutation(async ({ ctx }) => {
      const details = [
        'Whoever holds it can read the names of agents, tools and servers, and how their calls ended.',
        'Any earlier token for /metrics stops working.',
      ];
      await requireApproval(consents, ctx, { title: 'Make a token for /metrics', details, tools: [] });
      return { token: telemetry.makeMetricsToken(ctx.caller) };
    }),

    /** An agent with a terminal must not be able to silence the alerts that watch it. */
    removeMetricsToken: anyCaller.mutation(async ({ ctx }) => {
      if (!(await telemetry.status()).prometheus) return;
      const details = ['Prometheus can no longer read the metrics, and alerts on them go quiet.'];
      await requireApproval(consents, ctx, { title: 'Close /metrics', details, tools: [] });
      telemetry.removeMetricsToken(ctx.caller);
    }),
  });
}
