import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect, isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import type { Denial } from '#shared/program-grants.ts';
import { AccessDenied } from '../../base/access-denied.ts';
import type { ConnectionFacts } from '../../policy/facts.ts';
import { decideConnection } from '../../policy/reach.ts';
import { scopeOf } from '../network/addresses.ts';
import { answering, type NetworkStandIn } from '../network/connections.ts';
import { literalAddress } from '../network/guard.ts';
import { hostOf, listingOf, portOf } from '../network/host-entries.ts';
import type { Verdict } from './call-guard.ts';

export interface EgressRules {
  hosts: string[];
  ownPort(): number | null;
  /** The program's variables, which may name a company proxy. */
  env: NodeJS.ProcessEnv;
  isInCall(): boolean;
  isRuled(connection: ConnectionFacts): boolean;
  askCall(connection: ConnectionFacts): Promise<Verdict | undefined>;
  onDenial(denial: Denial, wasAsked: boolean): void;
  standIn: NetworkStandIn | undefined;
}

const FOR_GOOD = new AbortController().signal;

/** One name for this machine, so that a grant or an approval holds under each spelling. */
export function isLoopbackName(host: string): boolean {
  return host === 'localhost' || host === '127.0.0.1' || host === '[::1]';
}

/** Judges a connection and opens it. A name is looked up only once it is allowed, since a look-up carries data too. */
export async function openJudged(url: URL, rules: EgressRules): Promise<Socket> {
  const literal = hostOf(url) === 'localhost' ? '127.0.0.1' : literalAddress(url);
  const facts = factsOf(url, literal === undefined ? [] : [literal], rules);
  let lease = await judge(facts, rules);

  const proxy = facts.isPrivate ? undefined : companyProxyFor(url, rules.env);
  // Behind a company proxy, outside names may not resolve here at all.
  const addresses = await addressesOf(url, rules).catch((error: unknown) =>
    proxy ? [] : Promise.reject(error),
  );
  const resolved = factsOf(url, addresses, rules);
  if (resolved.isPrivate !== facts.isPrivate || resolved.isOwnPort) lease = await judge(resolved, rules);

  lease.throwIfAborted();
  const socket =
    proxy && !resolved.isPrivate ? await throughProxy(url, proxy) : await directly(url, addresses, rules);
  return addAbortSignal(
    lease,
    socket.on('error', () => undefined),
  );
}

function factsOf(url: URL, addresses: string[], rules: EgressRules): ConnectionFacts {
  const port = portOf(url);
  const names = isLoopbackName(hostOf(url)) ? ['localhost', '127.0.0.1', '[::1]'] : [url.hostname];
  const listings = names.map((name) => listingOf(new URL(`http://${name}:${port}`), rules.hosts));
  return {
    host: `${hostOf(url)}:${port}`,
    grant: listings.includes('exact') ? 'exact' : (listings[0] ?? 'unlisted'),
    isPrivate: addresses.some((address) => scopeOf(address) !== 'public'),
    isOwnPort: port === rules.ownPort() && addresses.some((address) => scopeOf(address) === 'local'),
    isInCall: rules.isInCall(),
  };
}

async function judge(connection: ConnectionFacts, rules: EgressRules): Promise<AbortSignal> {
  const { host, isOwnPort } = connection;
  if (decideConnection(connection).decision === 'allow' && !rules.isRuled(connection)) return FOR_GOOD;
  const verdict = (!isOwnPort && (await rules.askCall(connection))) || 'denied';
  if (verdict instanceof AbortSignal) return verdict;
  if (verdict !== 'ignored') rules.onDenial(connectionDenial(host, isOwnPort), verdict === 'not-approved');
  throw new AccessDenied(`Gatehouse's sandbox did not allow the connection to ${host}.`);
}

export function connectionDenial(host: string, isOwnPort = false): Denial {
  if (isOwnPort) return { text: "Connecting to Gatehouse's own port", grant: null };
  // A name may hold a *, which as a grant would allow far more.
  const grant = host.includes('*') ? null : { kind: 'hosts' as const, value: host };
  return { text: `Connecting to ${host}`, grant };
}

async function addressesOf(url: URL, { standIn }: EgressRules): Promise<string[]> {
  const literal = literalAddress(url);
  if (literal !== undefined) return [literal];
  if (hostOf(url) === 'localhost') return ['127.0.0.1', '::1'];
  return standIn
    ? standIn.resolve(url.hostname)
    : (await lookup(url.hostname, { all: true })).map(({ address }) => address);
}

async function directly(url: URL, addresses: string[], { standIn }: EgressRules): Promise<Socket> {
  const port = portOf(url);
  const [address = ''] = addresses;
  const diverted = standIn?.divert?.({ hostname: url.hostname, address, port });
  const socket = connect({
    ...(diverted === undefined
      ? {
          port,
          host: isIP(literalAddress(url) ?? '') ? address : url.hostname,
          lookup: answering(addresses),
          autoSelectFamily: true,
        }
      : { port: diverted, host: '127.0.0.1' }),
    allowHalfOpen: true,
    noDelay: true,
  });
  await once(socket, 'connect');
  return socket;
}

function companyProxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const proxy = variable(`${url.protocol.slice(0, -1)}_proxy`) ?? variable('all_proxy');
  const skipped = (variable('no_proxy') ?? '')
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\.?(?=\w)/, '*.'));
  if (!proxy || listingOf(url, skipped) !== 'unlisted') return undefined;
  return URL.parse(proxy.includes('://') ? proxy : `http://${proxy}`) ?? undefined;
}

async function throughProxy(url: URL, proxy: URL): Promise<Socket> {
  const path = `${url.hostname}:${portOf(url)}`;
  const login = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
  const headers = {
    host: path,
    ...(login !== ':' && { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }),
  };
  const sent = (proxy.protocol === 'https:' ? httpsRequest : httpRequest)(proxy.origin, {
    method: 'CONNECT',
    path,
    headers,
    agent: false,
  });
  const [{ statusCode }, socket, head] = (await once(sent.end(), 'connect')) as [
    IncomingMessage,
    Socket,
    Buffer,
  ];
  socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy ${proxy.host} answered ${statusCode}.`);
}
