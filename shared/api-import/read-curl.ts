import { split } from 'shlex';
import { isRecord } from '../is-record.ts';
import {
  checkedBase,
  encodingOf,
  secretNameOf,
  toolNameOf,
  unusedName,
  type ApiRequest,
  type Fields,
  type ImportOptions,
  type Key,
  type Operation,
  type Parameter,
} from './operation.ts';

const WITH_VALUE = new Map(
  Object.entries({
    url: '--url',
    method: '-X --request',
    header: '-H --header',
    data: '-d --data --data-raw --data-binary --data-ascii',
    encoded: '--data-urlencode',
    json: '--json',
    user: '-u --user',
    bearer: '--oauth2-bearer',
    cookie: '-b --cookie',
    agent: '-A --user-agent',
    ignored: '-o --output -m --max-time --connect-timeout --retry -w --write-out -e --referer',
  }).flatMap(([kind, flags]) => flags.split(' ').map((flag) => [flag, kind])),
);
const SWITCH =
  /^(?:-[sSLfivgNGI]+|--(?:silent|show-error|location|fail|fail-with-body|include|verbose|globoff|compressed|no-buffer|get|head|http[\d.]+))$/;
const BROWSER_HEADER =
  /^(?:sec-.*|host|content-length|connection|accept-encoding|priority|referer|origin|dnt|te|upgrade-insecure-requests)$/;
const PLAIN_HEADER =
  /^(?:accept(?:-language)?|content-type|user-agent|cache-control|pragma|prefer|x-requested-with|.*version)$/;
const KEY_NAME =
  /(?:key|token|secret|passw(?:or)?d|signature|credentials?)$|(?:^|[_-])(?:auth|pass|pwd|sig|jwt|session|appid)$/i;
/** These differ from call to call. Sent again, an idempotency key makes an API skip each later write. */
const PER_CALL =
  /^(?:x-)?(?:(?:page|next|next[_-]?page|continuation|sync)[_-]?token|(?:idempotency|sort)[_-]?key|(?:request|correlation)-id|if-[a-z-]+|range)$/i;
