import { z } from 'zod';
import { APPROVAL_MODES, sentArgumentsSchema } from '#shared/tool-definition.ts';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema, type ServerView } from '#shared/upstream/server-views.ts';
import { UserError } from '../../../base/user-error.ts';
import { maskedConfig, withSecretsOf } from '../../../tools/servers/launch-values.ts';
import { offerTool } from '../../../tools/servers/offer.ts';
import type { ReviewedTool } from '../../../tools/servers/review.ts';
import { questionAnswerSchema } from '../../../tools/servers/server-questions.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import { requireUnchanged } from '../require-unchanged.ts';
import { acceptQuestion, changeQuestion, launchQuestion, settingsQuestion } from '../server-consents.ts';
import { summaryOf, viewOf } from '../server-views.ts';
import { anyCaller, requireYes, router, servingOf, windowOnly, type ControlContext } from '../trpc.ts';

const named = z.object({ name: z.string() });

const acceptInput = named.extend({
  items: z.array(named.extend({ fingerprint: z.string() })),
  acceptWarnings: z.boolean().default(false),
  approval: z.enum(APPROVAL_MODES).optional(),
  trustContent: z.boolean().optional(),
});

export const serversRouter = router({
  list: anyCaller.query(({ ctx }) => ctx.servers.all().map((server) => summaryOf(ctx, server))),

  get: anyCaller.input(named).query(({ ctx, input }) => viewOf(ctx, ctx.servers.named(input.name))),

  stderr: anyCaller.input(named).query(({ ctx, input }) => ctx.servers.named(input.name).stderr()),

  /** Connects if need be, and reads its definitions again. One that is switched off stays off. */
  refresh: anyCaller.input(named).mutation(({ ctx, input }) => refreshed(ctx, ctx.servers.named(input.name))),

  restart: anyCaller.input(named).mutation(async ({ ctx, input }) => {
    const server = ctx.servers.named(input.name);
    await server.disconnect();
    return refreshed(ctx, server);
  }),

  /** Without `start`, it is only stored, switched off. */
  add: anyCaller
    .input(z.object({ config: serverConfigSchema, start: z.boolean() }))
    .mutation(async ({ ctx, input: { config, start } }) => {
      ctx.serverPolicy.requireFreeName(config.name);
      if (start) await requireYes(ctx, launchQuestion(`Add the server ${config.name}`, config));
      return refreshed(ctx, await ctx.serverPolicy.add(config, start, ctx.caller));
    }),

  update: anyCaller
    .input(z.object({ config: serverConfigSchema, basis: serverConfigSchema.optional() }))
    .mutation(async ({ ctx, input }) => {
      const server = ctx.servers.named(input.config.name);
      const [what, before] = [`The settings of ${server.name}`, server.config];
      requireUnchanged(what, input.basis, maskedConfig(before));
      const config = withSecretsOf(before, input.config);
      await requireYes(ctx, settingsQuestion(ctx, before, config));
      requireUnchanged(what, before, server.config);
      await ctx.serverPolicy.update(server, config, ctx.caller);
      return refreshed(ctx, server);
    }),

  setEnabled: anyCaller
    .input(named.extend({ enabled: z.boolean() }))
    .mutation(async ({ ctx, input: { name, enabled } }) => {
      const server = ctx.servers.named(name);
      if (enabled && !server.record.enabled)
        await requireYes(ctx, launchQuestion(`Start the server ${server.name}`, server.config));
      await ctx.serverPolicy.setEnabled(server, enabled, ctx.caller);
      return refreshed(ctx, server);
    }),

  remove: anyCaller
    .input(named)
    .mutation(({ ctx, input }) => ctx.serverPolicy.remove(ctx.servers.named(input.name), ctx.caller)),

  /** Accepts what can be accepted, and says why not the rest. */
  accept: anyCaller.input(acceptInput).mutation(async ({ ctx, input }) => {
    const server = ctx.servers.named(input.name);
    const { acceptable, refused } = ctx.serverPolicy.judge(server, input);
    const names = new Set(acceptable.map(({ name }) => name));
    if (names.size > 0) await requireYes(ctx, acceptQuestion(ctx, server, names, input));
    const items = input.items.filter(({ name }) => names.has(name));
    return {
      refused: [...refused, ...ctx.serverPolicy.accept(server, { ...input, items }, ctx.caller)],
      server: viewOf(ctx, server),
    };
  }),

  reject: anyCaller.input(named.extend({ items: z.array(z.string()) })).mutation(({ ctx, input }) => {
    const server = ctx.servers.named(input.name);
    ctx.serverPolicy.reject(server, input.items, ctx.caller);
    return viewOf(ctx, server);
  }),

  choose: anyCaller
    .input(
      named.extend({ tool: z.string(), choices: toolChoicesSchema, basis: toolChoicesSchema.optional() }),
    )
    .mutation(async ({ ctx, input }) => {
      const server = ctx.servers.named(input.name);
      const tool = toolOf(ctx, server, input.tool);
      const what = `The settings of ${server.name}/${tool.name}`;
      requireUnchanged(what, input.basis, tool.choices);
      await requireYes(
        ctx,
        changeQuestion(`Change how ${server.name}/${tool.name} is offered`, tool.choices, input.choices),
      );
      requireUnchanged(what, tool.choices, toolOf(ctx, server, input.tool).choices);
      ctx.serverPolicy.choose(server, tool, input.choices, ctx.caller);
      return viewOf(ctx, server);
    }),

  /** A real call, through the gate, of the tool as the server offers it now. Pressing Run is the person's yes. */
  try: windowOnly
    .input(named.extend({ tool: z.string(), arguments: sentArgumentsSchema }))
    .mutation(async ({ ctx, input }) => {
      const server = ctx.servers.named(input.name);
      const tool = toolOf(ctx, server, input.tool);
      const stands = () => toolOf(ctx, server, input.tool).fingerprint === tool.fingerprint;
      const draft = {
        ...offerTool(
          { ...tool, served: tool.live, accepted: undefined },
          { server, setup: server.setup(), mask: ctx.mask, stands },
        ),
        withheld: null,
      };
      const { callId, outcome, result, durationMs } = await ctx.gate.call({
        credential: { draft },
        name: tool.exposedAs,
        args: input.arguments,
        cancelled: ctx.ended,
      });
      return { callId, outcome, result, durationMs };
    }),

  /** Opens the server's sign-in page. `url` is null if no person was needed. */
  signIn: anyCaller.input(named).mutation(async ({ ctx, input }) => {
    const serving = servingOf(ctx);
    const url = await ctx.servers.named(input.name).signIn.begin();
    const opened =
      url !== null &&
      (await serving.openUrl(url).then(
        () => true,
        () => false,
      ));
    return { url, opened };
  }),

  /** Returns when the browser has come back from that page, and throws if the sign-in failed. */
  awaitSignIn: anyCaller
    .input(named)
    .mutation(({ ctx, input }) => ctx.servers.named(input.name).signIn.ended(ctx.ended)),

  questions: windowOnly.query(({ ctx }) => ctx.questions.views()),

  /** Accepting a question in URL mode opens its page. */
  answerQuestion: windowOnly
    .input(questionAnswerSchema.extend({ id: z.string() }))
    .mutation(async ({ ctx, input: { id, ...answer } }) => {
      const { request } = ctx.questions.get(id);
      if (request.mode === 'url' && answer.action === 'accept') await servingOf(ctx).openUrl(request.url);
      ctx.questions.answer(id, answer);
    }),

  signOut: anyCaller.input(named).mutation(async ({ ctx, input }) => {
    const server = ctx.servers.named(input.name);
    const before = { scopes: server.connection().status().oauthScopes };
    await server.connection().signOut();
    ctx.audit.append({
      type: 'policy',
      action: 'server.sign-out',
      summary: `Signed out of ${server.name}`,
      before,
      after: null,
      by: ctx.caller,
    });
  }),
});

async function refreshed(context: ControlContext, server: UpstreamServer): Promise<ServerView> {
  if (server.record.enabled) await server.connection().refresh();
  return viewOf(context, server);
}

function toolOf({ servers }: ControlContext, server: UpstreamServer, name: string): ReviewedTool {
  const tool = servers.reviewOf(server).tools.find((each) => each.name === name);
  if (!tool)
    throw new UserError(
      `${server.name} has no tool named ${name}. See "gatehouse server show ${server.name}".`,
    );
  return tool;
}
