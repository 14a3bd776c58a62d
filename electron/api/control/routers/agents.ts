import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { agentNameSchema, agentProfileSchema } from '#shared/agent-profile.ts';
import type { ProfileSuggestion } from '#shared/agent-views.ts';
import { sentArgumentsSchema } from '#shared/tool-definition.ts';
import { UserError } from '../../../base/user-error.ts';
import { maskDecision } from '../../../gate/call-record.ts';
import { listTools } from '../../../gate/tool-list.ts';
import type { Agent } from '../../../state/agents/agents.ts';
import { describePrincipal, type Principal } from '../../../state/agents/principal.ts';
import { smallestProfile, usageOf } from '../../../state/agents/suggest-profile.ts';
import { agentViewOf, changeBetween, credentialQuestion, reachedBy } from '../agent-views.ts';
import { anyCaller, requireYes, router, type Services } from '../trpc.ts';

const WEEK_MS = 7 * 24 * 60 * 60_000;
const GETS_TOKEN = 'The terminal gets its token.';

const named = z.object({ name: z.string() });
const withProfile = named.extend({ profile: agentProfileSchema });

export const agentsRouter = router({
  list: anyCaller.query(({ ctx }) => ctx.agents.all().map((agent) => agentViewOf(ctx, agent))),

  get: anyCaller.input(named).query(({ ctx, input }) => agentViewOf(ctx, ctx.agents.named(input.name))),

  contract: anyCaller
    .input(named)
    .query(({ ctx, input }) => ({ tools: listTools(ctx.offer(), ctx.agents.named(input.name).profile) })),

  /** Takes a tool by the name that agents call, or by its id. */
  explain: anyCaller
    .input(named.extend({ tool: z.string(), arguments: sentArgumentsSchema.optional() }))
    .query(({ ctx, input }) => {
      const byId = [...ctx.offer().values()].find(({ id }) => id === input.tool);
      const agent = ctx.agents.named(input.name);
      return maskDecision(
        ctx.explainer.explain(agent, byId?.listing.name ?? input.tool, input.arguments),
        ctx.mask,
      );
    }),

  /** For any profile, saved or not. */
  reach: anyCaller.input(agentProfileSchema).query(({ ctx, input }) => reachedBy(ctx, input)),

  preview: anyCaller
    .input(withProfile)
    .query(({ ctx, input }) => changeBetween(ctx, ctx.agents.named(input.name).profile, input.profile)),

  /** Null if the agent has run nothing in the last week, or uses all that it has. */
  suggest: anyCaller.input(named).query(({ ctx, input }): ProfileSuggestion | null => {
    const agent = ctx.agents.named(input.name);
    // A removed agent may have had the same name.
    const since = Math.max(agent.createdAt, Date.now() - WEEK_MS);
    const usage = usageOf(ctx.database, agent.name, since);
    const profile = smallestProfile(agent.profile, reachedBy(ctx, agent.profile), usage);
    if (usage.calls === 0 || isDeepStrictEqual(profile, agent.profile)) return null;
    return { profile, since, calls: usage.calls, lost: changeBetween(ctx, agent.profile, profile).lost };
  }),

  add: anyCaller
    .input(withProfile.extend({ name: agentNameSchema }))
    .mutation(async ({ ctx, input: { name, profile } }) => {
      ctx.agents.requireFreeName(name);
      ctx.agents.requireFreeSubjects(name, profile);
      await requireYes(
        ctx,
        credentialQuestion(ctx, { title: `Add the agent ${name}`, gets: GETS_TOKEN }, profile),
      );
      return { name, token: ctx.agents.add(name, profile, ctx.caller) };
    }),

  /** `basis` is the profile that the change was made from, so that it cannot undo one made meanwhile. */
  update: anyCaller
    .input(withProfile.extend({ basis: agentProfileSchema }))
    .mutation(async ({ ctx, input: { name, profile, basis } }) => {
      const { id } = ctx.agents.named(name);
      const unchangedAgent = () => stillAsSeen(ctx, { id, name, profile: basis });
      ctx.agents.requireFreeSubjects(unchangedAgent().name, profile);
      const change = changeBetween(ctx, basis, profile);
      if (change.widenings.length > 0)
        await requireYes(ctx, {
          title: `Widen the agent ${name}`,
          details: change.widenings,
          tools: change.gained,
        });
      ctx.agents.update(unchangedAgent(), profile, ctx.caller);
      return { ...change, agent: agentViewOf(ctx, ctx.agents.named(name)) };
    }),

  rotate: anyCaller.input(named).mutation(async ({ ctx, input }) => {
    const agent = ctx.agents.named(input.name);
    const asked = { title: `Give ${agent.name} a new token`, gets: GETS_TOKEN };
    await requireYes(ctx, credentialQuestion(ctx, asked, agent.profile));
    return { name: agent.name, token: ctx.agents.rotate(stillAsSeen(ctx, agent), ctx.caller) };
  }),

  remove: anyCaller.input(named).mutation(async ({ ctx, input }) => {
    const agent = ctx.agents.named(input.name);
    const principals = ctx.agents.principalsOf(agent);
    ctx.agents.remove(agent, ctx.caller);
    ctx.exposures.forget(agent);
    await Promise.all(ctx.servers.all().flatMap((server) => principals.map(({ id }) => server.release(id))));
  }),

  clearExposure: anyCaller
    .input(named.extend({ subject: z.string().nullish() }))
    .mutation(async ({ ctx, input }) => {
      const agent = ctx.agents.named(input.name);
      const principal = ctx.agents
        .principalsOf(agent)
        .find(({ subject }) => subject === (input.subject ?? undefined));
      if (!principal) throw new UserError(`${agent.name} has no subject ${input.subject}.`);
      const exposure = ctx.exposures.of(principal);
      if (!exposure) return;
      const details = [
        `It has read text from ${exposure.tool} that a stranger may have written.`,
        'Say yes only if it has started a new conversation since.',
      ];
      await requireYes(ctx, {
        title: `Clear the exposure of ${describePrincipal(principal)}`,
        details,
        tools: [],
      });
      ctx.exposures.clear(principal, ctx.caller);
    }),
});

/** A yes is for the agent that the person was shown. */
function stillAsSeen({ agents }: Services, seen: Principal): Agent {
  const agent = agents.named(seen.name);
  if (agent.id === seen.id && isDeepStrictEqual(agent.profile, seen.profile)) return agent;
  throw new UserError(`${agent.name} was changed meanwhile. Look at it again, then repeat the change.`);
}
