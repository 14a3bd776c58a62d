import type { Readable } from 'node:stream';
import type { FetchLike } from '@modelcontextprotocol/client';
import { VERSION } from '../../../base/installation.ts';
import { codeOf, messageOf, UserError } from '../../../base/user-error.ts';
import { Connections, type NetworkStandIn } from '../../network/connections.ts';
import { literalAddress } from '../../network/guard.ts';
import { chooseRoute, type Route } from '../../network/route.ts';
import { Lost } from '../failures.ts';
import { MOST_MESSAGE_BYTES } from '../wire.ts';
import { checkOAuthRequest } from './oauth-guard.ts';

const ADDRESSES_FRESH_MS = 60_000;
const OAUTH_MS = 20_000;
const MOST_OAUTH_BYTES = 1024 * 1024;
const NEWLINE = 10;
/** Failures that come before a byte of the request has left. */
const NEVER_SENT = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO_/;

/** HTTP for one server, with the system's certificates and proxy. It follows no redirect. */
export class Network {
  readonly #connections: Connections;
  /** Where the server was last reached. No addresses if only the proxy can resolve its name. */
  #server: { hostname: string; addresses: string[]; until: number } | undefined;

  constructor(standIn?: NetworkStandIn) {
    this.#connections = new Connections(standIn);
  }

  readonly toServer: FetchLike = async (target, init = {}) => {
    const url = new URL(target);
    if (this.#server?.hostname !== url.hostname || this.#server.until < Date.now())
      this.#server = {
        hostname: url.hostname,
        addresses: await this.#resolve(url),
        until: Date.now() + ADDRESSES_FRESH_MS,
      };
    const server = this.#server;
    const route = chooseRoute(server.addresses, await this.#connections.proxyFor(url), true);
    return this.#send(url, init, route, MOST_MESSAGE_BYTES).catch((error: unknown) => {
      server.until = 0;
      throw error;
    });
  };

  /** For the addresses that the server names in OAuth discovery, which nobody has approved. */
  forOAuth(server: URL): FetchLike {
    return async (target, init = {}) => {
      const url = new URL(target);
      const home =
        this.#server?.hostname === server.hostname ? this.#server.addresses : await this.#resolve(server);
      const addresses = url.hostname === server.hostname ? home : await this.#resolve(url);
      const refusal = checkOAuthRequest({ url, addresses }, { url: server, addresses: home });
      if (refusal !== null) throw new UserError(refusal);
      const route = chooseRoute(addresses, await this.#connections.proxyFor(url), addresses.length === 0);
      return this.#send(url, { ...init, signal: AbortSignal.timeout(OAUTH_MS) }, route, MOST_OAUTH_BYTES);
    };
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  async #resolve(url: URL): Promise<string[]> {
    const literal = literalAddress(url);
    if (literal !== undefined) return [literal];
    try {
      return await this.#connections.resolve(url.hostname);
    } catch {
      if ((await this.#connections.proxyFor(url)) !== '') return [];
      const message = `cannot be reached: the name ${url.hostname} was not found. Check the URL and your network.`;
      throw new Lost(message, { mayHaveRun: false });
    }
  }

  async #send(url: URL, init: RequestInit, route: Route, mostBytes: number): Promise<Response> {
    const headers = new Headers(init.headers);
    headers.delete('host');
    if (!headers.has('user-agent')) headers.set('user-agent', `Gatehouse/${VERSION}`);
    const text =
      typeof init.body === 'string' || init.body instanceof URLSearchParams ? init.body.toString() : '';
    const hop = { url, method: init.method ?? 'GET', headers: new Map(headers) };
    const signal = init.signal ?? new AbortController().signal;
    const answer = await this.#connections
      .send(hop, Buffer.isBuffer(init.body) ? init.body : Buffer.from(text), route, signal)
      .catch((error: unknown) => {
        const code = codeOf(error) ?? '';
        const cause =
          code === 'ECONNREFUSED'
            ? 'nothing is listening there. Start it, or check the URL'
            : messageOf(error) || code;
        throw new Lost(`cannot be reached at ${url.host}: ${cause}.`, { mayHaveRun: !NEVER_SENT.test(code) });
      });

    const fields = Object.entries(answer.headers).map(([name, value]): [string, string] => [
      name,
      [value].flat().join(', '),
    ]);
    const head = { status: answer.statusCode, headers: fields };
    if ([204, 205, 304].includes(answer.statusCode)) {
      await answer.body.dump();
      return new Response(null, head);
    }
    const isStream = String(answer.headers['content-type']).startsWith('text/event-stream');
    return new Response(bounded(answer.body, mostBytes, isStream), head);
  }
}

/** An event stream has no end, so there the bound is on each line. */
function bounded(body: Readable, mostBytes: number, isStream: boolean): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next().catch(() => {
        throw new Lost('closed the connection before it had answered.', { mayHaveRun: true });
      });
      if (next.done) return controller.close();
      size = isStream && next.value.includes(NEWLINE) ? 0 : size + next.value.length;
      if (size <= mostBytes) return controller.enqueue(next.value);
      body.destroy();
      throw new UserError(`sent a message of more than ${mostBytes / 1024 / 1024} MB.`);
    },
    cancel: () => void body.destroy(),
  });
}
