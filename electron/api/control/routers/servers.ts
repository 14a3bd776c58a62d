import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { GRANT_KINDS, withGrants } from '#shared/program-grants.ts';
import { APPROVAL_MODES, sentArgumentsSchema } from '#shared/tool-definition.ts';
import { serverConfigSchema, launchSchema } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema, type ServerView } from '#shared/upstream/server-views.ts';
import type { AuditLog } from '../../../audit/audit-log.ts';
import { UserError } from '../../../base/user-error.ts';
import type { Gate } from '../../../gate/gate.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { Consents } from '../../../state/approvals/consents.ts';
import { maskedConfig, withSecretsOf } from '../../../tools/servers/launch-values.ts';
import { toRunnableTool } from '../../../tools/servers/offer.ts';
import type { ReviewedTool } from '../../../tools/servers/review.ts';
import type { ServerGrants } from '../../../tools/servers/server-grants.ts';
import type { ServerPolicy } from '../../../tools/servers/server-policy.ts';
import { questionAnswerSchema, type ServerQuestions } from '../../../tools/servers/server-questions.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import type { SetUp } from '../set-up/set-up.ts';
import { forecastOf } from '../views/outlook.ts';
import { describeToolChanges } from '../views/server-changes.ts';
import { acceptQuestion, launchQuestion, settingsQuestion } from '../views/server-questions.ts';
import { summaryOf, viewOf } from '../views/server-views.ts';
import { requireUnchanged } from './require-unchanged.ts';
import { anyCaller, requireApproval, router, servingOf, windowOnly } from './trpc.ts';

const named = z.object({ name: z.string() });

const acceptInput = named.extend({
  items: z.array(named.extend({ fingerprint: z.string() })),
  acceptWarnings: z.boolean().default(false),
  approval: z.enum(APPROVAL_MODES).optional(),
  trustContent: z.boolean().optional(),
});

interface ServersRouterInputs {
  setUp: SetUp;
  servers: Servers;
  grants: ServerGrants;
  serverPolicy: ServerPolicy;
  questions: ServerQuestions;
  agents: Agents;
  gate: Gate;
  audit: AuditLog;
  mask: Mask;
  consents: Consents;
}

