import { InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { isRecord } from '#shared/is-record.ts';
import { readExactJsonc } from '#shared/jsonc.ts';
import type { Arguments } from '#shared/tool-definition.ts';

/** Makes a bad value a usage error, with the schema's own words. */
export function parsedBy<Value>(
  schema: z.ZodType<Value>,
  prepare: (text: string) => unknown = (text) => text,
) {
  return (text: string): Value => {
    const parsed = schema.safeParse(prepare(text));
    if (parsed.success) return parsed.data;
    throw new InvalidArgumentError(`${parsed.error.issues[0]?.message}.`);
  };
}

export function listOf(text: string): string[] {
  return text.split(/[\s,]+/).filter((item) => item !== '');
}

export function numberOf(text: string): number | string {
  return text.trim() === '' ? text : Number(text);
}

export const parseArguments = parsedBy(
  z.custom<Arguments>(isRecord, 'Give a JSON object, such as {"city":"Oslo"}'),
  (text) => {
    const json = readExactJsonc(text);
    return json.ok ? json.value : undefined;
  },
);
