import { isExactNumber } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import { followPointer, namedSchemas, type Schema } from './references.ts';

export interface Repaired {
  schema: Schema;
  /** A validator can compile it, and it accepts every value that the original did. */
  isSafeToValidate: boolean;
}

/** Validators compile by recursion, and run out of stack at about twice this. */
const MOST_NESTING = 300;

const TYPES = new Map(
  Object.entries({
    string: ['str', 'text'],
    integer: ['int', 'int32', 'int64', 'long'],
    number: ['float', 'double', 'decimal'],
    boolean: ['bool'],
    array: ['list', 'tuple'],
    object: ['dict', 'map'],
    null: ['none'],
  }).flatMap(([type, aliases]) => [type, ...aliases].map((alias) => [alias, type] as const)),
);

const words = (text: string) => new Set(text.split(/\s+/));
const SCHEMA = words('not if then else contains propertyNames contentSchema');
const SCHEMA_OR_BOOLEAN = words(
  'items additionalItems additionalProperties unevaluatedItems unevaluatedProperties',
);
const SCHEMA_LIST = words('allOf anyOf oneOf prefixItems');
const SCHEMA_MAP = words('properties patternProperties dependentSchemas $defs definitions');
const NUMBER = words('minimum maximum exclusiveMinimum exclusiveMaximum');
const COUNT = words(
  'minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties',
);
const TEXT = words('title description format $comment $ref contentEncoding contentMediaType');
const FLAG = words('uniqueItems readOnly writeOnly deprecated');
/** A client compiles all its tools' schemas in one validator, where names collide. References use pointers instead. */
const NAMING = words('id $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $async');
const NAMING_INSIDE = /"\$(?:id|anchor|dynamicAnchor)":/;
const UNPORTABLE = words(
  '$dynamicRef $recursiveRef formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum',
);
/** Beside these, leaving out a rule can reject a value that was valid. */
const NEGATING = words('not oneOf if maxContains patternProperties unevaluatedItems unevaluatedProperties');

/**
 * Clients and model APIs refuse a whole tool list over one invalid schema. This corrects each keyword whose
 * meaning is clear, and leaves out one whose meaning is not. References are looked up in `original`.
 */
export function repairSchema(given: Schema, original = given): Repaired {
  const repair = new Repair();
  const schema = repair.schema(given);
  const nesting = repair.resolveReferences(schema, original);
  return { schema, isSafeToValidate: nesting <= MOST_NESTING && !(repair.lostRule && repair.negates) };
}

class Repair {
  lostRule = false;
  negates = false;
  /** Every schema that was made, with how deep a validator goes in it. */
  readonly #heights = new Map<unknown, number>();
  readonly #referrers: Schema[] = [];

