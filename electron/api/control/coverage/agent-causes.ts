import { describeBoundary } from '#shared/boundary.ts';
import { leakPathsOf } from '#shared/leak-paths.ts';
import { reachedBy } from '../agent-views.ts';
import type { Services } from '../trpc.ts';
import { agentsGivenCredentials, recentToolIdsOf } from './recent-use.ts';
import { DAY_MS, holdsForAll, listOf, type ActiveAgent, type RowCause } from './standing.ts';

const IDLE_DAYS = 30;
/** Fewer calls say too little about what an agent needs. */
const LEAST_CALLS = 50;
const LEAST_UNUSED = 5;

export function agentCauses(services: Services, agents: ActiveAgent[]): RowCause[] {
  return [
    ...watching(services, agents),
    ...unbounded(agents),
    ...agents.flatMap((agent) => [
      ...approvingInClient(agent),
      ...idle(agent),
      ...unusedReach(services, agent),
    ]),
    ...standingAllowances(services, agents),
    ...givenCredentials(services, agents),
  ];
}

function watching(services: Services, agents: ActiveAgent[]): RowCause[] {
  const watches = ({ profile }: ActiveAgent) => profile.flowGuard === 'watch';
  const status = holdsForAll(agents, watches) ? 'Off' : 'Partial';
  return agents.filter(watches).flatMap(({ name, profile }) => {
    const fix = 'Set its flow guard to balanced or strict.';
    const text = `The flow guard of ${name} only watches: after a stranger's words, it stops nothing.`;
    const causes: RowCause[] = [
      { rows: ['MCP06'], rule: 'flow-guard-watch', status, text, fix, place: { screen: 'agent', name } },
    ];
    const unasked = new Set(
      [...services.offer().values()]
        .filter(({ posture }) => posture.approval !== 'human')
        .map(({ id }) => id),
    );
    const { steer, send } = leakPathsOf(reachedBy(services, profile));
    const ways = send.filter(({ id }) => unasked.has(id)).map((tool) => tool.name);
    if (steer.length > 0 && ways.length > 0)
      causes.push({
        rows: ['MCP10'],
        rule: 'open-leak-path',
        status,
        text: `${name} can read a stranger's words and then send data out through ${listOf(ways)}, and nobody is asked.`,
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
    text: `${name} gets every tool up to L5, and any that you add later.`,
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

function unusedReach({ database }: Services, agent: ActiveAgent): RowCause[] {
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

function standingAllowances({ allowances }: Services, agents: ActiveAgent[]): RowCause[] {
  return allowances
    .views()
    .filter(({ agent, expiresAt }) => expiresAt === null && agents.some(({ name }) => name === agent))
    .map(({ agent, tools, boundary }) => ({
      rows: ['MCP02'],
      rule: 'standing-allowance',
      status: 'Partial',
      text: `${agent} may use ${listOf(tools)} unasked within ${describeBoundary(boundary)}, with no end date.`,
      fix: 'Withdraw the allowance, and give one for a day when it is needed.',
      place: { screen: 'agent', name: agent, tab: 'allowances' },
    }));
}

function givenCredentials({ database }: Services, agents: ActiveAgent[]): RowCause[] {
  const given = agentsGivenCredentials(database);
  return agents
    .filter(({ name, profile, createdAt }) => !profile.maskCredentials && (given.get(name) ?? 0) >= createdAt)
    .map(({ name }) => ({
      rows: ['MCP10'],
      rule: 'credential-in-result',
      status: 'Partial',
      text: `In the last week a result held what looks like a credential, and ${name} gets those unmasked.`,
      fix: 'Switch on "Hide credentials in results" for it, and replace that credential.',
      place: { screen: 'agent', name },
    }));
}
