import { DELETE_TAG } from '../posture.ts';
import { secretNameProblem } from '../secret-names.ts';
import type { ToolModule } from '../tool-definition.ts';
import { sampleOf } from './convert-schema.ts';
import {
  encodingOf,
  fieldsOf,
  unusedName,
  type ApiRequest,
  type ImportOptions,
  type Key,
  type Operation,
  type Parameter,
} from './operation.ts';

const WIDTH = 110;
const PLACEHOLDER = /\{([^{}]+)\}/g;

const SEGMENT = String.raw`
/** Keeps a value inside its own part of the path. */
function segment(value: unknown): string {
  if (value instanceof Object && Object.keys(value).length > 0)
    return (Array.isArray(value) ? value : Object.entries(value).flat()).map(segment).join(",");
  const text = String(value);
  if (text === "" || text.split(/[/\\]/).some((part) => part === "." || part === ".."))
    throw new Error("A path parameter cannot be empty, . or ..");
  return encodeURIComponent(text).replaceAll("%3A", ":");
}
`;

const PAIRS = `
/** The names and texts that a value is sent as. Any other style is what goes between the items of a list. */
function pairs(name: string, value: unknown, style = "repeat"): string[][] {
  if (value === undefined || value === null) return [];
  if (style === "json") return [[name, JSON.stringify(value)]];
  if (typeof value !== "object") return [[name, String(value)]];
  const entries = Object.entries(value);
  if (style === "brackets") return entries.flatMap(([key, item]) => pairs(name + "[" + key + "]", item, style));
  const items = (Array.isArray(value) ? value : entries.flat()).map((item) => (item instanceof Object ? JSON.stringify(item) : item));
  if (style !== "repeat") return items.length > 0 ? [[name, items.join(style)]] : [];
  return entries.flatMap(([key, item]) => pairs(Array.isArray(value) ? name : key, item, "brackets"));
}
`;

const TEXT_OF = String.raw`
/** The reply in its own encoding. Bytes that are not text would reach the model as noise. */
function textOf(response: Awaited<ReturnType<typeof fetch>>): string {
  const [type, bytes] = [response.contentType ?? "data", response.arrayBuffer()];
  try {
    return new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1], { fatal: true }).decode(bytes);
  } catch {
    if (/^text|[/+](json|xml)/i.test(type)) return response.text();
    return "The reply is " + bytes.byteLength + " bytes of " + type + ", which is not text.";
  }
}
`;

export interface ImportedTool {
  source: { code: string; module: ToolModule };
  keys: Key[];
}

type Argument = Parameter & { argument: string };

/**
 * One operation as a tool's source. Others' text enters it only through `literal`.
 * A key that came with its value gets a name that is not among `takenSecrets`.
 */
