import { lookup } from 'node:dns/promises';
import { connect, isIP, type LookupFunction } from 'node:net';
import { createSecureContext, getCACertificates, type SecureContext } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import type { Dispatcher } from 'undici';
import { literalAddress, type Hop } from './guard.ts';
import { hostOf, portOf } from './host-entries.ts';
import type { Route } from './route.ts';

const MOST_DISPATCHERS = 64;

let settingsKnown: Promise<void> | undefined;

/** A request made sooner would miss the proxy, and keep a list of certificates that lacks the user's. */
export function holdRequestsUntil(known: Promise<void>): void {
  settingsKnown = known;
}

/** Connections, kept alive across calls. One is reused only for the same origin checked to the same addresses. */
export class Connections {
  readonly #standIn: NetworkStandIn | undefined;
  readonly #dispatchers = new Map<string, Dispatcher>();
  #secureContext: SecureContext | undefined;

  constructor(standIn: NetworkStandIn | undefined) {
    this.#standIn = standIn;
  }

  async resolve(hostname: string): Promise<string[]> {
    if (this.#standIn) return this.#standIn.resolve(hostname);
    return (await lookup(hostname, { all: true })).map(({ address }) => address);
  }

  /** '' if the proxy variables name none for this URL. */
  async proxyFor(url: URL): Promise<string> {
    await settingsKnown;
    return this.#standIn?.divert ? '' : getProxyForUrl(url.href);
  }

  async send({ url, method, headers }: Hop, body: Buffer, route: Route, signal: AbortSignal) {
    // Loaded on first use, to keep it out of the host's start.
    const undici = await import('undici');
    signal.throwIfAborted();
    const key = JSON.stringify([url.origin, route]);
    const dispatcher = this.#dispatchers.get(key) ?? this.#keep(key, this.#open(undici, url, route));
    const origin = new URL(url.origin);
    if (route.via === 'proxy' && route.pinned !== undefined) {
      origin.hostname = isIP(route.pinned) === 6 ? `[${route.pinned}]` : route.pinned;
    }
    return dispatcher.request({
      origin: origin.origin,
      path: url.pathname + url.search,
      method,
      headers: [...headers, ['host', url.host]].flat(),
      body: body.length > 0 ? body : null,
      signal,
      // The call's deadline is the only one.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
    this.#dispatchers.clear();
  }

  #keep(key: string, dispatcher: Dispatcher): Dispatcher {
    this.#dispatchers.set(key, dispatcher);
    const [oldest] = this.#dispatchers;
    if (oldest && this.#dispatchers.size > MOST_DISPATCHERS) {
      this.#dispatchers.delete(oldest[0]);
      oldest[1].close().catch(() => undefined);
    }
    return dispatcher;
  }

  #open({ Agent, ProxyAgent }: typeof import('undici'), url: URL, route: Route): Dispatcher {
    if (route.via === 'proxy') {
      const tls = { secureContext: this.#trustedAuthorities() };
      const proxyTunnel = route.pinned !== undefined;
      // The tunnel leads to an address, but the certificate must be for the name.
      const servername = literalAddress(url) === undefined ? hostOf(url) : undefined;
      return new ProxyAgent({
        uri: route.proxy,
        proxyTunnel,
        requestTls: { ...tls, servername },
        proxyTls: tls,
      });
    }
    const divert = this.#standIn?.divert;
    if (divert) {
      const destination = { hostname: url.hostname, address: route.addresses[0] ?? '', port: portOf(url) };
      return new Agent({
        connect(_options, done) {
          const socket = connect(divert(destination), '127.0.0.1');
          const fail = (error: Error) => done(error, null);
          socket.once('error', fail).once('connect', () => done(null, socket.off('error', fail)));
        },
      });
    }
    const secureContext = url.protocol === 'https:' ? this.#trustedAuthorities() : undefined;
    return new Agent({
      connect: { lookup: answering(route.addresses), autoSelectFamily: true, secureContext },
    });
  }

  #trustedAuthorities(): SecureContext {
    return (this.#secureContext ??= createSecureContext({
      ca: [...new Set([...getCACertificates('default'), ...getCACertificates('system')])],
    }));
  }
}

/** DNS is not asked a second time, when it could answer differently. */
export function answering(addresses: string[]): LookupFunction {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, _options, done) => process.nextTick(done, null, answers);
}

export interface NetworkStandIn {
  /** In place of DNS. */
  resolve: (hostname: string) => Promise<string[]>;
  /** The port on 127.0.0.1 that takes a connection, as plain HTTP, in place of the address that was checked. */
  divert?: (destination: { hostname: string; address: string; port: number }) => number;
}
