import { once } from 'node:events';
import { Agent, request, type IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { callbackify, isDeepStrictEqual } from 'node:util';
import { describeBytes } from '#shared/limits.ts';
import type { Json } from '../../../base/json.ts';
import { UserError } from '../../../base/user-error.ts';

/** Below the host's own, so that no request is written to a connection that it is closing. */
const IDLE_MS = 3000;

/** One run of a home's host, as the home's own socket tells it. */
export interface HostAddress {
  mcpUrl: string;
  pid: number;
  requestBytes: number;
}

export type FindHost = () => Promise<HostAddress | undefined>;

/** The host did not act on the message, so it is safe to send again. */
export class NotDelivered extends Error {}

export class CredentialRefused extends NotDelivered {}

export interface Sending {
  method?: 'POST' | 'GET' | 'DELETE';
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Called once the message may have left. */
  onSent?: () => void;
}

/** HTTP to one run of the host, with one credential. */
export class HostConnection {
  readonly token: string;
  /** The headers of the 2025 session that is open on it. */
  session: Record<string, string> | undefined;
  readonly #address: HostAddress;
  readonly #agent: Agent;

  constructor(address: HostAddress, token: string, find: FindHost) {
    this.token = token;
    this.#address = address;
    this.#agent = new VerifyingAgent(() => connectVerified(address, find));
  }

  async send(message: Json | null, sending: Sending = {}): Promise<IncomingMessage> {
    const { method = 'POST', headers = this.session, signal, onSent } = sending;
    const { mcpUrl, requestBytes } = this.#address;
    const body = message === null ? '' : JSON.stringify(message);
    // The host hangs up on a longer body, and the broken pipe can overtake its answer.
    if (Buffer.byteLength(body) > requestBytes)
      throw new UserError(
        `The request is over the limit of ${describeBytes(requestBytes)}, and was not sent.`,
      );
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const all = {
        ...headers,
        authorization: `Bearer ${this.token}`,
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
      };
      request(mcpUrl, { method, headers: all, agent: this.#agent, ...(signal && { signal }) }, resolve)
        .on('socket', () => onSent?.())
        .on('error', reject)
        .end(body);
    });
    const lostSession = response.statusCode === 404 && headers?.['mcp-session-id'] !== undefined;
    if (response.statusCode !== 401 && !lostSession) return response;
    response.destroy();
    throw lostSession ? new NotDelivered() : new CredentialRefused();
  }
}

class VerifyingAgent extends Agent {
  readonly #connect: () => Promise<Socket>;

  constructor(open: () => Promise<Socket>) {
    super({ keepAlive: true, timeout: IDLE_MS });
    this.#connect = open;
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: Duplex) => void) {
    const open = (): Promise<Socket> => this.#connect().catch(() => Promise.reject(new NotDelivered()));
    if (done) callbackify<Socket>(open)(done);
    return undefined;
  }
}

/**
 * Any program can take the port once the host has left it. A host that still answers on the home's socket
 * after the connection was made held the port all along, so only then is anything written.
 */
async function connectVerified(address: HostAddress, find: FindHost): Promise<Socket> {
  const { hostname, port } = new URL(address.mcpUrl);
  const socket = connect({ host: hostname, port: Number(port), noDelay: true }).on('error', () => {});
  await once(socket, 'connect');
  if (isDeepStrictEqual(await find(), address) && !socket.destroyed) return socket;
  socket.destroy();
  throw new NotDelivered();
}
