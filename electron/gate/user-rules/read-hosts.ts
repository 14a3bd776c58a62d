import { plainHost } from '../../policy/user-rules/rule-set.ts';
import { hostOf, portOf } from '../../runtime/network/host-entries.ts';

/** A web address may have any number of slashes after its scheme. */
const SCHEME_AND_REST = /^(?:(https?|wss?|ftp):|([a-z][a-z\d+.:-]*):(?=\/\/))?[/\\]*([^]*)/i;
const HAS_NO_HOST = /^(?:file|javascript|data)\b/;
const DATABASE_PORTS = new Map([
  ['postgres', 5432],
  ['postgresql', 5432],
  ['mysql', 3306],
  ['mongodb', 27017],
  ['redis', 6379],
]);

/** Each `HOST:PORT` that an address may lead to, or null for one that cannot be read. `portBeside` is for a bare host. */
export function hostsOfAddress(address: string, portBeside: number | undefined): (string | null)[] {
  const [, web, other, rest = ''] = SCHEME_AND_REST.exec(address.replace(/[\t\n\r]/g, '')) ?? [];
  const scheme = (web ?? other ?? '').toLowerCase();
  if (HAS_NO_HOST.test(scheme)) return [null];
  // `git@host:repo` has no port.
  const [authority = ''] = (scheme ? rest : rest.replace(/:(?!\d+(?:[/,]|$))/, '/')).split(/[/?#]/, 1);
  const port = scheme ? DATABASE_PORTS.get(scheme) : portBeside;

  function read(host: string): string | null {
    const withPort = port === undefined || /:\d+$/.test(host) ? host : `${host}:${port}`;
    // As https, so that the host of any scheme is read in one way.
    const url = URL.parse(`${/^(?:http|ws)$/.test(scheme) ? 'http' : 'https'}://${withPort}`);
    return url && plainHost(`${hostOf(url)}:${portOf(url)}`);
  }

  // A database's address may list several hosts, and parsers disagree on whether a backslash ends one.
  const listed = authority.slice(authority.lastIndexOf('@') + 1).split(',');
  return [...listed, ...(authority.includes('\\') ? [authority] : [])].map(read);
}
