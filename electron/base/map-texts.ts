import { isExactNumber } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';

/** Changes each string of a JSON value, and no key. */
export function mapTexts<Value>(value: Value, map: (text: string) => string): Value {
  if (typeof value === 'string') return map(value) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, map)) as Value;
  if (!isRecord(value) || isExactNumber(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, mapTexts(field, map)]),
  ) as Value;
}
