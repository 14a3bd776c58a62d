import { STATUS_CODES } from 'node:http';
import { describeBytes } from '#shared/limits.ts';
import { AccessDenied } from '../../../base/access-denied.ts';
import { messageOf } from '../../../base/user-error.ts';
import { NO_BODY } from '../../frames.ts';
import { checkAddresses, checkRequest, literalAddress, mayBePrivate, type Hop } from '../../network/guard.ts';
import { hostOf, portOf } from '../../network/host-entries.ts';
import { chooseRoute, type Route } from '../../network/route.ts';
import type { CallScope } from '../call-scope.ts';
import { recordedFetch } from '../fixtures.ts';
import type { Answer, FetchRequest } from '../requests.ts';
import { readBody } from './response-body.ts';

type Step = Answer & { next?: Hop };

/** `fetch` for one call. Each hop of a redirect is checked, and recorded, as a request of its own. */
export function createGuardedFetch(
  scope: CallScope,
): (request: FetchRequest, body: Buffer) => Promise<Answer> {
  const { record, options } = scope;
  const replyTo = scope.fixtures && recordedFetch(scope.fixtures, scope.grants);
  let fetches = 0;

  return async (request, body) => {
    const { limits } = options;
    // The URL as it was written: parsing would respell a secret in it, and so hide it from masking.
    let step = await record.track<Step>(
      { kind: 'fetch', action: request.method, target: request.url },
      async () => {
        if (++fetches > limits.fetches)
          throw new AccessDenied(`A call can make at most ${limits.fetches} fetches.`);
        if (body.length > limits.fetchBytes) {
          throw new AccessDenied(
            `The request's body is over the limit of ${describeBytes(limits.fetchBytes)}.`,
          );
        }
        const hop = firstHop(request);
        return replyTo ? replyTo(hop, request) : exchange(scope, hop, request, body);
      },
    );
    for (let redirects = 1; step.next; redirects++) {
      const hop = step.next;
      step = await record.track({ kind: 'fetch', action: hop.method, target: hop.url.href }, async () => {
        if (redirects > limits.redirects)
          throw new AccessDenied(`A fetch follows at most ${limits.redirects} redirects.`);
        return exchange(scope, hop, request, body);
      });
    }
    return step;
  };
}

async function admit({ grants, options, connections, guard }: CallScope, hop: Hop): Promise<Route> {
  const { url } = hop;
  const early = checkRequest(hop, grants, options.ownPort());
  if (early) throw early;
  const host = `${hostOf(url)}:${portOf(url)}`;
  const granted = { host, grant: 'exact', isPrivate: false, isOwnPort: false, isInCall: true } as const;
  if (guard?.isRuled(granted) === true && !((await guard.judgeConnection(granted)) instanceof AbortSignal))
    throw new AccessDenied(`The user's rules did not allow the connection to ${host}.`);

  const proxy = await connections.proxyFor(url);
  const anyAddressWillDo = mayBePrivate(url, grants);
  const literal = literalAddress(url);
  const addresses =
    literal === undefined ? await connections.resolve(url.hostname).catch(() => []) : [literal];
  // Behind some proxies, only the proxy can resolve outside names.
  if (addresses.length === 0 && !(proxy !== '' && anyAddressWillDo)) {
    throw new Error(`No address was found for ${url.hostname}. Check the name and the connection`);
  }
  const late = checkAddresses(hop, addresses, grants, options.ownPort());
  if (late) throw late;
  return chooseRoute(addresses, proxy, anyAddressWillDo);
}

async function exchange(scope: CallScope, hop: Hop, request: FetchRequest, body: Buffer): Promise<Step> {
  const route = await admit(scope, hop);
  try {
    const sent = hop.method === 'GET' || hop.method === 'HEAD' ? NO_BODY : body;
    const response = await scope.connections.send(hop, sent, route, scope.ended);
    try {
      const { statusCode: status } = response;
      const statusText = response.statusText || (STATUS_CODES[status] ?? '');
      const headers = Object.fromEntries(
        Object.entries(response.headers).map(([name, value = '']) => [name, [value].flat().join(', ')]),
      );
      const next = nextHop(hop, status, headers.location);
      if (next) return { next, detail: `${status} ${statusText}` };

      const mostBytes = scope.options.limits.fetchBytes;
      const { bytes, truncated } = await readBody(response.body, headers, { ...request, mostBytes });
      const nextStartIndex = truncated ? request.startIndex + bytes.length : null;
      const value = {
        status,
        statusText,
        url: hop.url.href,
        headers: Object.entries(headers),
        truncated,
        nextStartIndex,
      };
      scope.record.keepReply(() => ({
        method: request.method,
        url: request.url,
        status,
        headers: { 'content-type': headers['content-type']?.match(/^[\w.+/-]+/)?.[0] ?? 'text/plain' },
        body: new TextDecoder().decode(bytes),
      }));
      return { value, bytes, detail: `${status} ${statusText}, ${describeBytes(bytes.length)}` };
    } finally {
      response.body.on('error', () => undefined).destroy();
    }
  } catch (error) {
    if (error instanceof AccessDenied) throw error;
    throw new Error(`The request to ${hop.url.host} failed: ${messageOf(error)}`, { cause: error });
  }
}

/** These belong to the connection. Host above all: it would pick another site at the checked address. */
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

function firstHop({ url: given, method, headers: pairs }: FetchRequest): Hop {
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
function nextHop(hop: Hop, status: number, location: string | undefined): Hop | undefined {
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
