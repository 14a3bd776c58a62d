import { issuerSchema } from '#shared/issuer.ts';
import { discoverIssuer } from '../../../state/agents/discover-issuer.ts';
import { anyCaller, requireYes, router } from '../trpc.ts';

export const issuerRouter = router({
  get: anyCaller.query(({ ctx }) => ctx.accessTokens.issuer()),

  set: anyCaller.input(issuerSchema).mutation(async ({ ctx, input }) => {
    const mapped = ctx.agents.all().filter(({ profile }) => profile.subjects.length > 0);
    const details = [
      `Whoever can sign as ${input.issuer} can act as each agent that has a subject.`,
      ...mapped.map(({ name, profile }) => `${profile.subjects.join(', ')} acts as ${name}.`),
      ...(input.jwksUri === null ? [] : [`Its keys are read from ${input.jwksUri}.`]),
      ...(input.audience === null ? [] : [`Tokens issued for ${input.audience} are taken.`]),
      ...(input.ignoreScopes ? ["A token's scopes do not narrow it."] : []),
    ];
    await requireYes(ctx, { title: `Take access tokens from ${input.issuer}`, details, tools: [] });
    const issuer = await discoverIssuer(input);
    ctx.accessTokens.setIssuer(issuer, ctx.caller);
    return issuer;
  }),

  remove: anyCaller.mutation(({ ctx }) => {
    if (ctx.accessTokens.issuer()) ctx.accessTokens.setIssuer(null, ctx.caller);
  }),
});
