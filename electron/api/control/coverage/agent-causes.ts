import { describeBoundary } from '#shared/boundary.ts';
import { leakPathsOf } from '#shared/leak-paths.ts';
import type { ToolSource } from '../../../gate/call.ts';
import type { Agent } from '../../../state/agents/agents.ts';
import type { Allowances } from '../../../state/approvals/allowances.ts';
import type { Database } from '../../../storage/database.ts';
import { reachedBy } from '../views/agent-views.ts';
import { DAY_MS, holdsForAll, listOf, type ActiveAgent, type RowCause, needsApproval } from './causes.ts';

const IDLE_DAYS = 30;
/** Fewer calls say too little about what an agent needs. */
const LEAST_CALLS = 50;
const LEAST_UNUSED = 5;

export function agentCauses(
  { tools, allowances, database }: { tools: ToolSource; allowances: Allowances; database: Database },
  agents: ActiveAgent[],
): RowCause[] {
  return [
    ...watching(tools, agents),
    ...unbounded(agents),
    ...agents.flatMap((agent) => [
      ...approvingInClient(agent),
      ...idle(agent),
      ...unusedAccess(database, agent),
    ]),
    ...endlessAllowances(allowances, agents),
    ...givenCredentials(database, agents),
  ];
}

function watching(tools: ToolSource, agents: ActiveAgent[]): RowCause[] {
  const watches = ({ profile }: ActiveAgent) => profile.flowGuard === 'watch';
  const status = holdsForAll(agents, watches) ? 'Off' : 'Partial';
  return agents.filter(watches).flatMap((agent) => {
    const { name, profile } = agent;
    const fix = 'Set its flow guard to balanced or strict.';
    const text = `The flow guard of ${name} only watches: it stops nothing, whatever the agent has read.`;
    const causes: RowCause[] = [
      { rows: ['MCP06'], rule: 'flow-guard-watch', status, text, fix, place: { screen: 'agent', name } },
    ];
    const unasked = new Set(
      [...tools.offer().values()].filter((tool) => !needsApproval(tool, agent, true)).map(({ id }) => id),
    );
    const { steer, send } = leakPathsOf(reachedBy(tools, profile));
    const ways = send.filter(({ id }) => unasked.has(id)).map((tool) => tool.name);
    if (steer.length > 0 && ways.length > 0)
      causes.push({
        rows: ['MCP10'],
        rule: 'open-leak-path',
        status,
        text: `${name} can read untrusted content and then send data out through ${listOf(ways)} without approval.`,
        fix: 'Set its flow guard to balanced, or take away the tools that send.',
        place: { screen: 'agent', name, tab: 'exposure' },
      });
    return causes;
  });
}

function unbounded(agents: ActiveAgent[]): RowCause[] {
  const isUnbounded = ({ profile: { tools, except, scopes, maxRisk } }: ActiveAgent) =>
    maxRisk === 'L5' &&
    except.length === 0 &&
    tools.some((pattern) => /^\*+(?:\/\*+)?$/.test(pattern)) &&
    (scopes?.includes('*:*') ?? true);
  const status = holdsForAll(agents, isUnbounded) ? 'Off' : 'Partial';
  return agents.filter(isUnbounded).map(({ name }) => ({
    rows: ['MCP02'],
    rule: 'unbounded-agent',
    status,
    text: `${name} can use every tool up to L5, and any that you add later.`,
    fix: 'Lower its cap, and let single tools past it.',
    place: { screen: 'agent', name },
  }));
}

function approvingInClient({ name, profile }: ActiveAgent): RowCause[] {
  if (!profile.elicit) return [];
  return [
    {
      rows: ['MCP06', 'MCP07'],
      rule: 'approval-in-client',
      status: 'Partial',
      text: `The client of ${name} may approve its calls below L5, and can do so without you.`,
      fix: 'Stop asking in its client, so that only the window approves.',
      place: { screen: 'agent', name },
    },
  ];
}

