import ipaddr from 'ipaddr.js';

/** `local` is this machine. `private` is all else that is not the public internet, reserved ranges too. */
export type AddressScope = 'public' | 'private' | 'local';

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
/** IPv6 ranges that carry an IPv4 address, with the byte where it starts. */
const CARRIERS: [range: [ipaddr.IPv6, number], offset: number][] = [
  [ipaddr.IPv6.parseCIDR('::ffff:0:0/96'), 12],
  [ipaddr.IPv6.parseCIDR('64:ff9b::/96'), 12],
  [ipaddr.IPv6.parseCIDR('2002::/16'), 2],
];

export function scopeOf(address: string): AddressScope {
  // What cannot be read is given the least trust.
  return ipaddr.isValid(address) ? scopeOfParsed(ipaddr.parse(address)) : 'local';
}

function scopeOfParsed(address: ipaddr.IPv4 | ipaddr.IPv6): AddressScope {
  const range = address.range();
  if (range === 'loopback' || range === 'unspecified') return 'local';
  if (address instanceof ipaddr.IPv6) {
    const offset = CARRIERS.find(([carrier]) => address.match(carrier))?.[1];
    if (offset !== undefined)
      return scopeOfParsed(new ipaddr.IPv4(address.toByteArray().slice(offset, offset + 4)));
    if (!address.match(GLOBAL_UNICAST)) return 'private';
  }
  return range === 'unicast' ? 'public' : 'private';
}
