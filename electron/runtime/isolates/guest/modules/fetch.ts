import type * as api from '#shared/guest-api.ts';
import { entriesOf, indexable, requireBytes } from '../arguments.ts';
import type { Body, Bridge } from '../wire.ts';

type Pairs = [string, string][];
type Head = Omit<api.FetchResponse, 'headers'> & { headers: Pairs };

const UTF8 = { id: 0, encoding: 'utf-8', fatal: false, ignoreBOM: false, stream: false };

export function create(bridge: Bridge): Pick<typeof api, 'fetch'> {
  function encode(body: unknown): { content: Body; type?: string } {
    if (body === undefined || body === null) return { content: '' };
    if (typeof body === 'string') return { content: body, type: 'text/plain;charset=UTF-8' };
    const Query = bridge.load('url').URLSearchParams as typeof api.URLSearchParams;
    if (body instanceof Query) return { content: body.toString(), type: 'application/x-www-form-urlencoded' };
    return { content: requireBytes(body, 'A body that is not a string (JSON.stringify makes one)') };
  }

  function respond(head: Head, bytes: Uint8Array<ArrayBuffer>): api.FetchResponse {
    const headers = new Map(head.headers);
    const text = () => bridge.serve('decode', bytes, UTF8);
    return {
      ...head,
      ok: head.status >= 200 && head.status < 300,
      contentType: headers.get('content-type') ?? null,
      headers: {
        get: (name) => headers.get(name.toLowerCase()) ?? null,
        has: (name) => headers.has(name.toLowerCase()),
        entries: () => headers.entries(),
        [Symbol.iterator]: () => headers.entries(),
      },
      text,
      json(): unknown {
        try {
          return JSON.parse(text());
        } catch (cause) {
          // V8's message quotes a piece of the body, and a piece of a secret would not be masked.
          const why = head.truncated
            ? 'maxLength cut it short'
            : `status ${head.status}, ${headers.get('content-type') ?? 'no type'}`;
          throw new SyntaxError(`The response is not JSON (${why})`, { cause });
        }
      },
      arrayBuffer: () => indexable(bytes.slice()),
    };
  }

  return {
    async fetch(url, options) {
      const { content, type } = encode(options?.body);
      const request = {
        kind: 'fetch',
        url: String(url),
        method: (options?.method ?? 'GET').toUpperCase(),
        // Of two headers with one name, the later wins.
        headers: [...(type ? [['content-type', type]] : []), ...pairsOf(options?.headers ?? {})],
        maxLength: count(options?.maxLength),
        startIndex: count(options?.startIndex),
      };
      const { value, body } = await bridge.ask(request, content);
      return respond(value as Head, body as Uint8Array<ArrayBuffer>);
    },
  };
}

function pairsOf(headers: object): Pairs {
  return entriesOf(headers)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([name, value]) => [String(name), String(value)]);
}

function count(value: unknown): number {
  const number = Math.floor(Number(value));
  return Number.isSafeInteger(number) && number > 0 ? number : 0;
}
