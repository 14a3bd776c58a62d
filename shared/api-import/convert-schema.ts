import { isRecord } from '../is-record.ts';
import { fieldsOf, listOf, shorten, textOf, type Fields } from './operation.ts';

const DEEPEST = 8;
const MOST_NODES = 2000;
const LONGEST_SCHEMA = 16_000;
const MOST_CHOICES = 300;
const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']);
const LIMITS = ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

/** Follows `$ref` within the document. Nothing outside it is ever read. */
export function resolve(document: Fields, value: unknown): Fields {
  let fields = fieldsOf(value);
  const followed = new Set<string>();
  while (typeof fields.$ref === 'string') {
    const { $ref, ...beside } = fields;
    if (!$ref.startsWith('#/'))
      throw new Error(`refers to ${$ref}, outside this file; bundle the specification into one file`);
    if (followed.has($ref)) throw new Error(`${$ref} refers to itself`);
    followed.add($ref);
    let target: unknown = document;
    for (const part of $ref.slice(2).split('/')) {
      const name = decodeURIComponent(part).replaceAll('~1', '/').replaceAll('~0', '~');
      target =
        target instanceof Object && Object.hasOwn(target, name) ? Reflect.get(target, name) : undefined;
    }
    if (target === undefined) throw new Error(`refers to ${$ref}, which is not in the file`);
    fields = { ...fieldsOf(target), ...beside };
  }
  return fields;
}

/**
 * A request's schema as JSON Schema with no references. A cycle, or the deep end of a large schema, takes any value.
 * Where the two differ it accepts more than the original, since the API checks the request again.
 */
export function convertSchema(document: Fields, root: unknown): Fields {
  let nodes = 0;

  function convert(given: unknown, depth: number, above: unknown[]): Fields {
    if (++nodes > MOST_NODES) return {};
    const identity = fieldsOf(given).$ref ?? given;
    const source = resolve(document, given);
    const schema = ownKeywords(source);
    if (depth === 0 || above.includes(identity)) return schema;
    const inner = (each: unknown) => convert(each, depth - 1, [...above, identity]);
    const beside = (each: unknown) =>
      convert(each, above.length > 3 * DEEPEST ? 0 : depth, [...above, identity]);

    const properties = Object.entries(fieldsOf(source.properties));
    const unsent = properties
      .filter(([name, each]) => name === '__proto__' || resolve(document, each).readOnly === true)
      .map(([name]) => name);
    const sent = properties.filter(([name]) => !unsent.includes(name));
    if (sent.length > 0)
      schema.properties = Object.fromEntries(sent.map(([name, each]) => [name, inner(each)]));
    const required = listOf(source.required).filter(
      (name) => typeof name === 'string' && !unsent.includes(name),
    );
    if (required.length > 0) schema.required = [...new Set(required)];
    if (isRecord(source.items) && !source.prefixItems) schema.items = inner(source.items);
    if (
      isRecord(source.additionalProperties) &&
      !source.allOf &&
      !source.patternProperties &&
      sent.length === 0
    )
      schema.additionalProperties = inner(source.additionalProperties);
    // The choices of a oneOf often overlap, and more so once they are cut short.
    const choices = listOf(source.oneOf ?? source.anyOf).map(beside);
    if (choices.length > 0)
      schema.anyOf = source.nullable === true ? [...choices, { type: 'null' }] : choices;
    const whole = listOf(source.allOf).map(beside).reduce(merge, schema);
    return source.nullable === true ? withNull(whole) : whole;
  }

  for (let depth = DEEPEST; ; depth--) {
    nodes = 0;
    const schema = convert(root, depth, []);
    const fits = nodes <= MOST_NODES && (depth === 1 || JSON.stringify(schema).length <= LONGEST_SCHEMA);
    if (fits || depth === 0) return schema;
  }
}

