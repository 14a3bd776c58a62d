import { issuerSchema } from '#shared/issuer.ts';
import type { AccessTokens } from '../../../state/agents/access-tokens.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import { discoverIssuer } from '../../../state/agents/discover-issuer.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import { anyCaller, requireApproval, router } from './trpc.ts';

interface IssuerRouterInputs {
  accessTokens: AccessTokens;
  agents: Agents;
  consents: Consents;
}

export function issuerRouter({ accessTokens, agents, consents }: IssuerRouterInputs) {
  return router({
    get: anyCaller.query(() => accessTokens.issuer()),

    set: anyCaller.input(issuerSchema).mutation(async ({ ctx, input }) => {
      const mapped = agents.all().filter(({ profile }) => profile.subjects.length > 0);
      const details = [
        `Whoever can sign as ${input.issuer} can act as each agent that has a subject.`,
        ...mapped.map(({ name, profile }) => `${profile.subjects.join(', ')} acts as ${name}.`),
        ...(input.jwksUri === null ? [] : [`Its keys are read from ${input.jwksUri}.`]),
        ...(input.audience === null ? [] : [`Tokens issued for ${input.audience} are accepted.`]),
        ...(input.ignoreScopes ? ["A token's scopes do not narrow it."] : []),
      ];
      await requireApproval(consents, ctx, {
        title: `Accept access tokens from ${input.issuer}`,
        details,
        tools: [],
      });
      const issuer = await discoverIssuer(input, accessTokens.fetch);
      accessTokens.setIssuer(issuer, ctx.caller);
      return issuer;
    }),

    remove: anyCaller.mutation(({ ctx }) => {
      if (accessTokens.issuer()) accessTokens.setIssuer(null, ctx.caller);
    }),
  });
}
