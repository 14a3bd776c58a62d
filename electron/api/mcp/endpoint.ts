import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { describeBytes, type Limits } from '#shared/limits.ts';
import type { Changes } from '../../base/changes.ts';
import { DEEPEST_MESSAGE, fieldsOf } from '../../base/json.ts';
import { bearerOf } from '../../base/tokens.ts';
import type { Principal } from '../../state/agents/agents.ts';
import { RateBuckets } from '../../state/agents/rate-buckets.ts';
import type { Servers } from '../../tools/servers/servers.ts';
import { AgentSessions } from './agent-sessions.ts';
import { refusalOfToken, unauthorized } from './authorization.ts';
import { Caller, type CallerInputs } from './caller.ts';
import { readBody, TOO_DEEP, TOO_LARGE } from './read-body.ts';
import { PARSE_ERROR, rpcError } from './rpc-error.ts';

/** Requests other than tool calls, for each agent; more if its call rate is higher. */
const OTHER_REQUESTS_PER_MINUTE = 600;

/** Nothing announces that a credential has expired. */
const EXPIRY_CHECK_MS = 1000;

interface EndpointInputs extends CallerInputs {
  tools: Pick<Servers, 'offer' | 'features' | 'listenForResources'>;
  limits: Limits;
  changes: Changes;
}

/** `/mcp`: checks the token, reads the body, and hands the request to its agent's sessions. Host and Origin are already checked. */
export class McpEndpoint {
  readonly #inputs: EndpointInputs;
  readonly #sessionsByAgent = new Map<string, AgentSessions>();
  readonly #rateLimits = new RateBuckets();
  /** Responses that only carry notifications, each with the token that opened it. */
  readonly #streams = new Map<TransformStreamDefaultController, string>();
  readonly #expiryCheck = setInterval(() => this.#endExpired(), EXPIRY_CHECK_MS).unref();
  #closed = false;

  constructor(inputs: EndpointInputs) {
    this.#inputs = inputs;
    inputs.changes.listen(['tools', 'agents', 'rules'], () => {
      this.#endExpired();
      for (const sessions of this.#sessionsByAgent.values()) sessions.refresh();
    });
    inputs.tools.listenForResources((...event) => {
      for (const sessions of this.#sessionsByAgent.values()) sessions.onResourceEvent(...event);
    });
  }

  /** The token is checked before any of the body is read. */
  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const token = bearerOf(request.headers.authorization);
    const refusal = await refusalOfToken(this.#inputs, request, token);
    if (refusal) return refuse(response, refusal);
    const { requestBytes } = this.#inputs.limits;
    const body = request.method === 'POST' ? await readBody(request, requestBytes) : undefined;
    if (body === TOO_LARGE) {
      const message = `The request is over the limit of ${describeBytes(requestBytes)}.`;
      return refuse(response, rpcError(413, message, { headers: { connection: 'close' } }));
    }
    const sessions = this.#admit(request, token, body);
    if (!(sessions instanceof AgentSessions)) return refuse(response, sessions);
    if (sessions.tryFastPath(request, response, body)) return undefined;

    const fetch = async (webRequest: Request) => {
      const served = await sessions.serve(webRequest, body);
      // Node holds headers back until the first byte, and a quiet stream would look unanswered to its client.
      if (request.method === 'GET') setImmediate(() => response.headersSent && response.flushHeaders());
      const isStream = request.method === 'GET' || fieldsOf(body).method === 'subscriptions/listen';
      return isStream ? this.#untilExpired(served, token, response) : served;
    };
    return toNodeHandler({ fetch }, { maxRequestBodySize: requestBytes })(withoutBody(request), response);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#expiryCheck);
    await Promise.all(Array.from(this.#sessionsByAgent.values(), (sessions) => sessions.close()));
  }

  /** The agent's sessions, or why the request gets no further. */
  #admit(request: IncomingMessage, token: string, body: unknown): AgentSessions | Response {
    if (this.#closed) return rpcError(503, 'Gatehouse is stopping.');
    // A slow body must not carry a token past its removal.
    const principal = this.#inputs.agents.identify(token);
    if (!principal) return unauthorized(this.#inputs, request, token);
    const retryAfter = this.#meter(principal, body);
    if (retryAfter > 0) {
      return rpcError(429, `Too many requests. Retry in ${retryAfter} s.`, {
        headers: { 'retry-after': String(retryAfter) },
      });
    }
    if (body === TOO_DEEP)
      return rpcError(400, `The request is nested more than ${DEEPEST_MESSAGE} levels deep.`);
    if (body === null) return rpcError(400, 'The body is not a JSON-RPC message.', { code: PARSE_ERROR });
    const key = sessionsKeyOf(principal, token);
    const sessions =
      this.#sessionsByAgent.get(key) ??
      new AgentSessions(
        this.#inputs.gate,
        new Caller(this.#inputs, principal, token),
        this.#inputs.limits.clientAnswerMs,
      );
    this.#sessionsByAgent.set(key, sessions);
    sessions.renew(token);
    return sessions;
  }

  /** It is the body that is ended: to end the response under the SDK would make its next write throw. */
  #untilExpired(served: Response, token: string, response: ServerResponse): Response {
    if (!served.body || response.closed) return served;
    const stream = new TransformStream({
      start: (controller) => {
        this.#streams.set(controller, token);
        response.once('close', () => this.#streams.delete(controller));
      },
    });
    return new Response(served.body.pipeThrough(stream), served);
  }

  /** The gate meters calls itself, so that it can record them; and stopping one is never refused. */
  #meter({ id, profile }: Principal, body: unknown): number {
    const { method, params } = fieldsOf(body);
    const startsCall = method === 'tools/call' && fieldsOf(params).requestState === undefined;
    if (startsCall || method === 'notifications/cancelled') return 0;
    const perMinute = Math.max(OTHER_REQUESTS_PER_MINUTE, profile.ratePerMinute);
    let uncounted = Array.isArray(body) ? body.length : 1;
    let retryAfter: number;
    do retryAfter = this.#rateLimits.take(id, perMinute);
    while (retryAfter === 0 && --uncounted > 0);
    return retryAfter;
  }

  #endExpired(): void {
    for (const [key, sessions] of this.#sessionsByAgent) {
      if (!sessions.hasExpired()) continue;
      this.#sessionsByAgent.delete(key);
      void sessions.revoke();
    }
    for (const [stream, token] of this.#streams) if (!this.#inputs.agents.identify(token)) stream.terminate();
  }
}

async function refuse(response: ServerResponse, refusal: Response): Promise<void> {
  response.writeHead(refusal.status, Object.fromEntries(refusal.headers)).end(await refusal.text());
}

/** The SDK is handed the parsed body, and need not build a stream of it. */
function withoutBody({ method = 'GET', url = '/', headers }: IncomingMessage) {
  return { method, url, headers, async *[Symbol.asyncIterator]() {} };
}

/** An issuer's tokens are replaced every few minutes, and a session must outlast each. */
function sessionsKeyOf({ id, subject, profile }: Principal, token: string): string {
  return subject === undefined ? token : JSON.stringify([id, profile.tokenScopes?.toSorted()]);
}
