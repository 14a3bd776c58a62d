import type { Cause, FixPlace, RiskId } from '#shared/coverage/views.ts';
import { lastCallOf } from '../../../audit/audit-search.ts';
import { obstacleTo } from '../../../policy/reach.ts';
import type { OfferedTool } from '../../../runtime/offered-tool.ts';
import type { Agent } from '../../../state/agents/agents.ts';
import { nameOf } from '../../../tools/local/catalog-entry.ts';
import { localId } from '../../../tools/local/local-tool.ts';
import type { Services } from '../trpc.ts';

export const DAY_MS = 24 * 60 * 60_000;
const MOST_NAMED = 3;

/** A cause, and each row that it bears on. */
export interface RowCause extends Cause {
  rows: RiskId[];
}

export interface ActiveAgent extends Agent {
  lastCallAt: number | null;
  reaches: OfferedTool[];
}

/** The agents whose credentials are still good, and what each can call now. */
export function activeAgentsOf(services: Services): ActiveAgent[] {
  const offered = [...services.offer().values(), ...services.offeredParts()];
  return services.agents
    .all()
    .filter(({ profile }) => Date.now() < (profile.expiresAt ?? Infinity))
    .map((agent) => ({
      ...agent,
      lastCallAt: lastCallOf(services.database, agent.name),
      reaches: offered.filter((tool) => obstacleTo(tool, agent.profile) === null),
    }));
}

/** Every home has the agent `default`. While nobody uses it, it must not make a row look better than it is. */
export function holdsForAll(agents: ActiveAgent[], holds: (agent: ActiveAgent) => boolean): boolean {
  const isSpare = ({ name, tokenHash, lastCallAt }: ActiveAgent) =>
    name === 'default' && tokenHash === null && lastCallAt === null;
  return agents.every((agent) => holds(agent) || isSpare(agent));
}

export function placeOfTool({ catalog }: Services, { id, source }: OfferedTool): FixPlace | null {
  if (source !== 'local') return { screen: 'server', name: source, tool: id.slice(source.length + 1) };
  const entry = catalog.all().find((each) => each.published && localId(nameOf(each)) === id);
  return entry ? { screen: 'tool', key: entry.key } : null;
}

/** `a, b, c and 4 more`. */
export function listOf(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return new Intl.ListFormat('en-GB').format(
    rest > 1 ? [...names.slice(0, MOST_NAMED), `${rest} more`] : names,
  );
}
