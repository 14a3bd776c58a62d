import { unpack } from '#shared/argument-places.ts';
import { isExactNumber } from '#shared/exact-json.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { isRecord } from '#shared/is-record.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';

/** No rule's name is longer, and a long one over many values would be slow to copy. */
export const LONGEST_ARGUMENT_NAME = 200;
const readings = new WeakMap<Arguments, Map<string, string[]>>();

/** For a rule that allows. Each item of a list counts, and undefined stands for one that has no such value. */
export function exactValues(args: Arguments, name: string): (string | undefined)[] {
  if (Object.hasOwn(args, name)) return valuesAt(args[name], []);
  return name.includes('.') ? valuesAt(args, name.split('.')) : [];
}

function valuesAt(value: unknown, keys: string[]): (string | undefined)[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, keys));
  const [key] = keys;
  if (key !== undefined)
    return isRecord(value) && Object.hasOwn(value, key) ? valuesAt(value[key], keys.slice(1)) : [undefined];
  return [textOf(value)];
}

/**
 * For a rule that asks or denies: every value by its dotted name, both in lower case. Some servers read a name
 * in any letter case, and some parse a string where they expect a list or an object.
 */
export function possibleValues(args: Arguments): Map<string, string[]> {
  const known = readings.get(args);
  if (known) return known;
  const found = new Map<string, string[]>();
  const values: [name: string, value: unknown][] = Object.entries(args);
  for (const [given, value] of values) {
    if (given.length > LONGEST_ARGUMENT_NAME) continue;
    const [name, text] = [given.toLowerCase(), Array.isArray(value) ? undefined : textOf(value)];
    if (text !== undefined) {
      if (!found.has(name)) found.set(name, []);
      found.get(name)?.push(text.trim().toLowerCase());
    }
    const inner = typeof value === 'string' ? unpack(value) : value;
    if (inner !== value && isDeeperThan(inner, DEFAULT_LIMITS.argumentDepth)) continue;
    if (Array.isArray(inner)) for (const item of inner) values.push([name, item]);
    else if (isRecord(inner) && !isExactNumber(inner))
      for (const [key, item] of Object.entries(inner)) values.push([`${name}.${key}`, item]);
  }
  readings.set(args, found);
  return found;
}

function textOf(value: unknown): string | undefined {
  if (isExactNumber(value)) return value.rawJSON;
  return typeof value === 'string' ? value : isRecord(value) ? undefined : JSON.stringify(value);
}
