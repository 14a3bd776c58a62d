// oxlint-disable typescript/no-deprecated -- the low-level Server is the SDK's way to serve tools that it does not hold
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  classifyInboundRequest,
  ProtocolErrorCode,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type Server,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { fieldsOf } from '../../base/json.ts';
import { MODERN_VERSION } from '../../runtime/connections/handshake.ts';
import { CallReply } from './call-reply.ts';

const MOST_IDLE = 16;
const MISSING_CAPABILITY: number = ProtocolErrorCode.MissingRequiredClientCapability;
/** As the SDK ends a request whose server has closed. */
const CLOSED_STATUS = 499;

/**
 * The fast path for a 2026 client's tool calls. The SDK builds a server, a web request and a web response
 * for each. Here a server is kept, and lent to one call at a time, so that clients' request ids cannot meet.
 */
export class ServerPool {
  readonly #createServer: () => Server;
  readonly #all = new Set<PooledTransport>();
  readonly #idle: PooledTransport[] = [];

  constructor(createServer: () => Server) {
    this.#createServer = createServer;
  }

  /** False, with nothing done, for anything but a well-formed call: the SDK then says what is wrong with it. */
  tryFastPath(request: IncomingMessage, response: ServerResponse, body: unknown): boolean {
    if (response.destroyed || !isUsualCall(request, body)) return false;
    const transport = this.#idle.pop() ?? this.#open();
    const reply = new CallReply(response);
    // Without a session, closing the request is the only way to cancel it.
    reply.dropped.addEventListener('abort', () => this.#discard(transport));
    transport.carry(body, reply);
    return true;
  }

  close(): void {
    this.#idle.length = 0;
    for (const transport of this.#all) this.#discard(transport);
  }

  #open(): PooledTransport {
    const transport: PooledTransport = new PooledTransport(() => {
      if (this.#all.has(transport) && this.#idle.length < MOST_IDLE) this.#idle.push(transport);
      else this.#discard(transport);
    });
    // Despite its name, this is the SDK's way to keep a 2026 server on any lasting transport.
    serveStdio(this.#createServer, { transport, legacy: 'reject' });
    this.#all.add(transport);
    return transport;
  }

  #discard(transport: PooledTransport): void {
    if (this.#all.delete(transport)) void transport.close();
  }
}

class PooledTransport implements Transport {
  onmessage?: NonNullable<Transport['onmessage']>;
  onclose?: () => void;
  readonly #onFree: () => void;
  #reply: CallReply | undefined;

  constructor(onFree: () => void) {
    this.#onFree = onFree;
  }

  async start(): Promise<void> {}

  carry(call: JSONRPCRequest, reply: CallReply): void {
    this.#reply = reply;
    this.onmessage?.(call);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const reply = this.#reply;
    if (!reply || 'method' in message) return reply?.tell(message);
    this.#reply = undefined;
    reply.end(message, 'error' in message && message.error.code === MISSING_CAPABILITY ? 400 : 200);
    // The server lets go of the request's id only after this returns.
    setImmediate(this.#onFree);
  }

  async close(): Promise<void> {
    this.#reply?.end(undefined, CLOSED_STATUS);
    this.#reply = undefined;
    this.onclose?.();
  }
}

/** A kept server is shown no headers, so a call that has its trace in one takes the SDK's path. */
function isUsualCall({ headers }: IncomingMessage, body: unknown): body is JSONRPCRequest {
  const name = headers['mcp-name'];
  const isUsual =
    headers['mcp-protocol-version'] === MODERN_VERSION &&
    headers['mcp-method'] === 'tools/call' &&
    headers['content-type'] === 'application/json' &&
    headers.traceparent === undefined &&
    typeof name === 'string' &&
    /^[\w.-]+$/.test(name) &&
    name === fieldsOf(fieldsOf(body).params).name;
  if (!isUsual) return false;
  const route = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: MODERN_VERSION,
    mcpMethodHeader: 'tools/call',
    body,
  });
  return route.kind === 'modern' && route.messageKind === 'request';
}
