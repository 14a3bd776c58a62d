import { z } from 'zod';
import { CLIENT_NAMES } from '#shared/connect-views.ts';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { changedSince } from '../../../clients/connect/config-disk.ts';
import { connect } from '../../../clients/connect/connect.ts';
import {
  planConnect,
  requestSchema,
  targetSchema,
  type Planned,
  type ConnectParts,
} from '../../../clients/connect/plan.ts';
import { clientStatuses, hookStatuses } from '../../../clients/connect/status.ts';
import { planUndo, undo } from '../../../clients/connect/undo.ts';
import { machineOf, terminalUserSchema } from '../../../clients/import/locations.ts';
import type { ToolSource } from '../../../gate/call.ts';
import type { ConsentQuestion, Consents } from '../../../state/approvals/consents.ts';
import type { ServerGrants } from '../../../tools/servers/server-grants.ts';
import { credentialQuestion } from '../views/agent-views.ts';
import { launchQuestion } from '../views/server-questions.ts';
import { anyCaller, requireApproval, router, type ControlContext } from './trpc.ts';

const user = { user: terminalUserSchema };
const shown = { ...user, basis: z.string() };

/** Edits of MCP clients' configs. Each is shown as a plan first, and no secret in a config comes out. */
export function connectRouter(
  inputs: Omit<ConnectParts, 'caller' | 'serving'>,
  consents: Consents,
  grants: ServerGrants,
) {
  const partsFor = ({ caller, serving }: ControlContext): ConnectParts => ({ ...inputs, caller, serving });

  return router({
    clients: anyCaller
      .input(z.object(user))
      .query(({ ctx, input }) => clientStatuses(partsFor(ctx), machineOf(input.user))),

    hooks: anyCaller
      .input(z.object(user))
      .query(({ ctx, input }) => hookStatuses(partsFor(ctx), machineOf(input.user))),

    plan: anyCaller
      .input(requestSchema.extend(user))
      .query(async ({ ctx, input }) => (await planConnect(partsFor(ctx), input, machineOf(input.user))).view),

    write: anyCaller.input(requestSchema.extend(shown)).mutation(async ({ ctx, input }) => {
      const machine = machineOf(input.user);
      const plan = () => asShown(planConnect(partsFor(ctx), input, machine), input.basis);
      const asked = await plan();
      if (asked.view.changes)
        await requireApproval(consents, ctx, connectQuestion(inputs.servers, asked, grants));
      return connect(partsFor(ctx), await plan(), machine);
    }),

    planUndo: anyCaller
      .input(targetSchema.extend(user))
      .query(async ({ ctx, input }) => (await planUndo(partsFor(ctx), input, machineOf(input.user))).view),

    undo: anyCaller.input(targetSchema.extend(shown)).mutation(async ({ ctx, input }) => {
      const plan = () => asShown(planUndo(partsFor(ctx), input, machineOf(input.user)), input.basis);
      const { client, path, restored, hooks } = (await plan()).view;
      const losses = [
        ...(restored.length > 0 ? [`The client then reaches ${restored.join(', ')} without Gatehouse.`] : []),
        ...(hooks
          ? [
              `It removes the hooks from ${hooks.path}. The client's own shell, file and web tools then run unguarded.`,
            ]
          : []),
      ];
      if (losses.length > 0)
        await requireApproval(consents, ctx, {
          title: `Undo the connection of ${CLIENT_NAMES[client]}`,
          details: [`It edits ${path}.`, ...losses],
          tools: [],
        });
      await undo(partsFor(ctx), await plan());
    }),
  });
}

async function asShown<Plan extends { view: { basis: string; path: string } }>(
  planning: Promise<Plan>,
  basis: string,
): Promise<Plan> {
  const plan = await planning;
  if (plan.view.basis !== basis) throw changedSince(plan.view.path);
  return plan;
}

function connectQuestion(
  toolSource: ToolSource,
  { view, moving }: Planned,
  grants: ServerGrants,
): ConsentQuestion {
  const { client, path, agent, profile, hooks } = view;
  const title = `Connect ${CLIENT_NAMES[client]} as the agent ${agent}`;
  const gets = `It edits ${path}. Any program that runs as you can then act as ${agent}, through "gatehouse stdio".`;
  const { details, tools } = credentialQuestion(toolSource, { title, gets }, profile);
  const launches = moving.map(({ freeName: name, launch }) => {
    const config = grants.pin(serverConfigSchema.parse({ name, launch }));
    return launchQuestion(name, config, grants.viewOf(config));
  });
  return {
    title,
    details: [
      ...details,
      ...(hooks?.changes
        ? [
            `It writes hooks to ${hooks.path}. The client's own shell, file and web tools are then judged as ${agent}.`,
          ]
        : []),
      ...(hooks?.policy?.diff
        ? [
            `It edits ${hooks.policy.path}, whose rules keep the client from asking about calls that Gatehouse allowed.`,
          ]
        : []),
      ...(hooks?.changes && hooks.kind === 'http'
        ? ["The hooks use HTTP, so they trust whichever program holds Gatehouse's port."]
        : []),
      ...launches.flatMap((each) => each.details.map((fact) => `Server ${each.title}: ${fact}`)),
    ],
    tools: [...launches.flatMap((each) => each.tools), ...tools],
  };
}
