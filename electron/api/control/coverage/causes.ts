import type { Cause, RiskId } from '#shared/coverage/views.ts';
import { lastCallOf } from '../../../audit/audit-search.ts';
import type { ToolSource } from '../../../gate/call.ts';
import { obstacleTo, decideForTool } from '../../../policy/reach.ts';
import type { RunnableTool } from '../../../runtime/runnable-tool.ts';
import type { Agent, Agents } from '../../../state/agents/agents.ts';
import type { Database } from '../../../storage/database.ts';

export const DAY_MS = 24 * 60 * 60_000;
export const NO_SANDBOX_FIX =
  'Set up the sandbox as "gatehouse doctor" says. Where the system has none, run only programs that you trust.';
const MOST_NAMED = 3;

/** A cause, and each row that it bears on. */
export interface RowCause extends Cause {
  rows: RiskId[];
}

export interface ActiveAgent extends Agent {
  lastCallAt: number | null;
  reaches: RunnableTool[];
}

/** The agents whose credentials are still good, and what each can call now. */
export function activeAgentsOf(agents: Agents, tools: ToolSource, database: Database): ActiveAgent[] {
  const offered = [...tools.offer().values(), ...tools.features()];
  return agents
    .all()
    .filter(({ profile }) => Date.now() < (profile.expiresAt ?? Infinity))
    .map((agent) => ({
      ...agent,
      lastCallAt: lastCallOf(database, agent.name),
      reaches: offered.filter((tool) => obstacleTo(tool, agent.profile) === null),
    }));
}

/** Every home has the agent `default`. While nobody uses it, it must not make a row look better than it is. */
export function holdsForAll(agents: ActiveAgent[], holds: (agent: ActiveAgent) => boolean): boolean {
  const isSpare = ({ name, tokenHash, lastCallAt }: ActiveAgent) =>
    name === 'default' && tokenHash === null && lastCallAt === null;
  return agents.every((agent) => holds(agent) || isSpare(agent));
}

/** Whether the policy asks a person before this call. A `confirm` is answered by the agent itself. */
export function needsApproval(tool: RunnableTool, { profile }: Agent, isExposed: boolean): boolean {
  const { decision, reasons } = decideForTool(tool, profile, isExposed);
  return decision === 'ask' && reasons.some(({ rule, watched }) => rule !== 'confirm' && !watched);
}

/** `a, b, c and 4 more`. */
export function listOf(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return new Intl.ListFormat('en-GB').format(
    rest > 1 ? [...names.slice(0, MOST_NAMED), `${rest} more`] : names,
  );
}
