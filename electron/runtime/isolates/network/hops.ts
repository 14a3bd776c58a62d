import type { Hop } from '../../network/judge.ts';
import type { FetchRequest } from '../requests.ts';

/** These belong to the connection. Host above all: it would pick another site at the judged address. */
const NOT_THE_TOOLS =
  /^(?:host|connection|keep-alive|content-length|transfer-encoding|te|upgrade|expect|proxy-.*|:.*)$/;
/** A key can travel in a header of any name, so only these follow a redirect to another origin. */
const HARMLESS = new Set([
  'accept',
  'accept-encoding',
  'accept-language',
  'content-type',
  'range',
  'user-agent',
]);

export function firstHop({ url: given, method, headers: pairs }: FetchRequest): Hop {
  const url = URL.parse(given);
  if (!url) throw new Error(`"${given}" is not a URL. Write it whole, as in https://example.com/path`);
  const headers = new Map([
    ['accept', '*/*'],
    ['accept-encoding', 'gzip, deflate, br'],
    ['user-agent', 'Gatehouse'],
    ...pairs
      .map(([name, value]): [string, string] => [name.toLowerCase(), value.trim()])
      .filter(([name]) => !NOT_THE_TOOLS.test(name)),
  ]);
  if ((url.username || url.password) && !headers.has('authorization')) {
    const credentials = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set('authorization', `Basic ${Buffer.from(credentials).toString('base64')}`);
  }
  return { url: Object.assign(url, { username: '', password: '' }), method, headers };
}

/** Where a response sends the request next, if it is a redirect. */
export function nextHop(hop: Hop, status: number, location: string | undefined): Hop | undefined {
  if (![301, 302, 303, 307, 308].includes(status) || location === undefined) return undefined;
  const url = URL.parse(location, hop.url.href);
  if (!url) throw new Error('The server redirected to something that is not a URL');
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status <= 302 && hop.method === 'POST';
  const kept = [...hop.headers].filter(
    ([name]) =>
      (url.origin === hop.url.origin || HARMLESS.has(name)) && !(becomesGet && name.startsWith('content-')),
  );
  return { url, method: becomesGet ? 'GET' : hop.method, headers: new Map(kept) };
}
