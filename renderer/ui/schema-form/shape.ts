import { numberOf } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';

/** A schema may refer to itself, or unfold into millions of fields. What lies past these is typed as JSON. */
const DEEPEST = 6;
const MOST_FIELDS = 500;

export interface Option {
  value: unknown;
  label: string;
}

export interface Member {
  name: string;
  required: boolean;
  shape: Shape;
}

/** Of a number's value, a text's length or a list's count. */
interface Bounds {
  least?: number | undefined;
  most?: number | undefined;
}

type Kind =
  | { kind: 'text'; format: string }
  | { kind: 'number' | 'integer' | 'json' }
  | { kind: 'choice' | 'choices'; options: Option[] }
  | { kind: 'list'; item: Shape }
  | { kind: 'group'; members: Member[] };

/** What a form draws for a JSON Schema. */
export type Shape = Kind & Bounds & { title: string; description: string; preset: unknown };

type Schema = Record<string, unknown>;

const YES_OR_NO = [
  { value: true, label: 'Yes' },
  { value: false, label: 'No' },
];

export function shapeOf(root: Schema): Shape {
  let drawn = 0;

  function read(given: unknown, depth: number): Shape {
    const schema = unwrapped(given, root);
    const kind: Kind = ++drawn > MOST_FIELDS || depth > DEEPEST ? { kind: 'json' } : kindOf(schema, depth);
    const { minimum, minLength, minItems, maximum, maxLength, maxItems } = schema;
    return {
      ...kind,
      least: [minimum, minLength, minItems].map(numberOf).find((bound) => bound !== undefined),
      most: [maximum, maxLength, maxItems].map(numberOf).find((bound) => bound !== undefined),
      title: textOf(schema.title),
      description: textOf(schema.description),
      preset: schema.default ?? schema.const,
    };
  }

  function kindOf(schema: Schema, depth: number): Kind {
    const options = optionsOf(schema);
    if (options) return { kind: 'choice', options };
    const [type, ...others] = [schema.type].flat().filter((each) => each !== 'null');
    if (others.length > 0) return { kind: 'json' };
    if (type === 'string') return { kind: 'text', format: textOf(schema.format) };
    if (type === 'number' || type === 'integer') return { kind: type };
    if (type === 'boolean') return { kind: 'choice', options: YES_OR_NO };
    if (type === 'array' && isRecord(schema.items)) {
      const picks = optionsOf(unwrapped(schema.items, root));
      return picks
        ? { kind: 'choices', options: picks }
        : { kind: 'list', item: read(schema.items, depth + 1) };
    }
    const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
    const takesNothing =
      depth === 0 && !(schema.anyOf ?? schema.oneOf ?? schema.allOf ?? schema.additionalProperties);
    if (properties.length === 0 && !takesNothing) return { kind: 'json' };
    const required = new Set(listOf(schema.required));
    return {
      kind: 'group',
      members: properties.map(([name, inner]) => ({
        name,
        required: required.has(name),
        shape: read(inner, depth + 1),
      })),
    };
  }

  return read(root, 0);
}

/** Looks through a reference within the schema, and through "this or null". */
function unwrapped(given: unknown, root: Schema, hops = DEEPEST): Schema {
  if (!isRecord(given)) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = given;
  const branches = listOf(anyOf ?? oneOf ?? allOf).filter((each) => !isRecord(each) || each.type !== 'null');
  const inner = typeof $ref === 'string' ? pointedAt($ref, root) : branches.length === 1 && branches[0];
  return inner && hops > 0 ? { ...unwrapped(inner, root, hops - 1), ...own } : given;
}

function pointedAt(reference: string, root: Schema): unknown {
  const [start, ...steps] = reference.split('/');
  if (start !== '#') return undefined;
  return steps.reduce<unknown>(
    (at, step) => (isRecord(at) ? at[step.replaceAll('~1', '/').replaceAll('~0', '~')] : undefined),
    root,
  );
}

function optionsOf(schema: Schema): Option[] | undefined {
  const names = listOf(schema.enumNames);
  const values = 'const' in schema ? [schema.const] : listOf(schema.enum);
  if (values.length > 0) return values.map((value, index) => optionOf(value, names[index]));
  const branches = listOf(schema.oneOf ?? schema.anyOf).filter(isRecord);
  return branches.length > 0 && branches.every((branch) => 'const' in branch)
    ? branches.map((branch) => optionOf(branch.const, branch.title))
    : undefined;
}

function optionOf(value: unknown, title: unknown): Option {
  return { value, label: textOf(title) || textOf(value) || JSON.stringify(value) };
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