export function writeModule(
  operation: Operation,
  options: ImportOptions,
  takenSecrets: string[],
): ImportedTool {
  const { name, method } = operation;
  const problem = options.secret === undefined ? undefined : secretNameProblem(options.secret);
  if (problem !== undefined) throw new Error(problem);
  const given = operation.request(options);
  const taken = new Set(takenSecrets);
  const keys = given.keys.map((key) =>
    key.value === undefined ? key : { ...key, secret: unusedName(key.secret, taken) },
  );
  const request = { ...given, keys };
  const { base, body, reply = { status: 200, body: '{}' } } = request;
  const args = argumentsOf(request);
  const inputs = [...args, ...(body ? [{ ...body, argument: 'body' }] : [])];
  const required = inputs.filter((each) => each.required).map(({ argument }) => argument);
  const input = {
    type: 'object',
    properties: Object.fromEntries(inputs.map(({ argument, schema }) => [argument, schema])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
  const url = `${URL.parse(base + request.path.replace(PLACEHOLDER, '*').replace(/\?.*/s, ''))?.href}*`;
  const fields = {
    name,
    description: request.description,
    ...(method === 'DELETE' && { tags: [DELETE_TAG] }),
    input,
    grants: {
      hostsAllow: [base.replace(/^\w+:\/\/|\/.*/g, '')],
      ...((method === 'GET' || method === 'HEAD') && { readOnly: true }),
    },
    ...(keys.length > 0 && { secrets: [...new Set(keys.map(({ secret }) => secret))] }),
    tests: [
      {
        name: 'returns the reply',
        args: fieldsOf(sampleOf(input)),
        http: [{ method, url, ...reply }],
        expect: reply.body || `Done (${reply.status})`,
      },
    ],
  };
  const { lines, helpers } = runOf(method, request, args);
  const code = [
    'import { defineTool, fetch } from "gatehouse/tool";',
    '',
    'export default defineTool({',
    ...Object.entries(fields).map(([field, value]) => `  ${field}: ${literal(value, '  ')},`),
    `  async run(args${keys.length > 0 ? ', { secrets }' : ''}) {`,
    ...lines.map((line) => `    ${line}`),
    '  },',
    '});',
    helpers,
  ].join('\n');
  return { source: { code, module: { entry: `${name}.ts`, files: {}, packages: [], bundle: '' } }, keys };
}

function argumentsOf({ path, parameters, keys, body }: ApiRequest): Argument[] {
  const inPath = new Set(Array.from(path.matchAll(PLACEHOLDER), ([, name = '']) => name));
  const declared = parameters.filter(({ place, name }) => place !== 'path' || inPath.has(name));
  const undeclared = [...inPath]
    .filter((name) => ![...declared, ...keys].some((each) => each.place === 'path' && each.name === name))
    .map((name): Parameter => ({
      name,
      place: 'path',
      required: true,
      schema: { type: 'string' },
      style: ',',
    }));
  const taken = new Set([...Object.getOwnPropertyNames(Object.prototype), ...(body ? ['body'] : [])]);
  // Model providers refuse other characters in the name of an argument.
  const plain = (name: string) =>
    name
      .replace(/^\W+|\W+$/g, '')
      .replace(/[^\w.-]+/g, '_')
      .slice(0, 60) || 'value';
  return [...undeclared, ...declared].map((each) => ({
    ...each,
    argument: unusedName(plain(each.name), taken),
  }));
}

function runOf(method: string, { base, path, headers, keys, body }: ApiRequest, args: Argument[]) {
  const valueOf = ({ argument }: Argument) =>
    isIdentifier(argument) ? `args.${argument}` : `args[${literal(argument)}]`;
  const secretOf = ({ secret, prefix, isBasic }: Key) => {
    const value = isBasic
      ? `btoa(String.fromCharCode(...new TextEncoder().encode(secrets.${secret})))`
      : `secrets.${secret}`;
    return prefix ? `${literal(prefix)} + ${value}` : value;
  };
  const entriesAt = (place: Key['place']) => [
    ...args
      .filter((each) => each.place === place)
      .map(
        (each) =>
          `...pairs(${literal(each.name)}, ${valueOf(each)}${each.style === 'repeat' ? '' : `, ${literal(each.style)}`})`,
      ),
    ...keys.filter((key) => key.place === place).map((key) => `[${literal(key.name)}, ${secretOf(key)}]`),
  ];
  const list = (start: string, entries: string[], end: string) => [
    `${start}[`,
    ...entries.map((entry) => `  ${entry},`),
    `]${end}`,
  ];
  const address = path.split(PLACEHOLDER).flatMap((part, index) => {
    if (index % 2 === 0) return index === 0 ? literal(base + part) : part === '' ? [] : literal(part);
    const isIt = (each: Key | Parameter) => each.place === 'path' && each.name === part;
    return [...args.filter(isIt).map(valueOf), ...keys.filter(isIt).map(secretOf)].map(
      (value) => `segment(${value})`,
    );
  });

  const [query, cookies] = [entriesAt('query'), entriesAt('cookie')];
  const sent = [...Object.entries(headers).map((header) => literal(header)), ...entriesAt('header')];
  const lines = [
    `const url = ${address.join(' + ')};`,
    ...(query.length > 0 ? list('const query = new URLSearchParams(', query, ').toString();') : []),
    ...(sent.length > 0
      ? list('const headers = Object.fromEntries(', sent, ');')
      : ['const headers: Record<string, string> = {};']),
  ];
  if (cookies.length > 0)
    lines.push(
      ...list(
        'const cookies = ',
        cookies,
        '.map(([name, value]) => name + "=" + encodeURIComponent(value));',
      ),
      'if (cookies.length > 0) headers.cookie = cookies.join("; ");',
    );
  const encoding = body && encodingOf(body.type);
  if (body) {
    const added = keys
      .filter(({ place }) => place === 'body')
      .map((key) => `[${literal(key.name)}]: ${secretOf(key)}`);
    const value = added.length > 0 ? `{ ...args.body, ${added.join(', ')} }` : 'args.body';
    const form = `new URLSearchParams(Object.entries(${value}).flatMap(([name, value]) => pairs(name, value, ${literal(body.style)})))`;
    lines.push(
      `const body = ${encoding === 'json' ? `JSON.stringify(${value})` : encoding === 'form' ? `args.body && ${form}` : value};`,
      `if (body !== undefined) headers["content-type"] = ${literal(body.type)};`,
    );
  }
  const target = query.length > 0 ? `query ? url + "${path.includes('?') ? '&' : '?'}" + query : url` : 'url';
  lines.push(
    `const response = await fetch(${target}, { method: ${literal(method)}, headers${body ? ', body' : ''} });`,
    'const text = textOf(response);',
    'if (!response.ok) throw new Error(`The API answered ${response.status}: ${text.slice(0, 2000)}`);',
    'return text || `Done (${response.status})`;',
  );
  const usesPairs = encoding === 'form' || args.some(({ place }) => place !== 'path');
  return { lines, helpers: TEXT_OF + (address.length > 1 ? SEGMENT : '') + (usesPairs ? PAIRS : '') };
}

function isIdentifier(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/** A value as code. Characters that cannot be seen are written as escapes. */
function literal(value: unknown, indent = ''): string {
  if (typeof value !== 'object' || value === null)
    return JSON.stringify(value).replace(
      /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
      (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
    );
  const isList = Array.isArray(value);
  const labelOf = (key: string) =>
    key === '__proto__' ? '["__proto__"]' : isIdentifier(key) ? key : literal(key);
  const items = Object.entries(value).map(
    ([key, item]) => `${isList ? '' : `${labelOf(key)}: `}${literal(item, `${indent}  `)}`,
  );
  const line = items.join(', ');
  if (line === '' || (!line.includes('\n') && indent.length + line.length < WIDTH - 20))
    return isList ? `[${line}]` : line === '' ? '{}' : `{ ${line} }`;
  return `${isList ? '[' : '{'}\n${items.map((item) => `${indent}  ${item},\n`).join('')}${indent}${isList ? ']' : '}'}`;
}
