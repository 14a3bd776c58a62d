import type { AgentProfile } from '#shared/agent-profile.ts';
import type { AgentView, ProfileChange, ReachedTool } from '#shared/agent-views.ts';
import { countOf } from '#shared/count.ts';
import { riskIn } from '#shared/levels.ts';
import { wideningsOf } from '#shared/widening.ts';
import { lastCallOf } from '../../../audit/audit-search.ts';
import type { ToolSource } from '../../../gate/call.ts';
import { obstacleTo } from '../../../policy/reach.ts';
import type { Agent, Agents } from '../../../state/agents/agents.ts';
import type { RepeatedFailures } from '../../../state/agents/repeated-failures.ts';
import type { ConsentQuestion } from '../../../state/approvals/consents.ts';
import type { ClientConversations } from '../../../state/exposure/client-conversations.ts';
import type { Exposures } from '../../../state/exposure/exposures.ts';
import type { Database } from '../../../storage/database.ts';

export function agentViewOf(
  {
    agents,
    database,
    exposures,
    failures,
    clientConversations,
  }: {
    agents: Agents;
    database: Database;
    exposures: Exposures;
    failures: RepeatedFailures;
    clientConversations: ClientConversations;
  },
  agent: Agent,
): AgentView {
  const principals = agents.principalsOf(agent);
  return {
    name: agent.name,
    ...agent.profile,
    createdAt: agent.createdAt,
    hasToken: agent.tokenHash !== null,
    hasStdioCredential: agent.stdioHash !== null,
    lastCallAt: lastCallOf(database, agent.name),
    exposure: exposures.of(agent),
    subjectExposures: principals.flatMap((principal) => {
      const exposure = exposures.of(principal);
      return exposure && principal.subject !== undefined ? [{ subject: principal.subject, exposure }] : [];
    }),
    repeatedFailure:
      principals.map(({ id }) => failures.latestOf(id)).find((failure) => failure !== null) ?? null,
    hooks: clientConversations.activityOf(agent),
  };
}

/** Every tool, and every server's prompts, resources and instructions, with what keeps this profile from it. */
export function reachedBy(tools: ToolSource, profile: AgentProfile): ReachedTool[] {
  return [...tools.offer().values(), ...tools.features()]
    .map((offered) => {
      const { id, source, fingerprint, posture } = offered;
      const { effect, labels } = posture;
      const obstacle = obstacleTo(offered, profile);
      return {
        id,
        name: 'listing' in offered ? offered.listing.name : id,
        source,
        fingerprint,
        risk: riskIn(posture),
        effect,
        labels,
        obstacle: obstacle && { kind: obstacle.kind, reason: obstacle.reason },
      };
    })
    .toSorted((a, b) => a.id.localeCompare(b.id));
}

export function changeBetween(tools: ToolSource, before: AgentProfile, after: AgentProfile): ProfileChange {
  const [was, now] = [reachedBy(tools, before), reachedBy(tools, after)];
  return {
    widenings: wideningsOf(before, after),
    gained: now.filter((tool, index) => !tool.obstacle && was[index]?.obstacle),
    lost: now.filter((tool, index) => tool.obstacle && !was[index]?.obstacle),
  };
}

/** What a person is shown before a terminal gets a way to act as an agent. */
export function credentialQuestion(
  toolSource: ToolSource,
  { title, gets }: { title: string; gets: string },
  profile: AgentProfile,
): ConsentQuestion {
  const { tools, except, scopes, maxRisk, aboveCap, ratePerMinute, flowGuard, elicit, subjects } = profile;
  const listed = (items: string[], sentence: (list: string) => string) =>
    items.length > 0 ? [sentence(items.join(', '))] : [];
  return {
    title,
    details: [
      gets,
      `It may use ${tools.join(', ') || 'nothing'} up to ${maxRisk}${scopes ? `, within ${scopes.join(', ')}` : ''}.`,
      ...listed(except, (list) => `It may not use ${list}.`),
      ...listed(
        aboveCap.map(({ tool }) => tool),
        (list) => `Above its cap it may use ${list}.`,
      ),
      `It may make ${countOf(ratePerMinute, 'call')} a minute, and its flow guard is ${flowGuard}.`,
      ...(elicit ? ['Its own client may approve its calls below L5, and can do so without you.'] : []),
      ...listed(subjects, (list) => `Access tokens for ${list} act as it.`),
    ],
    tools: reachedBy(toolSource, profile).filter(({ obstacle }) => !obstacle),
  };
}
