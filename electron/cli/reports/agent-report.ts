import type { AgentView, ProfileChange, ReachedTool } from '#shared/agent-views.ts';
import { describeRisk } from '#shared/levels.ts';
import { table } from '../common/output.ts';

export function agentTable(agents: AgentView[]): string[] {
  const rows = agents.map((agent) => [
    agent.name,
    toolsOf(agent),
    agent.scopes?.join(',') ?? 'any',
    agent.maxRisk,
    `${agent.ratePerMinute}/min`,
    agent.flowGuard,
    statesOf(agent).join('; '),
  ]);
  return table(
    ['NAME', 'TOOLS', 'SCOPES', 'CAP', 'RATE', 'FLOW GUARD', 'STATE'],
    rows,
    'No agents. Make one with "gatehouse agent add".',
  );
}

export function agentReport(agent: AgentView, tools: ReachedTool[]): string[] {
  const rates = agent.toolRates.map(({ tools: pattern, perMinute }) => `; ${pattern} ${perMinute}`).join('');
  const facts = {
    Tools: toolsOf(agent),
    Scopes: agent.scopes?.join(', ') ?? 'any',
    Cap: [agent.maxRisk, ...agent.aboveCap.map(({ tool }) => `and ${tool}`)].join(', '),
    Rate: `${agent.ratePerMinute} a minute${rates}; ${agent.maxConcurrent} at once`,
    Approvals: `held for ${agent.holdSeconds} s${agent.elicit ? ', also asked in its client' : ''}`,
    'Flow guard': `${agent.flowGuard}${agent.trustedStart ? ', trusted at the start' : ''}`,
    Credentials: `${agent.maskCredentials ? 'masked' : 'shown'} in results`,
    Subjects: agent.subjects.join(', '),
    State: statesOf(agent).join('; '),
  };
  const rows = tools.map(({ id, risk, effect, obstacle }) => [
    id,
    describeRisk(risk),
    effect,
    obstacle ? `no. ${obstacle.reason}` : 'yes',
  ]);
  return [
    agent.name,
    ...Object.entries(facts).flatMap(([name, value]) =>
      value === '' ? [] : `  ${name.padEnd(11)}  ${value}`,
    ),
    '',
    ...table(['TOOL', 'LEVEL', 'EFFECT', 'REACHES IT'], rows, 'There are no tools yet.'),
  ];
}

export function changeReport({ widenings, gained, lost }: ProfileChange): string[] {
  const listed = (verb: string, tools: ReachedTool[]) =>
    tools.length > 0 ? [verb, ...tools.map(({ id, risk }) => `  ${id}  ${describeRisk(risk)}`)] : [];
  return [...widenings, ...listed('It gains:', gained), ...listed('It loses:', lost)];
}

function toolsOf({ tools, except }: AgentView): string {
  return `${tools.join(',') || 'none'}${except.length > 0 ? ` except ${except.join(',')}` : ''}`;
}

function statesOf({ expiresAt, exposure, subjectExposures, repeatedFailure, hasToken }: AgentView): string[] {
  return [
    expiresAt !== null &&
      (expiresAt <= Date.now() ? 'expired' : `expires ${new Date(expiresAt).toISOString()}`),
    exposure && `has read untrusted content from ${exposure.tool}`,
    ...subjectExposures.map(
      (exposed) => `${exposed.subject} has read untrusted content from ${exposed.exposure.tool}`,
    ),
    repeatedFailure && `keeps repeating a failing ${repeatedFailure.tool}`,
    !hasToken && 'no token',
  ].filter((state) => typeof state === 'string');
}
