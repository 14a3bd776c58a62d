import { scopeOf, type AddressScope } from '../../network/addresses.ts';
import { literalAddress } from '../../network/guard.ts';

/** No addresses if only a proxy can resolve the name. */
interface Place {
  url: URL;
  addresses: string[];
}

const DEPTH: Record<AddressScope, number> = { public: 0, private: 1, local: 2 };

/** Why Gatehouse will not make this request of a server's sign-in, or null. A server may point no further in than it is itself. */
export function checkOAuthRequest(target: Place, server: Place): string | null {
  const { url, addresses } = target;
  if (url.origin === server.url.origin) return null;
  if (!isSecure(url)) return `sends its sign-in to ${url.protocol}//${url.host}, which is not https.`;
  if (addresses.length === 0 && server.addresses.length > 0)
    return `sends its sign-in to ${url.host}, a name that was not found.`;
  const allowed = server.addresses.length === 0 ? DEPTH.public : Math.min(...depthsOf(server.addresses));
  if (depthsOf(addresses).every((depth) => depth <= allowed)) return null;
  return `sends its sign-in to ${url.host}, a private address that the server itself is not on.`;
}

/** https, or http that does not leave this machine. */
export function isSecure(url: URL): boolean {
  if (url.protocol !== 'http:') return url.protocol === 'https:';
  const literal = literalAddress(url);
  return literal === undefined ? url.hostname === 'localhost' : scopeOf(literal) === 'local';
}

function depthsOf(addresses: string[]): number[] {
  return addresses.map((address) => DEPTH[scopeOf(address)]);
}
