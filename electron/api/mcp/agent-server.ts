// oxlint-disable typescript/no-deprecated -- the low-level Server is the SDK's way to serve tools that it does not hold
import {
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  ResourceNotFoundError,
  type CompleteRequestParams,
  type CompleteResult,
  type GetPromptResult,
  type InputRequiredResult,
  type ReadResourceResult,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { VERSION } from '../../base/installation.ts';
import { fieldsOf } from '../../base/json.ts';
import type { Answer } from '../../gate/call.ts';
import type { Gate } from '../../gate/gate.ts';
import { listPrompts, promptsOf, templatesOf } from './accepted-text.ts';
import type { Caller } from './caller.ts';
import { claimsOf } from './claims.ts';
import { sessionlessChannel, sessionChannel, type ClientChannel } from './client-channel.ts';
import { ExactServer } from './exact-server.ts';
import type { Start } from './open-call.ts';
import type { ParkedCalls } from './parked-calls.ts';
import { forModernClient, featureReply, toolReply } from './replies.ts';
import type { ResourceDirectory } from './resource-directory.ts';
import type { Subscriptions } from './subscriptions.ts';

/** All of them always: a client learns them once, and a server may be added at any time. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** What all of one agent's clients share. */
export interface AgentContext {
  gate: Gate;
  caller: Caller;
  parked: ParkedCalls;
  directory: ResourceDirectory;
  subscriptions: Subscriptions;
  /** How long a client has to answer a question. */
  answerMs: number;
}

/** How the client is connected. A `sessionless` one speaks 2025 and cannot be asked anything. */
export type Connection =
  | { kind: 'modern' | 'sessionless' }
  | { kind: 'session'; onCancelled: (context: ServerContext) => void };

/**
 * The MCP server that one agent sees. Every tool call arrives at its `tools/call` handler, which hands it to the gate.
 * The 2026 revision makes a server for most requests, so it is the low-level kind,
 * with the same few handlers however many tools there are.
 */
export function createAgentServer(agent: AgentContext, connection: Connection, instructions: string): Server {
  const { gate, caller, parked, directory, subscriptions, answerMs } = agent;
  const server = new ExactServer(
    { name: 'gatehouse', title: 'Gatehouse', version: VERSION },
    { capabilities: CAPABILITIES, instructions },
  );

  server.setRequestHandler('tools/list', () => ({ tools: caller.tools() }));

  server.setRequestHandler('tools/call', ({ params: { name } }, context) => {
    const args = server.argumentsOf(context);
    return runInteractive(
      context,
      [name, args],
      (channel) => caller.track(channel, (origin) => gate.call({ ...origin, name, args })),
      (answer) => server.projectCallToolResult(toolReply(answer), caller.outputSchemaOf(name)),
    );
  });

  server.setRequestHandler('prompts/list', () => ({ prompts: listPrompts(caller.features(':prompts')) }));

  server.setRequestHandler('prompts/get', ({ params: { name, arguments: args } }, context) =>
    runInteractive(
      context,
      [name, args ?? {}],
      (channel) => {
        const found = findPrompt(caller, name);
        const params = { name: found?.prompt.name ?? name, ...(args && { arguments: args }) };
        return caller.request(found?.feature, { method: 'prompts/get' }, params, channel);
      },
      (answer) => featureReply<GetPromptResult>(answer, () => unknown(`prompt: ${name}`)),
    ),
  );

  server.setRequestHandler('resources/list', async () => ({ resources: await directory.list() }));

  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: caller.features(':resources').flatMap(templatesOf),
  }));

  server.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
    runInteractive(
      context,
      [uri],
      async (channel) => (await directory.request('resources/read', uri, channel)).answer,
      (answer) => featureReply<ReadResourceResult>(answer, () => new ResourceNotFoundError(uri)),
    ),
  );

  server.setRequestHandler('completion/complete', async ({ params }, context) => {
    const answer = await run(context, (channel) => complete(caller, params, channel));
    if (answer.outcome === 'denied') return { completion: { values: [] } };
    return featureReply<CompleteResult>(answer, () => unknown('prompt or resource template'));
  });

  if (connection.kind !== 'session') return server;

  server.setRequestHandler('resources/subscribe', async ({ params: { uri } }, context) => {
    const answer = await run(context, (channel) => subscriptions.add(server, uri, channel));
    return featureReply(answer, () => new ResourceNotFoundError(uri));
  });

  server.setRequestHandler('resources/unsubscribe', async ({ params: { uri } }) => {
    await subscriptions.remove(server, uri);
    return {};
  });

  return server;

  function withClaims(context: ServerContext, start: Start): Start {
    return (channel) => {
      const handshake = {
        client: server.getClientVersion(),
        protocol: server.getNegotiatedProtocolVersion(),
      };
      return start({ ...channel, claims: claimsOf(context, handshake) });
    };
  }

  /** For a request that the protocol does not let end in a question. */
  async function run(context: ServerContext, bare: Start): Promise<Answer> {
    const start = withClaims(context, bare);
    if (connection.kind !== 'session') return start(sessionlessChannel(context));
    const answer = await start(sessionChannel(context, server.getClientCapabilities() ?? {}, answerMs));
    if (context.mcpReq.signal.aborted) connection.onCancelled(context);
    return answer;
  }

  /** Runs `start` once. A 2026 client may be sent questions, and come back with the answers, before the reply. */
  async function runInteractive<Result>(
    context: ServerContext,
    about: unknown[],
    start: Start,
    reply: (answer: Answer) => Result,
  ): Promise<Result | InputRequiredResult> {
    const next =
      connection.kind === 'modern'
        ? await parked.serve(
            [context.mcpReq.method, ...about],
            context,
            fieldsOf(fieldsOf(context.mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY]),
            withClaims(context, start),
          )
        : await run(context, start);
    if ('resultType' in next) return next;
    directory.noteLinks(next);
    return reply(connection.kind === 'modern' ? forModernClient(next) : next);
  }
}

function findPrompt(caller: Caller, name: string) {
  return (
    promptsOf(caller.features(':prompts')).get(name) ??
    promptsOf(caller.changedFeatures(':prompts')).get(name)
  );
}

function complete(
  caller: Caller,
  { ref, argument, context }: CompleteRequestParams,
  channel: ClientChannel,
): Promise<Answer> {
  const request = { method: 'completion/complete' } as const;
  const asked = { argument, ...(context && { context }) };
  if (ref.type === 'ref/prompt') {
    const found = findPrompt(caller, ref.name);
    const own = { type: ref.type, name: found?.prompt.name ?? ref.name };
    return caller.request(found?.feature, request, { ref: own, ...asked }, channel);
  }
  const feature = caller
    .features(':resources')
    .find((each) => templatesOf(each).some(({ uriTemplate }) => uriTemplate === ref.uri));
  return caller.request(feature, request, { ref, ...asked }, channel);
}

/** The same words whether or not it exists, so that an agent learns nothing of what it has no access to. */
function unknown(what: string): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown ${what}`);
}
