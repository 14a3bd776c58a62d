import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
  WebStandardStreamableHTTPServerTransport,
  type HandleRequestOptions,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/server';
import { isRecord } from '#shared/is-record.ts';
import { CallReply } from './call-reply.ts';
import { rpcError } from './rpc-error.ts';

const CALL_FIELDS = new Set(['jsonrpc', 'id', 'method', 'params']);

/**
 * A 2025 session's transport, with a fast path for tool calls. The SDK builds a web request, a web response and an
 * event stream for each, which takes about a fifth of a call's CPU time. Both paths lead to the same server.
 */
export class SessionTransport extends WebStandardStreamableHTTPServerTransport {
  /** Each unanswered request, with its reply if it took the fast path. */
  readonly #unanswered = new Map<RequestId, CallReply | null>();
  #closed = false;

  /** False, with nothing done, for anything but a well-formed call: the SDK then says what is wrong with it. */
  tryFastPath(request: IncomingMessage, response: ServerResponse, body: unknown): boolean {
    if (this.#closed || !hasUsualHeaders(request) || !isCall(body) || this.#unanswered.has(body.id))
      return false;
    const reply = new CallReply(response.setHeader('mcp-session-id', String(this.sessionId)));
    this.#unanswered.set(body.id, reply);
    // All that the handlers read of a request.
    const light: unknown = {
      signal: reply.dropped,
      headers: { get: (name: string) => request.headers[name] ?? null },
    };
    this.onmessage?.(body, { request: light as Request });
    return true;
  }

  /** Answers and cancellations find their request by its id, so two with one id would get each other's. */
  override async handleRequest(request: Request, options?: HandleRequestOptions): Promise<Response> {
    const ids = requestIdsIn(options?.parsedBody);
    if (new Set(ids).size < ids.length || ids.some((id) => this.#unanswered.has(id)))
      return rpcError(400, 'A request with this id is still unanswered. Give each its own.', {
        code: ProtocolErrorCode.InvalidRequest,
      });
    for (const id of ids) this.#unanswered.set(id, null);
    const response = await super.handleRequest(request, options);
    if (response.status !== 200) for (const id of ids) this.#unanswered.delete(id);
    return response;
  }

  override async send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    const isAnswer = !('method' in message);
    const id = isAnswer ? message.id : options?.relatedRequestId;
    const reply = id === undefined ? undefined : this.#unanswered.get(id);
    if (isAnswer && id !== undefined) this.#unanswered.delete(id);
    if (!reply) return super.send(message, options);
    return isAnswer ? reply.end(message) : reply.tell(message);
  }

  override closeSSEStream(id: RequestId): void {
    this.#unanswered.get(id)?.end();
    this.#unanswered.delete(id);
    super.closeSSEStream(id);
  }

  override close(): Promise<void> {
    this.#closed = true;
    for (const id of this.#unanswered.keys()) this.closeSSEStream(id);
    return super.close();
  }
}

function hasUsualHeaders({ headers }: IncomingMessage): boolean {
  const { accept = '', 'content-type': type = '', 'mcp-protocol-version': version } = headers;
  return (
    accept.includes('application/json') &&
    accept.includes('text/event-stream') &&
    /^application\/json(?:;|$)/.test(type) &&
    (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)))
  );
}

/** The protocol's own keys in `_meta` mark a request of another era, or one that needs the SDK's checks. */
function isCall(body: unknown): body is JSONRPCRequest {
  if (!isRecord(body) || body.method !== 'tools/call' || !isRecord(body.params)) return false;
  const { _meta: meta = {} } = body.params;
  return (
    body.jsonrpc === '2.0' &&
    isId(body.id) &&
    Object.keys(body).every((field) => CALL_FIELDS.has(field)) &&
    isRecord(meta) &&
    (meta.progressToken === undefined || isId(meta.progressToken)) &&
    Object.keys(meta).every((key) => !key.startsWith('io.modelcontextprotocol/'))
  );
}

function requestIdsIn(body: unknown): RequestId[] {
  return [body]
    .flat()
    .flatMap((message) => (isRecord(message) && 'method' in message && isId(message.id) ? [message.id] : []));
}

function isId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isSafeInteger(value);
}
