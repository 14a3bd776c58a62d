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
import { listPrompts, promptsOf, templatesOf } from './accepted-text.ts';
import type { Caller, WayBack } from './caller.ts';
import { claimsOf } from './claims.ts';
import { ExactServer } from './exact-server.ts';
import type { Start } from './open-call.ts';
import type { ParkedCalls } from './parked-calls.ts';
import { forModernClient, partReply, toolReply } from './replies.ts';
import type { ResourceDirectory } from './resource-directory.ts';
import type { Subscriptions } from './subscriptions.ts';
import { plainWayBack, sessionWayBack } from './way-back.ts';

/** All of them always: a client learns them once, and a server may be added at any time. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** What all of one agent's clients share. */
export interface LineParts {
  caller: Caller;
  parked: ParkedCalls;
  directory: ResourceDirectory;
  subscriptions: Subscriptions;
  /** How long a client has to answer a question. */
  answerMs: number;
}

/** How the client is connected. A `sessionless` one speaks 2025 and cannot be asked anything. */
export type Manner =
  | { kind: 'modern' | 'sessionless' }
  | { kind: 'session'; onCancelled: (context: ServerContext) => void };

/**
 * The MCP server that one agent sees. The 2026 revision makes one for most requests, so it is the
 * low-level kind, with the same few handlers however many tools there are.
 */
export function createAgentServer(line: LineParts, manner: Manner, instructions: string): Server {
  const { caller, parked, directory, subscriptions } = line;
  const server = new ExactServer(
    { name: 'gatehouse', title: 'Gatehouse', version: VERSION },
    { capabilities: CAPABILITIES, instructions },
  );

  const handshake = () => ({
    client: server.getClientVersion(),
    protocol: server.getNegotiatedProtocolVersion(),
  });
  const withClaims =
    (context: ServerContext, start: Start): Start =>
    (wayBack) =>
      start({ ...wayBack, claims: claimsOf(context, handshake()) });

  /** For a request that the protocol does not let end in a question. */
  async function pass(context: ServerContext, bare: Start): Promise<Answer> {
    const start = withClaims(context, bare);
    if (manner.kind !== 'session') return start(plainWayBack(context));
    const answer = await start(sessionWayBack(context, server.getClientCapabilities() ?? {}, line.answerMs));
    if (context.mcpReq.signal.aborted) manner.onCancelled(context);
    return answer;
  }

  async function converse<Result>(
    context: ServerContext,
    about: unknown[],
    start: Start,
    reply: (answer: Answer) => Result,
  ): Promise<Result | InputRequiredResult> {
    const next =
      manner.kind === 'modern'
        ? await parked.serve(
            [context.mcpReq.method, ...about],
            context,
            fieldsOf(fieldsOf(context.mcpReq.envelope)[CLIENT_CAPABILITIES_META_KEY]),
            withClaims(context, start),
          )
        : await pass(context, start);
    if ('resultType' in next) return next;
    directory.noteLinks(next);
    return reply(manner.kind === 'modern' ? forModernClient(next) : next);
  }

  server.setRequestHandler('tools/list', () => ({ tools: caller.tools() }));

  server.setRequestHandler('tools/call', ({ params: { name } }, context) => {
    const args = server.argumentsOf(context);
    return converse(
      context,
      [name, args],
      (wayBack) => caller.callTool(name, args, wayBack),
      (answer) => server.projectCallToolResult(toolReply(answer), caller.outputSchemaOf(name)),
    );
  });

  server.setRequestHandler('prompts/list', () => ({ prompts: listPrompts(caller.parts(':prompts')) }));

  server.setRequestHandler('prompts/get', ({ params: { name, arguments: args } }, context) =>
    converse(
      context,
      [name, args ?? {}],
      (wayBack) => {
        const found = findPrompt(caller, name);
        const params = { name: found?.prompt.name ?? name, ...(args && { arguments: args }) };
        return caller.request(found?.part, { method: 'prompts/get' }, params, wayBack);
      },
      (answer) => partReply<GetPromptResult>(answer, () => unknown(`prompt: ${name}`)),
    ),
  );

  server.setRequestHandler('resources/list', async () => ({ resources: await directory.list() }));

  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: caller.parts(':resources').flatMap(templatesOf),
  }));

  server.setRequestHandler('resources/read', ({ params: { uri } }, context) =>
    converse(
      context,
      [uri],
      async (wayBack) => (await directory.request('resources/read', uri, wayBack)).answer,
      (answer) => partReply<ReadResourceResult>(answer, () => new ResourceNotFoundError(uri)),
    ),
  );

  server.setRequestHandler('completion/complete', async ({ params }, context) => {
    const answer = await pass(context, (wayBack) => complete(caller, params, wayBack));
    if (answer.outcome === 'denied') return { completion: { values: [] } };
    return partReply<CompleteResult>(answer, () => unknown('prompt or resource template'));
  });

  if (manner.kind !== 'session') return server;

  server.setRequestHandler('resources/subscribe', async ({ params: { uri } }, context) => {
    const answer = await pass(context, (wayBack) => subscriptions.add(server, uri, wayBack));
    return partReply(answer, () => new ResourceNotFoundError(uri));
  });

  server.setRequestHandler('resources/unsubscribe', async ({ params: { uri } }) => {
    await subscriptions.remove(server, uri);
    return {};
  });

  return server;
}

function findPrompt(caller: Caller, name: string) {
  return (
    promptsOf(caller.parts(':prompts')).get(name) ?? promptsOf(caller.changedParts(':prompts')).get(name)
  );
}

function complete(
  caller: Caller,
  { ref, argument, context }: CompleteRequestParams,
  wayBack: WayBack,
): Promise<Answer> {
  const request = { method: 'completion/complete' } as const;
  const asked = { argument, ...(context && { context }) };
  if (ref.type === 'ref/prompt') {
    const found = findPrompt(caller, ref.name);
    const own = { type: ref.type, name: found?.prompt.name ?? ref.name };
    return caller.request(found?.part, request, { ref: own, ...asked }, wayBack);
  }
  const part = caller
    .parts(':resources')
    .find((each) => templatesOf(each).some(({ uriTemplate }) => uriTemplate === ref.uri));
  return caller.request(part, request, { ref, ...asked }, wayBack);
}

/** The same words whether or not it exists, so that an agent learns nothing of what it cannot reach. */
function unknown(what: string): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown ${what}`);
}
