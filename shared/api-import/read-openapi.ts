import { convertSchema, resolve } from './convert-schema.ts';
import {
  checkedBase,
  encodingOf,
  fieldsOf,
  listOf,
  secretNameOf,
  shorten,
  textOf,
  toolNameOf,
  unusedName,
  type ApiRequest,
  type Fields,
  type ImportOptions,
  type Key,
  type Operation,
  type Parameter,
  type Style,
} from './operation.ts';

const METHODS = new Set(['get', 'head', 'post', 'put', 'patch', 'delete', 'options']);
const PLACES = ['path', 'query', 'header', 'cookie'] as const;
const SET_ELSEWHERE = /^(?:accept|authorization|content-type|content-length|host)$/i;
const LONGEST_EXAMPLE = 2000;

export function readOpenApi(document: Fields): Operation[] {
  if (document.swagger !== undefined)
    throw new Error(
      'is Swagger 2. Convert it to OpenAPI 3 first, for example with the npm package swagger2openapi',
    );
  const version =
    typeof document.openapi === 'number' ? document.openapi.toFixed(1) : textOf(document.openapi);
  if (version === '') throw new Error('is not an OpenAPI file or a curl command: it has no "openapi" field');
  if (!/^3\.[01](?:\.|$)/.test(version))
    throw new Error(`is OpenAPI ${version}; only 3.0 and 3.1 can be imported`);

  const names = new Set<string>();
  const operations = Object.entries(fieldsOf(document.paths))
    .filter(([path]) => !path.startsWith('x-'))
    .flatMap(([path, given]) => {
      const item = resolve(document, given);
      return Object.keys(item)
        .filter((method) => METHODS.has(method.toLowerCase()))
        .map((key): Operation => {
          const operation = fieldsOf(item[key]);
          const method = key.toUpperCase();
          const id = textOf(operation.operationId);
          const name = unusedName(toolNameOf(id) || toolNameOf(`${method} ${path}`), names);
          const summary = shorten(textOf(operation.summary) || textOf(operation.description), 100);
          const request = (options: ImportOptions) =>
            requestOf({ document, item, operation, method, path }, options);
          return { id: id || name, name, method, path, summary, request };
        });
    });
  if (operations.length === 0) throw new Error('has no operations under "paths"');
  return operations;
}

interface Source {
  document: Fields;
  item: Fields;
  operation: Fields;
  method: string;
  path: string;
}

