import { isRecord } from '#shared/is-record.ts';
import { wordsOfName } from './words.ts';

export interface Parameter {
  /** The words of its name, joined by spaces. */
  name: string;
  description: string;
  format: unknown;
  /** The values that it is limited to, if it is. */
  choices: string[];
  required: boolean;
  /** It is not a switch or a number. */
  takesText: boolean;
  nested: boolean;
}

const LONGEST_TEXT = 400;
const parametersOfSchemas = new WeakMap<object, Parameter[]>();

/** Every parameter at any depth, also those behind `$ref`, `items` and `anyOf`. */
export function parametersOf(inputSchema: Record<string, unknown>): Parameter[] {
  const parameters = parametersOfSchemas.get(inputSchema) ?? readParameters(inputSchema);
  parametersOfSchemas.set(inputSchema, parameters);
  return parameters;
}

function readParameters(inputSchema: Record<string, unknown>): Parameter[] {
  const parameters: Parameter[] = [];
  // Generated servers give each tool the definitions of their whole API, so only those referred to count.
  const definitions = new Map(entriesOf(inputSchema.$defs ?? inputSchema.definitions));
  const queue = new Set<unknown>([inputSchema]);
  const referredBy = ({ $ref }: Record<string, unknown>) =>
    typeof $ref === 'string' ? definitions.get($ref.slice($ref.lastIndexOf('/') + 1)) : undefined;
  for (const schema of queue) {
    if (!isRecord(schema)) continue;
    const required = new Set(listOf(schema.required));
    for (const [name, value] of entriesOf(schema.properties)) {
      const own = isRecord(value) ? value : {};
      const forms = [own, ...partsOf(own)].filter(isRecord);
      const types = forms.flatMap(({ type }) => listOf(type));
      parameters.push({
        name: wordsOfName(name.slice(0, LONGEST_TEXT)).join(' '),
        description: typeof own.description === 'string' ? own.description.slice(0, LONGEST_TEXT) : '',
        format: forms.find(({ format }) => format)?.format,
        choices: forms
          .flatMap((form) => listOf(form.enum ?? form.const))
          .filter((v) => typeof v === 'string'),
        required: required.has(name),
        takesText: types.length === 0 || types.some((type) => type === 'string' || type === 'object'),
        nested: schema !== inputSchema,
      });
      queue.add(own);
    }
    for (const part of partsOf(schema)) queue.add(part);
    queue.add(referredBy(schema));
  }
  return parameters;
}

export function isFreeText({ takesText, choices }: Parameter): boolean {
  return takesText && choices.length === 0;
}

function partsOf({ items, anyOf, oneOf, allOf }: Record<string, unknown>): unknown[] {
  return [items, anyOf, oneOf, allOf].flatMap(listOf);
}

function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [];
}
