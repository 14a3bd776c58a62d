import { createHash, createHmac, randomBytes, randomUUID } from 'node:crypto';
import { TextDecoder } from 'node:util';
import { messageOf } from '../../../base/user-error.ts';
import type { Body, Reply, Services, UrlParts } from '../guest/wire.ts';

/** Computations that Node already does to the standard. They reach nothing, so the host is not asked. */
export function createServices(): (name: keyof Services, json: string, body: Body) => Reply {
  const streams = new Map<number, TextDecoder>();
  const services: Services = {
    parseUrl: (_body, url, base) => partsOf(URL.parse(url, base ?? undefined)),
    changeUrl(_body, href, part, value) {
      return partsOf(Object.assign(new URL(href), { [part]: value }));
    },
    parseQuery: (query) => [...new URLSearchParams(query)],
    formatQuery: (_body, pairs) => new URLSearchParams(pairs).toString(),
    encode: (text) => new TextEncoder().encode(text),
    encodingOf: (_body, label) => new TextDecoder(label).encoding,
    decode(bytes, { id, encoding, fatal, ignoreBOM, stream }) {
      const decoder = streams.get(id) ?? new TextDecoder(encoding, { fatal, ignoreBOM });
      if (stream) streams.set(id, decoder);
      else streams.delete(id);
      return decoder.decode(bytes, { stream });
    },
    atob: (text) => atob(text),
    btoa: (text) => btoa(text),
    randomUuid: () => randomUUID(),
    randomBytes: (_body, count) => new Uint8Array(randomBytes(Math.min(count, 65_536))),
    digest: (data, hash) => new Uint8Array(createHash(hash).update(data).digest()),
    hmac: (data, hash, key) => new Uint8Array(createHmac(hash, Uint8Array.from(key)).update(data).digest()),
  };
  return (name, json, body) => {
    try {
      if (!Object.hasOwn(services, name)) throw new Error(`There is no service ${name}`);
      const args = JSON.parse(json) as unknown[];
      const value: unknown = Reflect.apply(services[name], undefined, [body, ...args]);
      return { value, error: undefined };
    } catch (error) {
      return { error: messageOf(error) };
    }
  };
}

function partsOf(url: URL | null): UrlParts | null {
  if (!url) return null;
  const { href, origin, protocol, username, password, host, hostname, port, pathname, search, hash } = url;
  return { href, origin, protocol, username, password, host, hostname, port, pathname, search, hash };
}
