import { COVERAGE_STATUSES, type Cause, type Coverage } from '#shared/coverage/views.ts';
import type { ConfigView } from '#shared/upstream/client-config/views.ts';
import type { ControlContext } from '../trpc.ts';
import { agentCauses } from './agent-causes.ts';
import { clientCauses } from './client-causes.ts';
import { chainCauses, hostCauses } from './host-causes.ts';
import { RISKS } from './risks.ts';
import { serverCauses } from './server-causes.ts';
import { activeAgentsOf } from './standing.ts';
import { toolCauses } from './tool-causes.ts';

const FRESH_MS = 60_000;

/** Rates the installation as it is now. A row is as good as its gravest cause. */
export async function rateCoverage(context: ControlContext, configs: ConfigView[]): Promise<Coverage> {
  const { verdict, verifying } = await context.chain.latest();
  const agents = activeAgentsOf(context);
  const anyServerBehind = context.servers.all().some(({ record }) => record.enabled);
  const all = [
    ...chainCauses(verdict, (verdict?.at ?? 0) > Date.now() - FRESH_MS && !verifying),
    ...hostCauses(context),
    ...agentCauses(context, agents),
    ...toolCauses(context, agents),
    ...serverCauses(context),
    ...clientCauses(configs, anyServerBehind),
  ].toSorted((a, b) => COVERAGE_STATUSES.indexOf(b.status) - COVERAGE_STATUSES.indexOf(a.status));
  const rows = RISKS.map((risk) => {
    const causes = all
      .filter((cause) => cause.rows.includes(risk.id))
      .map(({ rule, status, text, fix, place }): Cause => ({
        rule,
        status,
        text: context.mask.text(text),
        fix,
        place,
      }));
    return { ...risk, status: causes[0]?.status ?? 'Enforced', causes };
  });
  return { rows, paused: context.pause.on, verifying: verifying && context.serving !== null };
}
