import { isRecord } from '../is-record.ts';

export type Fields = Record<string, unknown>;

/** How a list or an object is spelt: `a=1&a=2`, `a[0]=1`, JSON, or with this character between its items. */
export type Style = 'repeat' | 'brackets' | 'json' | ',' | ' ' | '|';

export interface Parameter {
  name: string;
  place: 'path' | 'query' | 'header' | 'cookie';
  required: boolean;
  schema: Fields;
  style: Style;
}

export interface Key {
  name: string;
  place: Parameter['place'] | 'body';
  secret: string;
  /** What comes before the key, such as `Bearer `. */
  prefix?: string;
  /** The secret holds `user:password`. */
  isBasic?: boolean;
  /** From a curl command. It is for the vault alone. */
  value?: string;
}

export interface ApiRequest {
  description: string;
  base: string;
  /** With `{name}` for each parameter or key in it. */
  path: string;
  parameters: Parameter[];
  headers: Record<string, string>;
  keys: Key[];
  body?: { type: string; schema: Fields; required: boolean; style: Style };
  reply?: { status: number; body: string };
}

export interface ImportOptions {
  baseUrl?: string;
  /** The name of the secret that holds the key. */
  secret?: string;
}

export interface Operation {
  id: string;
  /** Of its tool. Unique in its file. */
  name: string;
  method: string;
  path: string;
  summary: string;
  /** Throws if it cannot become a tool. */
  request(options: ImportOptions): ApiRequest;
}

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

export function shorten(text: string, longest: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > longest ? `${line.slice(0, longest - 1).toWellFormed()}…` : line;
}

export function encodingOf(mediaType: string): 'json' | 'form' | 'text' | undefined {
  if (/^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i.test(mediaType)) return 'json';
  if (/^application\/x-www-form-urlencoded/i.test(mediaType)) return 'form';
  return /^text\/|[/+](?:xml|yaml|x-ndjson|graphql)\b/i.test(mediaType) ? 'text' : undefined;
}

export function toolNameOf(text: string): string {
  const words = text.replace(/([a-z\d])([A-Z])/g, '$1_$2').match(/[a-z\d]+/gi) ?? [];
  return words.join('_').toLowerCase().slice(0, 60);
}

export function unusedName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}

/** Without its last slash. */
export function checkedBase(address: string): string {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || /[*{}]/.test(url.hostname))
    throw new Error('has no full address of one server; give a base URL, such as https://api.example.com');
  if (url.username || url.password || url.search)
    throw new Error('its base URL has a password or a query; leave that out, and name a secret for a key');
  return url.origin + url.pathname.replace(/\/$/, '');
}

/** Named after the host that gets it, so that a file cannot ask for the key of another service. */
export function secretNameOf(base: string, ending: string): string {
  const host = base.replace(/^\w+:\/\/|\/.*/g, '').replaceAll('-', '__');
  const name = `${host}_${ending}`.replace(/\W/g, '_').toUpperCase();
  return /^(?!GATEHOUSE_)[A-Z]/.test(name) ? name : `API_${name}`;
}