function requestOf(source: Source, options: ImportOptions): ApiRequest {
  const { operation, method, path } = source;
  const base = checkedBase(options.baseUrl ?? serverOf(source));
  const keys = keysOf(source, base, options.secret);
  const texts = new Set(
    [operation.summary, operation.description].map((text) => textOf(text).trim().replace(/\.$/, '')),
  );
  const description = [operation.deprecated === true && 'Deprecated', ...texts].filter(Boolean).join('. ');
  return {
    description: shorten(`${description || `Sends ${method} ${path}`}.`, 1000),
    base,
    path: path.replace(/^\/?/, '/').replace(/#.*/s, ''),
    parameters: parametersOf(source).filter(
      ({ name, place }) =>
        !keys.some((key) => key.place === place && key.name.toLowerCase() === name.toLowerCase()),
    ),
    keys,
    body: method === 'GET' || method === 'HEAD' ? undefined : bodyOf(source),
    ...replyOf(source),
  };
}

function serverOf({ document, item, operation }: Source): string {
  const servers = [operation, item, document]
    .map((each) => listOf(each.servers))
    .find((list) => list.length > 0);
  const addresses = (servers ?? []).map(fieldsOf).map(({ url, variables }) =>
    textOf(url)
      .replace(/^\/\//, 'https://')
      .replace(/\{([^{}]*)\}/g, (whole, name: string) => {
        const value = fieldsOf(fieldsOf(variables)[name]).default;
        return typeof value === 'string' || typeof value === 'number' ? String(value) : whole;
      }),
  );
  const [first = ''] = addresses;
  return addresses.find((address) => address === first.replace(/^http:/, 'https:')) ?? first;
}

function keysOf({ document, operation }: Source, base: string, named: string | undefined): Key[] {
  const schemes = fieldsOf(fieldsOf(document.components).securitySchemes);
  const ways = listOf(operation.security ?? document.security)
    .map((way) => Object.keys(fieldsOf(way)).map((name) => keyOf(resolve(document, schemes[name]), base)))
    .filter((way) => way.length > 0);
  const usable = ways.filter((way) => way.every((key) => key !== undefined));
  const keys = usable.find((way) => !way.some(({ isBasic }) => isBasic)) ?? usable[0];
  if (named !== undefined) {
    const [first = keyOf({ type: 'oauth2' }, base), ...others] = keys ?? [];
    return first ? [{ ...first, secret: named }, ...others] : [];
  }
  if (!keys && ways.length > 0)
    throw new Error(
      'signs in with none of an API key, a bearer token or a password; name a secret to send a bearer token',
    );
  return keys ?? [];
}

function keyOf(scheme: Fields, base: string): Key | undefined {
  const kind = textOf(scheme.type === 'http' ? scheme.scheme : scheme.type).toLowerCase();
  const header = { place: 'header', name: 'authorization' } as const;
  if (kind === 'basic')
    return { ...header, secret: secretNameOf(base, 'LOGIN'), prefix: 'Basic ', isBasic: true };
  if (['bearer', 'oauth2', 'openidconnect'].includes(kind))
    return { ...header, secret: secretNameOf(base, 'TOKEN'), prefix: 'Bearer ' };
  const [name, place] = [textOf(scheme.name), PLACES.find((each) => each === scheme.in)];
  if (kind !== 'apikey' || !place) return undefined;
  return { name, place, secret: secretNameOf(base, name.replace(/^x-/i, '')) };
}

function parametersOf({ document, item, operation }: Source): Parameter[] {
  const parameters = new Map<string, Parameter>();
  for (const given of [...listOf(item.parameters), ...listOf(operation.parameters)]) {
    const parameter = resolve(document, given);
    const [name, place] = [
      textOf(parameter.name),
      PLACES.find((each) => each === textOf(parameter.in).trim().toLowerCase()),
    ];
    if (!place || name === '')
      throw new Error(`its parameter "${name}" needs a name, and one of ${PLACES.join(', ')} as "in"`);
    if (place === 'header' && SET_ELSEWHERE.test(name)) continue;
    if (parameter.style === 'matrix' || parameter.style === 'label')
      throw new Error(`its parameter ${name} has the style ${parameter.style}, which cannot be imported`);
    const [content] = Object.values(fieldsOf(parameter.content));
    const schema = convertSchema(document, parameter.schema ?? fieldsOf(content).schema);
    const description = shorten(textOf(parameter.description), 300);
    if (description !== '' && !textOf(schema.description).startsWith(description))
      schema.description = shorten(`${description} ${textOf(schema.description)}`, 500);
    const required = place === 'path' || parameter.required === true;
    parameters.set(`${place} ${name}`, {
      name,
      place,
      required,
      schema,
      style: content ? 'json' : styleOf(parameter),
    });
  }
  return [...parameters.values()];
}

function styleOf({ style = 'form', explode = style === 'form', in: place }: Fields): Style {
  if (style === 'deepObject') return 'brackets';
  if (place === 'header') return ',';
  if (explode === true) return 'repeat';
  return style === 'spaceDelimited' ? ' ' : style === 'pipeDelimited' ? '|' : ',';
}

function bodyOf({ document, operation }: Source): ApiRequest['body'] {
  const body = resolve(document, operation.requestBody);
  const content = fieldsOf(body.content);
  const types = Object.keys(content);
  if (types.length === 0) return undefined;
  const sentAs = (type: string) => (/^(?:\*|application)\/\*/.test(type) ? 'application/json' : type);
  const [type] = ['json', 'form', 'text'].flatMap((way) =>
    types.filter((each) => encodingOf(sentAs(each)) === way),
  );
  if (type === undefined)
    throw new Error(`sends ${types.join(' or ')}; only JSON, form and text bodies can be imported`);
  const media = fieldsOf(content[type]);
  const encoding = encodingOf(sentAs(type));
  const schema =
    encoding === 'text'
      ? { type: 'string', description: `As ${type}` }
      : convertSchema(document, media.schema);
  const isDeep = Object.values(fieldsOf(media.encoding)).some(
    (each) => fieldsOf(each).style === 'deepObject',
  );
  return {
    type: sentAs(type),
    schema: encoding === 'form' ? { ...schema, type: 'object' } : schema,
    required: body.required === true,
    style: isDeep ? 'brackets' : 'repeat',
  };
}

function replyOf({ document, operation }: Source): Pick<ApiRequest, 'reply' | 'headers'> {
  const responses = fieldsOf(operation.responses);
  const code = Object.keys(responses).find((each) => /^2\d\d$/.test(each)) ?? '200';
  const status = Number(code);
  try {
    const content = fieldsOf(resolve(document, responses[code]).content);
    const accept = Object.keys(content).find((type) => encodingOf(type) === 'json');
    if (accept === undefined) return { headers: {}, reply: { status, body: '' } };
    const { example, examples } = fieldsOf(content[accept]);
    const body = JSON.stringify(
      example ?? resolve(document, Object.values(fieldsOf(examples))[0]).value ?? {},
    );
    return { headers: { accept }, reply: { status, body: body.length > LONGEST_EXAMPLE ? '{}' : body } };
  } catch {
    // The tool needs nothing of a reply's description, so a broken one is no reason to refuse it.
    return { headers: {} };
  }
}