function idle({ name, profile, tokenHash, createdAt, lastCallAt }: ActiveAgent): RowCause[] {
  const days = Math.floor((Date.now() - Math.max(createdAt, lastCallAt ?? 0)) / DAY_MS);
  if (tokenHash === null || profile.expiresAt !== null || days < IDLE_DAYS) return [];
  return [
    {
      rows: ['MCP07'],
      rule: 'idle-token',
      status: 'Partial',
      text: `${name} has made no call for ${days} days, and its token never expires.`,
      fix: 'Remove the agent, or give it an expiry.',
      place: { screen: 'agent', name },
    },
  ];
}

function unusedAccess(database: Database, agent: ActiveAgent): RowCause[] {
  const changing = agent.reaches.filter(({ posture }) => posture.effect !== 'read');
  if (changing.length < LEAST_UNUSED) return [];
  const calls = recentToolIdsOf(database, agent);
  const used = new Set(calls);
  const unused = changing.filter(({ id }) => !used.has(id)).map(({ listing }) => listing.name);
  if (calls.length < LEAST_CALLS || unused.length < Math.max(LEAST_UNUSED, changing.length / 2)) return [];
  return [
    {
      rows: ['MCP02'],
      rule: 'unused-reach',
      status: 'Partial',
      text: `${agent.name} can call ${unused.length} tools that change things and used none of them in its last ${calls.length} calls: ${listOf(unused)}.`,
      fix: 'Apply the smaller profile that Gatehouse suggests.',
      place: { screen: 'agent', name: agent.name },
    },
  ];
}

function endlessAllowances(allowances: Allowances, agents: ActiveAgent[]): RowCause[] {
  return allowances
    .views()
    .filter(({ agent, expiresAt }) => expiresAt === null && agents.some(({ name }) => name === agent))
    .map(({ agent, tools, boundary }) => ({
      rows: ['MCP02'],
      rule: 'standing-allowance',
      status: 'Partial',
      text: `${agent} may use ${listOf(tools)} without approval within ${describeBoundary(boundary)}, with no end date.`,
      fix: 'Withdraw the allowance, and give one for a day when it is needed.',
      place: { screen: 'agent', name: agent, tab: 'allowances' },
    }));
}

function givenCredentials(database: Database, agents: ActiveAgent[]): RowCause[] {
  const given = agentsGivenCredentials(database);
  return agents
    .filter(({ name, profile, createdAt }) => !profile.maskCredentials && (given.get(name) ?? 0) >= createdAt)
    .map(({ name }) => ({
      rows: ['MCP10'],
      rule: 'credential-in-result',
      status: 'Partial',
      text: `In the last week a result held what looks like a credential, and ${name} gets those unmasked.`,
      fix: 'Enable "Hide credentials in results" for it, and replace that credential.',
      place: { screen: 'agent', name },
    }));
}

// Each question reads a bounded number of the newest rows, so it takes no longer on a long log.
const MOST_CALLS = 1000;
const MOST_SIGNALS = 5000;
const WEEK_MS = 7 * DAY_MS;

/** The tool of each of an agent's latest calls that ran, within a week. */
function recentToolIdsOf(database: Database, { name, createdAt }: Agent): string[] {
  // A removed agent may have had the same name.
  const since = new Date(Math.max(createdAt, Date.now() - WEEK_MS)).toISOString();
  return database
    .prepare<[string, string], string>(
      `SELECT tool_id FROM (
         SELECT tool_id, ts, ms FROM audit INDEXED BY audit_by_agent
         WHERE type = 'call' AND agent = ? ORDER BY seq DESC LIMIT ${MOST_CALLS}
       ) WHERE ts >= ? AND ms IS NOT NULL`,
    )
    .pluck()
    .all(name, since);
}

/** When, within a week, a result for each agent last held a credential. */
function agentsGivenCredentials(database: Database): Map<string, number> {
  const found = database
    .prepare<[string], [agent: string, ts: string]>(
      `SELECT agent, max(ts) FROM (
         SELECT agent, kind, ts FROM audit INDEXED BY audit_signals_by_time
         WHERE type = 'signal' AND ts >= ? ORDER BY ts DESC LIMIT ${MOST_SIGNALS}
       ) WHERE kind = 'credential' GROUP BY agent`,
    )
    .raw()
    .all(new Date(Date.now() - WEEK_MS).toISOString());
  return new Map(found.map(([agent, ts]) => [agent, Date.parse(ts)]));
}