function ownKeywords(source: Fields): Fields {
  const schema: Fields = {};
  const types = [...new Set([source.type].flat())].filter((type) => TYPES.has(type));
  if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
  // Told and not enforced: patterns come in many dialects, and formats are free text.
  const description = [
    shorten(textOf(source.description), 300),
    source.type === 'string' && textOf(source.format) && `Format: ${shorten(textOf(source.format), 40)}.`,
    textOf(source.pattern) && `Pattern: ${shorten(textOf(source.pattern), 200)}`,
    isScalar(source.default) && `Default: ${shorten(JSON.stringify(source.default), 80)}.`,
  ].filter(Boolean);
  if (description.length > 0) schema.description = description.join(' ');
  const choices = [...new Set('const' in source ? [source.const] : listOf(source.enum))];
  const fitsType = (value: unknown) =>
    value === null ||
    (isScalar(value) &&
      (types.length === 0 ||
        types.includes(typeof value) ||
        (types.includes('integer') && Number.isInteger(value))));
  if (choices.length > 0 && choices.length <= MOST_CHOICES && choices.every(fitsType)) schema.enum = choices;
  for (const limit of LIMITS)
    if (Number.isFinite(source[limit]) || /^-?\d{1,15}(?:\.\d+)?$/.test(textOf(source[limit])))
      schema[limit] = Number(source[limit]);
  for (const [exclusive, limit] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    const bound = source[exclusive] === true ? source[limit] : source[exclusive];
    if (Number.isFinite(bound)) schema[exclusive] = bound;
  }
  return schema;
}

function isScalar(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}

function withNull(schema: Fields): Fields {
  const add = (values: unknown, value: unknown) => [...new Set([values, value].flat())];
  return {
    ...schema,
    ...(schema.type !== undefined && { type: add(schema.type, 'null') }),
    ...(schema.enum !== undefined && { enum: add(schema.enum, null) }),
  };
}

function merge(first: Fields, second: Fields): Fields {
  const merged = { ...second, ...first };
  if (first.required && second.required)
    merged.required = [...new Set([...listOf(first.required), ...listOf(second.required)])];
  if (first.properties && second.properties) {
    const [ours, theirs] = [fieldsOf(first.properties), fieldsOf(second.properties)];
    merged.properties = Object.fromEntries(
      Object.keys({ ...ours, ...theirs }).map((name) => [
        name,
        merge(fieldsOf(theirs[name]), fieldsOf(ours[name])),
      ]),
    );
  }
  return merged;
}

/** A small value that fits a converted schema. */
export function sampleOf(schema: Fields, room = 4096): unknown {
  const { anyOf, ...rest } = schema;
  const [choice] = listOf(anyOf);
  if (choice) return sampleOf(merge(fieldsOf(choice), rest), room);
  if (schema.enum)
    return listOf(schema.enum).find((value) => value !== null && value !== '') ?? listOf(schema.enum)[0];
  const number = (name: string, otherwise: number) => Number(schema[name] ?? otherwise);
  const implied = schema.properties || schema.required ? 'object' : schema.items ? 'array' : 'string';
  const type = [schema.type ?? implied].flat().find((each) => each !== 'null');
  switch (type) {
    case 'object':
      return Object.fromEntries(
        listOf(schema.required).map((name) => [
          name,
          sampleOf(fieldsOf(fieldsOf(schema.properties)[textOf(name)] ?? schema.additionalProperties), room),
        ]),
      );
    case 'array': {
      const length = Math.min(number('minItems', 1), number('maxItems', Infinity), Math.ceil(room / 64));
      return Array.from({ length }, () => sampleOf(fieldsOf(schema.items), room / length));
    }
    case 'integer':
    case 'number': {
      const step = type === 'integer' ? 1 : 0.001;
      const least = Math.max(number('minimum', 1), number('exclusiveMinimum', -Infinity) + step, 1);
      return Math.min(least, number('maximum', Infinity), number('exclusiveMaximum', Infinity) - step);
    }
    case 'boolean':
      return true;
    case 'string':
      return 'example'
        .padEnd(Math.min(number('minLength', 0), room), 'x')
        .slice(0, number('maxLength', room));
    default:
      return null;
  }
}
