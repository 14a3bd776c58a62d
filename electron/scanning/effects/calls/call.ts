import { isRecord } from '#shared/is-record.ts';
import { parametersOf, type Parameter } from '../parameters.ts';
import { wordsOfName } from '../words.ts';

export interface Argument {
  /** The words of its name, joined by spaces. An item of a list has the list's name. */
  key: string;
  value: unknown;
  isNested: boolean;
  /** A server may ignore an argument that it does not declare, so only a declared one can make a call safer. */
  declared: Parameter | undefined;
}

/** A call, taken apart once for all the rules. */
export interface Call {
  words: string[];
  description: string;
  parameters: Parameter[];
  /** Those given, and the schema's defaults for the rest. */
  args: Argument[];
}

const LONGEST_NAME = 256;

export function callOf(
  name: string,
  description: string,
  schema: Record<string, unknown>,
  args: unknown,
): Call {
  const parameters = parametersOf(schema);
  const properties = isRecord(schema.properties) ? schema.properties : {};
  const given = isRecord(args) ? args : {};
  const defaults = Object.entries(properties).flatMap(([key, property]): [string, unknown][] =>
    isRecord(property) && (given[key] ?? null) === null ? [[key, property.default]] : [],
  );
  const queue = [...Object.entries(given), ...defaults].map(([written, value]): Argument => {
    const key = keyOf(written);
    const declared = Object.hasOwn(properties, written)
      ? parameters.find((parameter) => !parameter.nested && parameter.name === key)
      : undefined;
    return { key, value, isNested: false, declared };
  });
  for (const argument of queue) {
    const { value } = argument;
    if (Array.isArray(value)) for (const item of value) queue.push({ ...argument, value: item });
    else if (isRecord(value))
      for (const [key, inner] of Object.entries(value))
        queue.push({ key: keyOf(key), value: inner, isNested: true, declared: undefined });
  }
  return {
    words: wordsOfName(name.slice(0, LONGEST_NAME)),
    description: description.slice(0, 2000),
    parameters,
    args: queue.filter(({ value }) => value !== undefined && value !== null && typeof value !== 'object'),
  };
}

export function textsOf(args: Argument[], key: RegExp): string[] {
  return args.flatMap((one) => (typeof one.value === 'string' && key.test(one.key) ? [one.value] : []));
}

/** To a server that does not check types, even the text "false" is true. */
export function isOn({ value }: Argument): boolean {
  return Boolean(value);
}

export function hasFlag({ args }: Call, key: RegExp): boolean {
  return args.some((argument) => key.test(argument.key) && isOn(argument));
}

function keyOf(name: string): string {
  return wordsOfName(name.slice(0, LONGEST_NAME)).join(' ');
}