/** In the vault, such a value would be masked in each result of the tool. */
const FLAG = /^(?:true|false|\d{1,2})$/i;
const STAND_IN =
  /\$\w+|\$\{[^{}]+\}|\$\([^()]*\)|`[^`]*`|<[^<>]*>|\{\{[^{}]*\}\}|\{[\w-]+\}|\[[\w -]+\]|YOUR[_-][^:]*/
    .source;
/** Alone, as a cookie's value, or as both halves of a login. */
const PLACEHOLDER = new RegExp(`^(?:[\\w-]+=)?(?:${STAND_IN})(?::(?:${STAND_IN})?)?$`, 'i');
const PATH_VARIABLE = /^:([\w-]+)$|\$?\{+([\w-]+)\}+|<([\w-]+)>|^\$(\w+)$|\$([A-Z_][A-Z\d_]*)\b/g;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])(?:[:/?]|$)/i;

const looksRandom = (text: string) =>
  (text.match(/[\w+=-]{16,}/g) ?? []).some((run) => /\d/.test(run) || /[a-z][A-Z].*[a-z][A-Z]/.test(run));

/** No message here quotes a value, since any of them may be a key. */
export function readCurl(text: string): Operation {
  const given = optionsOf(text);
  const all = (kind: string) => given.filter(([each]) => each === kind).map(([, value]) => value);
  const [address = '', ...others] = all('url');
  if (others.length > 0)
    throw new Error('has more than one address or command; paste one curl command alone');
  const url = URL.parse(
    /^\w+:\/\//.test(address) ? address : `${LOOPBACK.test(address) ? 'http' : 'https'}://${address}`,
  );
  if (!url || url.hostname.includes('$'))
    throw new Error('has no address; write it out in full, with no variable for the host');
  const origin = checkedBase(url.origin);

  const keys: Key[] = [];
  const parameters: Parameter[] = [];
  const headers: Record<string, string> = {};
  const secrets = new Set<string>();
  const addKey = (place: Key['place'], name: string, value: string, more: Partial<Key> = {}) => {
    const secret = unusedName(
      secretNameOf(origin, name === 'authorization' ? 'TOKEN' : name.replace(/^x-/i, '')),
      secrets,
    );
    keys.push({ place, name, secret, ...more, ...(value !== '' && !PLACEHOLDER.test(value) && { value }) });
  };

  const addArgument = (place: Parameter['place'], name: string, required: boolean) =>
    parameters.push({ name, place, required, schema: { type: 'string' }, style: 'repeat' });

  for (const line of [
    ...all('json').map(() => 'content-type: application/json'),
    ...all('header'),
    ...all('bearer').map((token) => `authorization: Bearer ${token}`),
    ...all('cookie').map((cookie) => `cookie: ${cookie}`),
    ...all('agent').map((agent) => `user-agent: ${agent}`),
  ]) {
    const [, typed, value = ''] = /^([\w-]+)\s*:\s*(.*)$/s.exec(line.trim()) ?? [];
    const name = typed?.toLowerCase();
    if (name === undefined) throw new Error('has a header that is not "Name: value"');
    if (BROWSER_HEADER.test(name) || value === '') continue;
    const prefix = name === 'authorization' ? (/^[A-Za-z-]+ +/.exec(value)?.[0] ?? '') : '';
    // A key can be in a header of any name.
    if (PER_CALL.test(name)) addArgument('header', name, false);
    else if (
      PLAIN_HEADER.test(name) ||
      (FLAG.test(value) && !KEY_NAME.test(name) && name !== 'authorization')
    )
      headers[name] = value;
    else addKey('header', name, value.slice(prefix.length), { prefix });
  }
  const login = all('user')[0] ?? (url.username && decoded(`${url.username}:${url.password}`));
  if (login)
    addKey('header', 'authorization', login.includes(':') ? login : '', { prefix: 'Basic ', isBasic: true });

  const names = new Set<string>();
  const addToPath = (wanted: string, value: string, isKey: boolean) => {
    const name = unusedName(wanted, names);
    if (isKey) addKey('path', name, value);
    else addArgument('path', name, true);
    return `{${name}}`;
  };
  const path = url.pathname.replace(/[^/]+/g, (segment) => {
    const plain = decoded(segment);
    if (/^[\da-f]{8}-[\da-f-]{27}$/i.test(plain)) return addToPath('id', '', false);
    if (looksRandom(plain.replace(PATH_VARIABLE, ' '))) return addToPath('path_key', plain, true);
    return segment
      .replace(/%(?:7B|7D|3C|3E)/gi, decoded)
      .replace(new RegExp(`${PATH_VARIABLE.source}|[{}]`, 'g'), (found) => {
        const name = found.replace(/[^\w-]/g, '');
        return name === '' ? encodeURIComponent(found) : addToPath(name, '', KEY_NAME.test(name));
      });
  });

  const has = (letter: string, flag: string) =>
    all('switch').some((each) => each === flag || (each[1] !== '-' && each.includes(letter)));
  const encoded = all('encoded').map((pair) => pair.replace(/(?<==).*/s, encodeURIComponent));
  const data = [...all('data'), ...all('json'), ...encoded].filter(Boolean);
  if (data.some((each) => each.startsWith('@')))
    throw new Error('reads its body from a file; put a sample of the body in the command');
  const inQuery = has('G', '--get');
  const isKey = (name: string, value: string) => KEY_NAME.test(name) || looksRandom(value);
  for (const [name, values] of pairsOf([url.search.slice(1), ...(inQuery ? data : [])].join('&'))) {
    const [first = ''] = values;
    if (looksRandom(name) && first === '')
      throw new Error('has a query value with no name, which may be a key; remove it');
    if (PER_CALL.test(name) && isKey(name, first)) addArgument('query', name, false);
    else if (values.some((value) => isKey(name, value))) addKey('query', name, first);
    else if (PLACEHOLDER.test(first)) addArgument('query', name, true);
    else {
      const schema =
        values.length > 1
          ? { type: 'array', items: { type: 'string' }, default: values }
          : { type: 'string', default: first };
      parameters.push({ name, place: 'query', required: false, schema, style: 'repeat' });
    }
  }

  let body: ApiRequest['body'];
  if (data.length > 0 && !inQuery) {
    const sent = data.join('&');
    const type =
      headers['content-type'] ??
      (/^\s*[[{]/.test(sent) ? 'application/json' : 'application/x-www-form-urlencoded');
    let sample = sampleBodyOf(type, sent);
    if (isRecord(sample)) {
      const fields = Object.entries(sample);
      const hidden = fields.filter(
        ([name, value]) => typeof value === 'string' && KEY_NAME.test(name) && !PER_CALL.test(name),
      );
      for (const [name, value] of hidden) addKey('body', name, String(value));
      sample = Object.fromEntries(fields.filter((field) => !hidden.includes(field)));
    }
    body = { type, schema: shapeOf(sample), required: true, style: 'repeat' };
  }
  delete headers['content-type'];

  const method = all('method').at(-1)?.toUpperCase() ?? (has('I', '--head') ? 'HEAD' : body ? 'POST' : 'GET');
  if (!/^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/.test(method))
    throw new Error('has a method that a tool cannot send');
  if (body && (method === 'GET' || method === 'HEAD'))
    throw new Error(`has a body, which ${method} cannot send; add -G to send it as the query`);
  const name = toolNameOf(
    `${method} ${path.replace(/\{[^}]*\}|\/v\d+\b/g, '').replace(/^\/+$/, url.hostname)}`,
  );
  const request = ({ baseUrl, secret }: ImportOptions): ApiRequest => {
    const base = checkedBase(baseUrl ?? origin);
    const named = keys.map((key, index) => ({ ...key, secret: (index === 0 && secret) || key.secret }));
    return {
      description: `Sends ${method} ${base}${path}.`,
      base,
      path,
      parameters,
      headers,
      keys: named,
      body,
    };
  };
  return { id: name, name, method, path, summary: url.hostname, request };
}

function optionsOf(text: string): [kind: string, value: string][] {
  if (/\^"|[\^`]\r?\n/.test(text)) throw new Error('is quoted for cmd or PowerShell; copy it for bash');
  if (/(?:^|\s)[“‘]/.test(text.replace(/'[^']*'|"[^"]*"/g, '')))
    throw new Error('has curly quotes; replace them with straight ones');
  let words: string[];
  try {
    words = split(
      text
        .replace(/^(?:\s*#.*\n)+/, '')
        .replace(/\\[ \t]*\r?\n|\u00A0/g, ' ')
        .trim()
        .replace(/^\$\s+/, ''),
    ).slice(1);
  } catch {
    throw new Error('has a quote that is never closed');
  }
  const options: [string, string][] = [];
  for (let word = words.shift(); word !== undefined && !/^(?:[|#]|\d?>)/.test(word); word = words.shift()) {
    const [, flag, attached] = /^(--[\w.-]+|-.)(.*)$/s.exec(word) ?? [];
    if (flag === undefined) options.push(['url', word]);
    else if (SWITCH.test(word)) options.push(['switch', word]);
    else if (SWITCH.test(flag) && flag.length === 2) words.unshift(flag, `-${attached}`);
    else {
      const kind = WITH_VALUE.get(flag);
      if (kind === undefined) throw new Error(`has the option ${flag}, which cannot be imported; remove it`);
      const value = (flag.length > 2 ? attached?.slice(1) : attached) || words.shift();
      if (value === undefined) throw new Error(`has no value after ${flag}`);
      options.push([kind, value]);
    }
  }
  return options;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text.replace(/%(?![\da-f]{2})/gi, '%25'));
  } catch {
    throw new Error('has a %-escape that is not UTF-8');
  }
}

function pairsOf(query: string): Map<string, string[]> {
  const pairs = new Map<string, string[]>();
  for (const pair of query.split('&').filter(Boolean)) {
    const [name = '', value = ''] = pair.split(/=(.*)/s).map((part) => decoded(part.replaceAll('+', ' ')));
    pairs.set(name, [...(pairs.get(name) ?? []), value]);
  }
  return pairs;
}

function sampleBodyOf(type: string, sent: string): unknown {
  const encoding = encodingOf(type);
  if (encoding === undefined) throw new Error('has a body that is not JSON, a form or text');
  if (encoding === 'text') return sent;
  if (encoding === 'form') {
    if (!sent.includes('=')) throw new Error('has a body that is not a form; give its Content-Type header');
    return Object.fromEntries(
      Array.from(pairsOf(sent), ([name, values]) => [name, values.length > 1 ? values : values[0]]),
    );
  }
  try {
    return JSON.parse(sent);
  } catch {
    throw new Error('has a body that is not valid JSON');
  }
}

/** The names and types of a body, and none of its values. */
function shapeOf(value: unknown, depth = 8): Fields {
  if (value === null || value === undefined || depth === 0) return {};
  if (Array.isArray(value)) return { type: 'array', items: shapeOf(value[0], depth - 1) };
  if (!isRecord(value)) return { type: typeof value };
  const fields = Object.entries(value).filter(([name]) => name !== '__proto__');
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(([name, each]) => [name, shapeOf(each, depth - 1)])),
  };
}
