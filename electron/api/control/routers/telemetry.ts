import { METRICS_PATH, type TelemetryStatus } from '#shared/telemetry-views.ts';
import { anyCaller, requireYes, router } from '../trpc.ts';

/** The collector itself is a section of the settings. */
export const telemetryRouter = router({
  status: anyCaller.query(async ({ ctx: { telemetry, serving } }): Promise<TelemetryStatus> => ({
    ...(await telemetry.status()),
    metricsUrl: serving && new URL(METRICS_PATH, serving.mcpUrl).href,
  })),

  sendTest: anyCaller.mutation(({ ctx }) => ctx.telemetry.sendTest()),

  makeMetricsToken: anyCaller.mutation(async ({ ctx }) => {
    const details = [
      'Whoever holds it can read the names of agents, tools and servers, and how their calls ended.',
      'Any earlier token for /metrics stops working.',
    ];
    await requireYes(ctx, { title: 'Make a token for /metrics', details, tools: [] });
    return { token: ctx.telemetry.makeMetricsToken(ctx.caller) };
  }),

  /** An agent with a terminal must not be able to silence the alerts that watch it. */
  removeMetricsToken: anyCaller.mutation(async ({ ctx }) => {
    if (!(await ctx.telemetry.status()).prometheus) return;
    const details = ['Prometheus can no longer read the metrics, and alerts on them go quiet.'];
    await requireYes(ctx, { title: 'Close /metrics', details, tools: [] });
    ctx.telemetry.removeMetricsToken(ctx.caller);
  }),
});
