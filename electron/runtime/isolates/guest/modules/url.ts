import type * as api from '#shared/guest-api.ts';
import { defineSearchParams } from '../search-params.ts';
import type { Bridge, UrlParts } from '../wire.ts';

const SETTABLE = [
  'href',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;

/** Node's parser does the work, so a URL means here what it means to the host that checks it. */
export function create(bridge: Bridge): Pick<typeof api, 'URL' | 'URLSearchParams'> {
  const URLSearchParams = defineSearchParams(bridge);
  const parse = (url: unknown, base: string | api.URL | undefined) =>
    bridge.serve('parseUrl', '', String(url), base?.toString() ?? null);

  class URL {
    declare href: string;
    declare protocol: string;
    declare username: string;
    declare password: string;
    declare host: string;
    declare hostname: string;
    declare port: string;
    declare pathname: string;
    declare search: string;
    declare hash: string;
    #parts: UrlParts;
    #searchParams: InstanceType<typeof URLSearchParams> | undefined;

    static {
      for (const part of SETTABLE) {
        Object.defineProperty(this.prototype, part, {
          enumerable: true,
          get(this: URL) {
            return this.#parts[part];
          },
          set(this: URL, value: unknown) {
            this.#parts = bridge.serve('changeUrl', '', this.#parts.href, part, String(value)) ?? this.#parts;
          },
        });
      }
    }

    constructor(url: unknown, base?: string | api.URL) {
      const parts = parse(url, base);
      if (!parts) throw new TypeError(`Invalid URL: ${String(url)}`);
      this.#parts = parts;
    }

    static canParse(url: unknown, base?: string | api.URL): boolean {
      return parse(url, base) !== null;
    }

    static parse(url: unknown, base?: string | api.URL): URL | null {
      return URL.canParse(url, base) ? new URL(url, base) : null;
    }

    get origin(): string {
      return this.#parts.origin;
    }

    get searchParams() {
      return (this.#searchParams ??= URLSearchParams.over({
        read: () => bridge.serve('parseQuery', this.search),
        write: (pairs) => (this.search = bridge.serve('formatQuery', '', pairs)),
      }));
    }

    toString(): string {
      return this.href;
    }

    toJSON(): string {
      return this.href;
    }
  }

  return { URL, URLSearchParams };
}
