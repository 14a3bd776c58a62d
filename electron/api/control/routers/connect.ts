import { z } from 'zod';
import { CLIENT_NAMES } from '#shared/connect-views.ts';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { changedSince } from '../../../clients/connect/config-disk.ts';
import { connect } from '../../../clients/connect/connect.ts';
import { planConnect, requestSchema, targetSchema, type Planned } from '../../../clients/connect/plan.ts';
import { clientStatuses } from '../../../clients/connect/status.ts';
import { planUndo, undo } from '../../../clients/connect/undo.ts';
import { machineOf, terminalUserSchema } from '../../../clients/import/locations.ts';
import type { ConsentQuestion } from '../../../state/approvals/consents.ts';
import { credentialQuestion } from '../agent-views.ts';
import { launchQuestion } from '../server-consents.ts';
import { anyCaller, requireYes, router, type Services } from '../trpc.ts';

const user = { user: terminalUserSchema };
const shown = { ...user, basis: z.string() };

/** Edits of MCP clients' configs. Each is shown as a plan first, and no secret in a config comes out. */
export const connectRouter = router({
  clients: anyCaller
    .input(z.object(user))
    .query(({ ctx, input }) => clientStatuses(ctx, machineOf(input.user))),

  plan: anyCaller
    .input(requestSchema.extend(user))
    .query(async ({ ctx, input }) => (await planConnect(ctx, input, machineOf(input.user))).view),

  write: anyCaller.input(requestSchema.extend(shown)).mutation(async ({ ctx, input }) => {
    const machine = machineOf(input.user);
    const plan = () => asShown(planConnect(ctx, input, machine), input.basis);
    const asked = await plan();
    if (asked.view.changes) await requireYes(ctx, connectQuestion(ctx, asked));
    return connect(ctx, await plan(), machine);
  }),

  planUndo: anyCaller
    .input(targetSchema.extend(user))
    .query(async ({ ctx, input }) => (await planUndo(ctx, input, machineOf(input.user))).view),

  undo: anyCaller.input(targetSchema.extend(shown)).mutation(async ({ ctx, input }) => {
    const plan = () => asShown(planUndo(ctx, input, machineOf(input.user)), input.basis);
    const { client, path, restored } = (await plan()).view;
    if (restored.length > 0)
      await requireYes(ctx, {
        title: `Undo the connection of ${CLIENT_NAMES[client]}`,
        details: [`It edits ${path}.`, `The client then reaches ${restored.join(', ')} without Gatehouse.`],
        tools: [],
      });
    await undo(ctx, await plan());
  }),
});

async function asShown<Plan extends { view: { basis: string; path: string } }>(
  planning: Promise<Plan>,
  basis: string,
): Promise<Plan> {
  const plan = await planning;
  if (plan.view.basis !== basis) throw changedSince(plan.view.path);
  return plan;
}

function connectQuestion(services: Services, { view, moving }: Planned): ConsentQuestion {
  const { client, path, agent, profile } = view;
  const title = `Connect ${CLIENT_NAMES[client]} as the agent ${agent}`;
  const gets = `It edits ${path}. Any program that runs as you can then act as ${agent}, through "gatehouse stdio".`;
  const { details, tools } = credentialQuestion(services, { title, gets }, profile);
  const launches = moving.map(({ freeName: name, launch }) =>
    launchQuestion(name, serverConfigSchema.parse({ name, launch })),
  );
  return {
    title,
    details: [
      ...details,
      ...launches.flatMap((each) => each.details.map((fact) => `Server ${each.title}: ${fact}`)),
    ],
    tools: [...launches.flatMap((each) => each.tools), ...tools],
  };
}
