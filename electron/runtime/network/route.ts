import { scopeOf } from './addresses.ts';

export type Route =
  | { via: 'direct'; addresses: string[] }
  /** `pinned` is the address that the proxy is asked for, in place of the name. */
  | { via: 'proxy'; proxy: string; pinned?: string };

/**
 * A proxy that is given a name resolves it again, to an address that nobody checked.
 * So it gets the name only where any address would do.
 */
export function chooseRoute(addresses: string[], proxy: string, anyAddressWillDo: boolean): Route {
  if (proxy === '' || addresses.some((address) => scopeOf(address) === 'local'))
    return { via: 'direct', addresses };
  if (anyAddressWillDo) return { via: 'proxy', proxy };
  const pinned = addresses.find((address) => !address.includes(':')) ?? addresses[0];
  if (pinned === undefined) throw new Error('There is no address to connect to');
  return { via: 'proxy', proxy, pinned };
}
