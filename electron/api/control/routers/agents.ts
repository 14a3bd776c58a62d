import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { agentNameSchema, agentProfileSchema } from '#shared/agent-profile.ts';
import type { ProfileSuggestion } from '#shared/agent-views.ts';
import { sentArgumentsSchema } from '#shared/tool-definition.ts';
import { UserError } from '../../../base/user-error.ts';
import { maskDecision } from '../../../gate/call-record.ts';
import type { Explainer } from '../../../gate/explain.ts';
import { listTools } from '../../../gate/tool-list.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agent, Agents } from '../../../state/agents/agents.ts';
import { describePrincipal, type Principal } from '../../../state/agents/principal.ts';
import type { RepeatedFailures } from '../../../state/agents/repeated-failures.ts';
import { smallestProfile, usageOf } from '../../../state/agents/suggest-profile.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import type { ClientConversations } from '../../../state/exposure/client-conversations.ts';
import type { Conversations } from '../../../state/exposure/conversations.ts';
import type { Exposures } from '../../../state/exposure/exposures.ts';
import type { UserRules } from '../../../state/settings/user-rules.ts';
import type { Database } from '../../../storage/database.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import { agentViewOf, changeBetween, credentialQuestion, reachedBy } from '../views/agent-views.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

const WEEK_MS = 7 * 24 * 60 * 60_000;
const GETS_TOKEN = 'The terminal gets its token.';

const named = z.object({ name: z.string() });
const withProfile = named.extend({ profile: agentProfileSchema });

interface AgentsRouterInputs {
  agents: Agents;
  servers: Servers;
  explainer: Explainer;
  userRules: UserRules;
  exposures: Exposures;
  conversations: Conversations;
  clientConversations: ClientConversations;
  failures: RepeatedFailures;
  database: Database;
  mask: Mask;
  consents: Consents;
}

export function agentsRouter({
  agents,
  servers,
  explainer,
  userRules,
  exposures,
  conversations,
  clientConversations,
  failures,
  database,
  mask,
  consents,
}: AgentsRouterInputs) {
  const viewOf = (agent: Agent) =>
    agentViewOf({ agents, database, exposures, failures, clientConversations }, agent);

  /** An approval is for the agent that the person was shown. */
  function stillAsSeen(seen: Principal): Agent {
    const agent = agents.named(seen.name);
    if (agent.id === seen.id && isDeepStrictEqual(agent.profile, seen.profile)) return agent;
    throw new UserError(`${agent.name} was changed meanwhile. Look at it again, then repeat the change.`);
  }

  return router({
    list: anyCaller.query(() => agents.all().map((agent) => viewOf(agent))),

    get: anyCaller.input(named).query(({ input }) => viewOf(agents.named(input.name))),

    contract: anyCaller.input(named).query(({ input }) => ({
      tools: listTools(servers.offer(), agents.named(input.name).profile, userRules),
    })),

    /** Takes a tool by the name that agents call, or by its id. */
    explain: anyCaller
      .input(named.extend({ tool: z.string(), arguments: sentArgumentsSchema.optional() }))
      .query(({ input }) => {
        const byId = [...servers.offer().values()].find(({ id }) => id === input.tool);
        const agent = agents.named(input.name);
        return maskDecision(
          explainer.explain(agent, byId?.listing.name ?? input.tool, input.arguments),
          mask,
        );
      }),

    /** For any profile, saved or not. */
    reach: anyCaller.input(agentProfileSchema).query(({ input }) => reachedBy(servers, input)),

    preview: anyCaller
      .input(withProfile)
      .query(({ input }) => changeBetween(servers, agents.named(input.name).profile, input.profile)),

    /** Null if the agent has run nothing in the last week, or uses all that it has. */
    suggest: anyCaller.input(named).query(({ input }): ProfileSuggestion | null => {
      const agent = agents.named(input.name);
      // A removed agent may have had the same name.
      const since = Math.max(agent.createdAt, Date.now() - WEEK_MS);
      const usage = usageOf(database, agent.name, since);
      const profile = smallestProfile(agent.profile, reachedBy(servers, agent.profile), usage);
      if (usage.calls === 0 || isDeepStrictEqual(profile, agent.profile)) return null;
      return {
        profile,
        since,
        calls: usage.calls,
        lost: changeBetween(servers, agent.profile, profile).lost,
      };
    }),

    add: anyCaller
      .input(withProfile.extend({ name: agentNameSchema }))
      .mutation(async ({ ctx, input: { name, profile } }) => {
        agents.requireFreeName(name);
        agents.requireFreeSubjects(name, profile);
        await requireApproval(
          consents,
          ctx,
          credentialQuestion(servers, { title: `Add the agent ${name}`, gets: GETS_TOKEN }, profile),
        );
        return { name, token: agents.add(name, profile, ctx.caller) };
      }),

    /** `basis` is the profile that the change was made from, so that it cannot undo one made meanwhile. */
    update: anyCaller
      .input(withProfile.extend({ basis: agentProfileSchema }))
      .mutation(async ({ ctx, input: { name, profile, basis } }) => {
        const { id } = agents.named(name);
        const unchangedAgent = () => stillAsSeen({ id, name, profile: basis });
        agents.requireFreeSubjects(unchangedAgent().name, profile);
        const change = changeBetween(servers, basis, profile);
        if (change.widenings.length > 0)
          await requireApproval(consents, ctx, {
            title: `Widen the agent ${name}`,
            details: change.widenings,
            tools: change.gained,
          });
        agents.update(unchangedAgent(), profile, ctx.caller);
        return { ...change, agent: viewOf(agents.named(name)) };
      }),

    rotate: anyCaller.input(named).mutation(async ({ ctx, input }) => {
      const agent = agents.named(input.name);
      const asked = { title: `Give ${agent.name} a new token`, gets: GETS_TOKEN };
      await requireApproval(consents, ctx, credentialQuestion(servers, asked, agent.profile));
      return { name: agent.name, token: agents.rotate(stillAsSeen(agent), ctx.caller) };
    }),

    remove: anyCaller.input(named).mutation(async ({ ctx, input }) => {
      const agent = agents.named(input.name);
      const principals = agents.principalsOf(agent);
      agents.remove(agent, ctx.caller);
      conversations.forget(agent);
      await Promise.all(servers.all().flatMap((server) => principals.map(({ id }) => server.release(id))));
    }),

    clearExposure: anyCaller
      .input(named.extend({ subject: z.string().nullish() }))
      .mutation(async ({ ctx, input }) => {
        const agent = agents.named(input.name);
        const principal = agents
          .principalsOf(agent)
          .find(({ subject }) => subject === (input.subject ?? undefined));
        if (!principal) throw new UserError(`${agent.name} has no subject ${input.subject}.`);
        const exposure = exposures.of(principal);
        if (!conversations.isUnderWay(principal)) return;
        const details = [
          exposure
            ? `It has read untrusted content from ${exposure.tool}.`
            : 'It has read private data or changed files.',
          'Approve only if it has started a new conversation since.',
        ];
        await requireApproval(consents, ctx, {
          title: `Reset ${describePrincipal(principal)} for a new conversation`,
          details,
          tools: [],
        });
        conversations.reset(principal, ctx.caller);
      }),
  });
}