  schema(value: unknown): Schema {
    const source = modernized(this.#asObject(value));
    const entries = Object.entries(source).flatMap(([keyword, given]) => {
      if (NAMING.has(keyword) || (keyword === '$schema' && !isKnownDialect(given))) return [];
      const kept = this.#keyword(keyword, given, source);
      this.negates ||= NEGATING.has(keyword);
      this.lostRule ||= kept === undefined;
      return kept === undefined ? [] : [[keyword, kept] as const];
    });
    const schema: Schema = Object.fromEntries(entries);
    if (typeof source.pattern === 'string' && schema.pattern === undefined)
      addNote(schema, `Must match the pattern ${source.pattern}`);
    // Some clients require `items`. An empty one means the same.
    if ([schema.type].flat().includes('array')) schema.items ??= {};
    if (schema.$ref !== undefined) this.#referrers.push(schema);
    this.#heights.set(schema, 1 + this.#tallest(Object.values(schema)));
    return schema;
  }

  /** Makes each `$ref` a pointer to a repaired schema, or removes it. Returns how deep a validator may go. */
  resolveReferences(root: Schema, original: Schema): number {
    const copies = new Map<unknown, string>();
    const targets = new Map<Schema, unknown>();
    let named: Map<unknown, Schema> | undefined;
    // The list grows as targets are copied.
    for (const referrer of this.#referrers) {
      const { $ref } = referrer;
      const isSound = this.#heights.has(followPointer(root, $ref));
      const target = isSound
        ? undefined
        : (followPointer(original, $ref) ?? (named ??= namedSchemas(original)).get($ref));
      if (isRecord(target) && copies.size < MOST_NESTING) {
        if (!copies.has(target)) copies.set(target, define(root, this.schema(target)));
        referrer.$ref = copies.get(target);
      }
      targets.set(referrer, followPointer(root, referrer.$ref));
    }
    for (const referrer of this.#referrers) {
      if (this.#leadsToSchema(referrer, targets)) continue;
      delete referrer.$ref;
      this.lostRule = true;
    }
    return [...new Set([root, ...targets.values()])].reduce<number>(
      (sum, schema) => sum + (this.#heights.get(schema) ?? 0),
      0,
    );
  }

  #leadsToSchema(referrer: Schema, targets: Map<Schema, unknown>): boolean {
    let next = targets.get(referrer);
    if (!this.#heights.has(next)) return false;
    for (let steps = 0; isRecord(next) && next.$ref !== undefined; steps++) {
      if (next === referrer || steps > MOST_NESTING) return false;
      next = targets.get(next);
    }
    return true;
  }

  /** Undefined leaves it out. */
  #keyword(keyword: string, value: unknown, source: Schema): unknown {
    if (SCHEMA_OR_BOOLEAN.has(keyword))
      return value === false || (value === true && keyword !== 'items') ? value : this.schema(value);
    if (SCHEMA.has(keyword)) return this.schema(value);
    if (SCHEMA_LIST.has(keyword))
      return Array.isArray(value) && value.length > 0 ? value.map((each) => this.schema(each)) : undefined;
    if (SCHEMA_MAP.has(keyword))
      return mapValues(value, (each, name) =>
        keyword !== 'patternProperties' || patternOf(name) === name
          ? this.schema(each)
          : void (this.lostRule = true),
      );
    if (NUMBER.has(keyword)) return numberOf(value, () => true);
    if (COUNT.has(keyword)) return numberOf(value, (count) => Number.isInteger(count) && count >= 0);
    if (TEXT.has(keyword)) return typeof value === 'string' ? value : undefined;
    if (FLAG.has(keyword)) return typeof value === 'boolean' ? value : undefined;
    switch (keyword) {
      case 'type':
        return typeOf(value);
      case 'nullable':
        return value === true && typeOf(source.type) !== undefined ? value : undefined;
      case 'multipleOf':
        return numberOf(value, (factor) => factor > 0);
      case 'pattern':
        return patternOf(value);
      case 'enum':
        return Array.isArray(value) && value.length > 0 ? value : undefined;
      case 'examples':
        return NAMING_INSIDE.test(JSON.stringify(value)) ? undefined : [value].flat();
      case 'required':
        return Array.isArray(value) ? namesIn(value) : undefined;
      case 'dependentRequired':
        return mapValues(value, namesIn);
      case 'dependencies':
        return mapValues(value, (each) => (Array.isArray(each) ? namesIn(each) : this.schema(each)));
      case 'const':
      case 'default':
        return value;
      default:
        // Validators look for names inside keywords that they do not know.
        return UNPORTABLE.has(keyword) || NAMING_INSIDE.test(JSON.stringify(value)) ? undefined : value;
    }
  }

  #asObject(value: unknown): Schema {
    if (isRecord(value)) return value;
    if (value === false) return { not: {} };
    if (typeof value === 'string') return { type: value };
    this.lostRule ||= value !== true;
    return {};
  }

  /** Each branch of a list is compiled inside the one before it. */
  #tallest(values: unknown[]): number {
    return values.reduce<number>((tallest, value) => {
      const inner = Array.isArray(value) ? value : Object.values(isRecord(value) ? value : {});
      const heights = inner.flatMap((each) => this.#heights.get(each) ?? []);
      const height =
        heights.reduce((a, b) => Math.max(a, b), 0) + (Array.isArray(value) ? heights.length : 0);
      return Math.max(tallest, this.#heights.get(value) ?? height);
    }, 0);
  }
}

export function addNote(schema: Schema, note: string): void {
  schema.description = typeof schema.description === 'string' ? `${schema.description}\n${note}` : note;
}

export function typeOf(value: unknown): string | string[] | undefined {
  const names = Array.isArray(value) ? value.map((name: unknown) => name ?? 'null') : [value];
  const types = names.map((name) => (typeof name === 'string' ? TYPES.get(name.toLowerCase()) : undefined));
  if (types.length === 0 || !types.every((type) => type !== undefined)) return undefined;
  return Array.isArray(value) ? [...new Set(types)] : types[0];
}

/** Rewrites the forms of older drafts, and drops the nulls that Python and Go send for what they leave out. */
function modernized(given: Schema): Schema {
  const schema = Object.fromEntries(
    Object.entries(given).filter(([key, value]) => value !== null || key === 'const' || key === 'default'),
  );
  if (Array.isArray(schema.items) && schema.items.length > 0) {
    schema.prefixItems = schema.items;
    delete schema.items;
    delete schema.additionalItems;
  }
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[exclusive] !== true || schema[bound] === undefined) continue;
    schema[exclusive] = schema[bound];
    Reflect.deleteProperty(schema, bound);
  }
  const marked = Object.entries(isRecord(schema.properties) ? schema.properties : {})
    .filter(([, property]) => isRecord(property) && property.required === true)
    .map(([name]) => name);
  if (marked.length > 0) schema.required = [...namesIn(schema.required), ...marked];
  return schema;
}

function isKnownDialect(uri: unknown): boolean {
  const known = /^https?:\/\/json-schema\.org\/(?:draft-0[67]|draft\/(?:2019-09|2020-12))\/schema#?$/;
  return typeof uri === 'string' && known.test(uri);
}

function define(root: Schema, schema: Schema): string {
  const definitions = isRecord(root.$defs) ? root.$defs : (root.$defs = {});
  let number = Object.keys(definitions).length;
  while (`schema${number}` in definitions) number++;
  Object.assign(definitions, { [`schema${number}`]: schema });
  return `#/$defs/schema${number}`;
}

function mapValues(map: unknown, change: (value: unknown, name: string) => unknown): Schema {
  const entries = Object.entries(isRecord(map) ? map : {});
  return Object.fromEntries(
    entries.map(([name, value]) => [name, change(value, name)] as const).filter(([, value]) => value),
  );
}

export function namesIn(list: unknown): string[] {
  return Array.isArray(list) ? [...new Set(list.filter((name) => typeof name === 'string'))] : [];
}

function numberOf(value: unknown, isAllowed: (number: number) => boolean): unknown {
  if (isExactNumber(value)) return isAllowed(Number(value.rawJSON)) ? value : undefined;
  const number = typeof value === 'string' && /^-?\d{1,15}(?:\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === 'number' && isAllowed(number) ? number : undefined;
}

/** Validators in JavaScript compile a pattern with the `u` flag. */
function patternOf(value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  try {
    RegExp(value, 'u');
    return value;
  } catch {
    return undefined;
  }
}
