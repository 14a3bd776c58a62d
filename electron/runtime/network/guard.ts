import type { GrantFix, Grants } from '#shared/grants.ts';
import { AccessDenied } from '../../base/access-denied.ts';
import { scopeOf } from './addresses.ts';
import { hostOf, listingOf, portOf } from './host-entries.ts';

export interface Hop {
  url: URL;
  method: string;
  /** Names in lower case. */
  headers: Map<string, string>;
}

const METHOD_OVERRIDES = ['x-http-method-override', 'x-http-method', 'x-method-override'];

/** What can be checked before DNS. A name that is refused here is never looked up, since a look-up carries data too. */
export function checkRequest(hop: Hop, grants: Grants, ownPort: number | null): AccessDenied | undefined {
  const { url, method } = hop;
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    return new AccessDenied(`fetch takes only http and https URLs, not ${url.protocol}`);
  }
  if (method === 'CONNECT' || method === 'TRACE') return new AccessDenied(`fetch does not send ${method}.`);
  const literal = hostOf(url) === 'localhost' ? '127.0.0.1' : literalAddress(url);
  if (literal !== undefined && isOwn(url, [literal], ownPort)) return ownPortRefusal();

  if (grants.networkMode === 'blocked') {
    return new AccessDenied('fetch needs the network grant (networkMode).', hostFix(hop, grants));
  }
  if (grants.networkMode === 'allowlist' && listingOf(url, grants.hostsAllow) === 'unlisted') {
    return new AccessDenied(`${url.host} is not among the tool's Hosts.`, hostFix(hop, grants));
  }
  const change = methodChange(hop, grants);
  if (!change) return undefined;
  const label = change.readPaths
    ? `Allow POST to ${url.pathname}, as a read`
    : 'Allow requests that are not reads';
  const what = overridesMethod(hop) ? 'a method override' : method;
  return new AccessDenied(`The tool is read-only (readOnly), so it cannot send ${what} to ${url.host}.`, {
    label,
    change,
  });
}

/** One bad address among a name's answers refuses them all. */
export function checkAddresses(
  hop: Hop,
  addresses: string[],
  grants: Grants,
  ownPort: number | null,
): AccessDenied | undefined {
  const { url } = hop;
  if (isOwn(url, addresses, ownPort)) return ownPortRefusal();
  if (mayBePrivate(url, grants) || addresses.every((address) => scopeOf(address) === 'public'))
    return undefined;
  return new AccessDenied(
    `${url.host} is a private or reserved address, which a tool can use only if that exact host is among its Hosts.`,
    hostFix(hop, grants),
  );
}

export function mayBePrivate(url: URL, { networkMode, hostsAllow }: Grants): boolean {
  return networkMode === 'open' || (networkMode === 'allowlist' && listingOf(url, hostsAllow) === 'exact');
}

export function literalAddress({ hostname }: URL): string | undefined {
  if (hostname.startsWith('[')) return hostname.slice(1, -1);
  return /^[\d.]+$/.test(hostname) ? hostname : undefined;
}

/** With no addresses a proxy resolves the name, and it could be this machine's. */
function isOwn(url: URL, addresses: string[], ownPort: number | null): boolean {
  if (portOf(url) !== ownPort) return false;
  return addresses.length === 0 || addresses.some((address) => scopeOf(address) === 'local');
}

function ownPortRefusal(): AccessDenied {
  return new AccessDenied("That is Gatehouse's own port, which no tool may access.");
}

function overridesMethod({ headers }: Hop): boolean {
  return METHOD_OVERRIDES.some((name) => headers.has(name));
}

function isRead(hop: Hop): boolean {
  return (hop.method === 'GET' || hop.method === 'HEAD') && !overridesMethod(hop);
}

/** What must change for a read-only tool to send this request; undefined if nothing. */
function methodChange(hop: Hop, { readOnly, readPaths }: Grants): Partial<Grants> | undefined {
  if (!readOnly || isRead(hop)) return undefined;
  if (hop.method !== 'POST' || overridesMethod(hop)) return { readOnly: false };
  return readPaths.includes(hop.url.pathname) ? undefined : { readPaths: [...readPaths, hop.url.pathname] };
}

function hostFix(hop: Hop, grants: Grants): GrantFix | undefined {
  const { url, method } = hop;
  // A URL's host may hold a *, which as an entry would allow far more.
  if (!/^(?:[\w-]+(?:\.[\w-]+)*|\[.*\])$/.test(hostOf(url))) return undefined;
  const literal = literalAddress(url);
  const needsPort = url.port !== '' || hostOf(url) === 'localhost' || literal !== undefined;
  const entry = needsPort ? `${hostOf(url)}:${portOf(url)}` : hostOf(url);
  const kept = { blocked: [], allowlist: grants.hostsAllow, strict: ['*'], open: ['*'] }[grants.networkMode];
  const startsReading = grants.networkMode === 'blocked' && isRead(hop);
  return {
    label: `Allow ${method} ${isRead(hop) ? 'from' : 'to'} ${entry}`,
    change: {
      networkMode: 'allowlist',
      hostsAllow: [...kept, entry],
      ...(startsReading ? { readOnly: true } : methodChange(hop, grants)),
    },
  };
}