export function serversRouter({
  setUp,
  servers,
  grants,
  serverPolicy,
  questions,
  agents,
  gate,
  audit,
  mask,
  consents,
}: ServersRouterInputs) {
  const view = (server: UpstreamServer) => viewOf({ servers, agents, mask }, server);

  async function refreshed(server: UpstreamServer): Promise<ServerView> {
    if (server.record.enabled) await server.connection().refresh();
    return view(server);
  }

  function toolOf(server: UpstreamServer, name: string): ReviewedTool {
    const tool = servers.reviewOf(server).tools.find((each) => each.name === name);
    if (!tool)
      throw new UserError(
        `${server.name} has no tool named ${name}. See "gatehouse server show ${server.name}".`,
      );
    return tool;
  }

  return router({
    list: anyCaller.query(() => servers.all().map((server) => summaryOf(servers, server))),

    get: anyCaller.input(named).query(({ input }) => view(servers.named(input.name))),

    forecast: windowOnly.input(z.object({ launch: launchSchema })).query(({ input }) =>
      forecastOf(
        input.launch,
        agents.all().map(({ profile }) => profile),
        grants.viewOf(grants.pin(serverConfigSchema.parse({ name: 'new', launch: input.launch }))),
      ),
    ),

    stderr: anyCaller.input(named).query(({ input }) => servers.named(input.name).stderr()),

    /** Connects if need be, and reads its definitions again. One that is disabled stays so. */
    refresh: anyCaller.input(named).mutation(({ input }) => refreshed(servers.named(input.name))),

    restart: anyCaller.input(named).mutation(async ({ input }) => {
      const server = servers.named(input.name);
      await server.disconnect();
      return refreshed(server);
    }),

    /** Without `start`, it is only stored, disabled. */
    add: anyCaller
      .input(z.object({ config: serverConfigSchema, start: z.boolean() }))
      .mutation(async ({ ctx, input: { config, start } }) => {
        serverPolicy.requireFreeName(config.name);
        const pinned = grants.pin(config);
        if (start)
          await requireApproval(
            consents,
            ctx,
            launchQuestion(`Add the server ${config.name}`, pinned, grants.viewOf(pinned)),
          );
        if (!isDeepStrictEqual(grants.pin(config), pinned))
          throw new UserError(
            'A path in its launch leads somewhere else than when you were asked. Add it again.',
          );
        return refreshed(await serverPolicy.add(config, start, ctx.caller));
      }),

    /** What a server would be granted if it were added like this. */
    propose: windowOnly.input(serverConfigSchema).query(({ input }) => grants.viewOf(grants.pin(input))),

    /** What a stored server would be granted after an update to this. */
    proposeUpdate: windowOnly.input(serverConfigSchema).query(({ input }) => {
      const before = servers.named(input.name).config;
      return grants.viewOf(grants.pin(withSecretsOf(before, input), before));
    }),

    /** Grants what the sandbox has denied it. */
    grant: windowOnly
      .input(named.extend({ kind: z.enum(GRANT_KINDS), value: z.string() }))
      .mutation(async ({ ctx, input: { name, kind, value } }) => {
        const server = servers.named(name);
        const { config } = server;
        const granted = grants.pin(
          { ...config, sandbox: withGrants(config.sandbox, { [kind]: [value] }) },
          config,
        );
        if (!granted.sandbox[kind].includes(value))
          throw new UserError(
            `${value} leads somewhere else than when it was denied, so it was not granted.`,
          );
        await serverPolicy.update(server, granted, ctx.caller);
        return refreshed(server);
      }),

    update: anyCaller
      .input(
        z.object({
          config: serverConfigSchema,
          basis: serverConfigSchema.optional(),
          proposeAnew: z.boolean().default(false),
        }),
      )
      .mutation(async ({ ctx, input }) => {
        const server = servers.named(input.config.name);
        const [what, before] = [`The settings of ${server.name}`, server.config];
        requireUnchanged(what, input.basis, maskedConfig(before));
        const edited = withSecretsOf(before, input.config);
        const config = grants.pin(edited, input.proposeAnew ? undefined : before);
        await requireApproval(consents, ctx, settingsQuestion(mask, before, config));
        requireUnchanged(what, before, server.config);
        await serverPolicy.update(server, config, ctx.caller);
        return refreshed(server);
      }),

    setEnabled: anyCaller
      .input(named.extend({ enabled: z.boolean() }))
      .mutation(async ({ ctx, input: { name, enabled } }) => {
        const server = servers.named(name);
        if (enabled && !server.record.enabled)
          await requireApproval(
            consents,
            ctx,
            launchQuestion(`Start the server ${server.name}`, server.config, grants.viewOf(server.config)),
          );
        await serverPolicy.setEnabled(server, enabled, ctx.caller);
        return refreshed(server);
      }),

    remove: anyCaller
      .input(named)
      .mutation(({ ctx, input }) => serverPolicy.remove(servers.named(input.name), ctx.caller)),

    /** Accepts what can be accepted, and says why not the rest. */
    accept: anyCaller.input(acceptInput).mutation(async ({ ctx, input }) => {
      const server = servers.named(input.name);
      const { acceptable, refused } = serverPolicy.judge(server, input);
      const names = new Set(acceptable.map(({ name }) => name));
      if (names.size > 0) await requireApproval(consents, ctx, acceptQuestion(view(server), names, input));
      const items = input.items.filter(({ name }) => names.has(name));
      const unaccepted = serverPolicy.accept(server, { ...input, items }, ctx.caller);
      setUp.acceptPinned(server);
      return { refused: [...refused, ...unaccepted], server: view(server) };
    }),

    reject: anyCaller.input(named.extend({ items: z.array(z.string()) })).mutation(({ ctx, input }) => {
      const server = servers.named(input.name);
      serverPolicy.reject(server, input.items, ctx.caller);
      setUp.acceptPinned(server);
      return view(server);
    }),

    choose: anyCaller
      .input(
        named.extend({ tool: z.string(), choices: toolChoicesSchema, basis: toolChoicesSchema.optional() }),
      )
      .mutation(async ({ ctx, input }) => {
        const server = servers.named(input.name);
        const tool = toolOf(server, input.tool);
        const what = `The settings of ${server.name}/${tool.name}`;
        requireUnchanged(what, input.basis, tool.choices);
        await requireApproval(consents, ctx, {
          title: `Change the settings of ${server.name}/${tool.name}`,
          details: describeToolChanges(tool.choices, input.choices),
          tools: [],
        });
        requireUnchanged(what, tool.choices, toolOf(server, input.tool).choices);
        serverPolicy.choose(server, tool, input.choices, ctx.caller);
        return view(server);
      }),

    /** A real call, through the gate, of the tool as the server offers it now. Pressing Run counts as approval. */
    try: windowOnly
      .input(named.extend({ tool: z.string(), arguments: sentArgumentsSchema }))
      .mutation(async ({ ctx, input }) => {
        const server = servers.named(input.name);
        const tool = toolOf(server, input.tool);
        const isAsAccepted = () => toolOf(server, input.tool).fingerprint === tool.fingerprint;
        const draft = {
          ...toRunnableTool(
            { ...tool, served: tool.live, accepted: undefined },
            { server, setup: server.setup(), mask, isAsAccepted },
          ),
          withheld: null,
        };
        const { callId, outcome, result, durationMs } = await gate.call({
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
      const url = await servers.named(input.name).signIn.begin();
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
      .mutation(({ ctx, input }) => servers.named(input.name).signIn.ended(ctx.ended)),

    questions: windowOnly.query(() => questions.views()),

    /** Accepting a question in URL mode opens its page. */
    answerQuestion: windowOnly
      .input(questionAnswerSchema.extend({ id: z.string() }))
      .mutation(async ({ ctx, input: { id, ...answer } }) => {
        const { request } = questions.get(id);
        if (request.mode === 'url' && answer.action === 'accept') await servingOf(ctx).openUrl(request.url);
        questions.answer(id, answer);
      }),

    signOut: anyCaller.input(named).mutation(async ({ ctx, input }) => {
      const server = servers.named(input.name);
      const before = { scopes: server.connection().status().oauthScopes };
      await server.connection().signOut();
      audit.append({
        type: 'policy',
        action: 'server.sign-out',
        summary: `Signed out of ${server.name}`,
        before,
        after: null,
        by: ctx.caller,
      });
    }),
  });
}
