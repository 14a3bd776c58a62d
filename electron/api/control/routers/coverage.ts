import { z } from 'zod';
import type { HookStatus } from '#shared/connect-views.ts';
import { COVERAGE_STATUSES, type Cause, type Coverage } from '#shared/coverage/views.ts';
import type { ConfigView } from '#shared/upstream/client-config/views.ts';
import type { ChainWatch } from '../../../audit/chain-watch.ts';
import type { ConnectParts } from '../../../clients/connect/plan.ts';
import { hookStatuses } from '../../../clients/connect/status.ts';
import { configViewOf } from '../../../clients/import/candidates.ts';
import { discoverConfigs } from '../../../clients/import/discover.ts';
import { machineOf, terminalUserSchema } from '../../../clients/import/locations.ts';
import { behindOf } from '../../../clients/import/move-in.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { Pause } from '../../../state/agents/pause.ts';
import type { Database } from '../../../storage/database.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import { activeAgentsOf, type ActiveAgent, type RowCause } from '../coverage/causes.ts';
import { clientCauses, hookCauses } from '../coverage/client-causes.ts';
import { chainCauses } from '../coverage/host-causes.ts';
import { RISKS } from '../coverage/risks.ts';
import { anyCaller, router, type ControlContext } from './trpc.ts';

const FRESH_MS = 60_000;

interface CoverageRouterInputs {
  agents: Agents;
  servers: Servers;
  database: Database;
  chain: ChainWatch;
  pause: Pause;
  mask: Mask;
  connectParts: Omit<ConnectParts, 'caller' | 'serving'>;
  findCauses: (agents: ActiveAgent[], trustsTerminal: boolean) => RowCause[];
}

export function coverageRouter({
  agents,
  servers,
  database,
  chain,
  pause,
  mask,
  connectParts,
  findCauses,
}: CoverageRouterInputs) {
  /** Rates the installation as it is now. A row is as good as its gravest cause. */
  async function rateCoverage(
    { serving }: ControlContext,
    configs: ConfigView[],
    hooks: HookStatus[],
  ): Promise<Coverage> {
    const { verdict, verifying } = await chain.latest();
    const active = activeAgentsOf(agents, servers, database);
    const anyServerBehind = servers.all().some(({ record }) => record.enabled);
    const all = [
      ...chainCauses(verdict, (verdict?.at ?? 0) > Date.now() - FRESH_MS && !verifying),
      ...findCauses(active, serving?.trustTerminal === true),
      ...clientCauses(configs, anyServerBehind),
      ...hookCauses(hooks, active),
    ].toSorted((a, b) => COVERAGE_STATUSES.indexOf(b.status) - COVERAGE_STATUSES.indexOf(a.status));
    const rows = RISKS.map((risk) => {
      const causes = all
        .filter((cause) => cause.rows.includes(risk.id))
        .map(({ rule, status, text, fix, place }): Cause => ({
          rule,
          status,
          text: mask.text(text),
          fix,
          place,
        }));
      return { ...risk, status: causes[0]?.status ?? 'Enforced', causes };
    });
    return { rows, paused: pause.on, verifying: verifying && serving !== null };
  }

  return router({
    get: anyCaller
      .input(z.object({ projectDir: z.string().optional(), user: terminalUserSchema }))
      .query(async ({ ctx, input }) => {
        const configs = await discoverConfigs(machineOf(input.user), input.projectDir);
        return rateCoverage(
          ctx,
          configs.map((config) => configViewOf(config, behindOf({ servers, serving: ctx.serving }))),
          await hookStatuses(
            { ...connectParts, caller: ctx.caller, serving: ctx.serving },
            machineOf(input.user),
          ),
        );
      }),
  });
}
