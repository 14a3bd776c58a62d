import { normalForm, numberOf } from './exact-json.ts';
import { isRecord } from './is-record.ts';

export interface FieldChange {
  /** `inputSchema.properties.path.type`. */
  field: string;
  /** Undefined where the field is absent. */
  before?: unknown;
  after?: unknown;
}

/** Where two JSON values differ. The order of keys is no difference; a list that differs is shown whole. */
export function diffFields(before: unknown, after: unknown, field = ''): FieldChange[] {
  if (isRecord(before) && isRecord(after)) {
    const [was, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
    return [...new Set([...was.keys(), ...now.keys()])].flatMap((key) =>
      diffFields(was.get(key), now.get(key), field === '' ? key : `${field}.${key}`),
    );
  }
  const same =
    Array.isArray(before) && Array.isArray(after)
      ? before.length === after.length &&
        before.every((item, index) => diffFields(item, after[index]).length === 0)
      : before === after || (numberOf(before) !== undefined && isSameNumber(before, after));
  return same ? [] : [{ field, before, after }];
}

function isSameNumber(one: unknown, other: unknown): boolean {
  return (
    numberOf(other) !== undefined && normalForm(JSON.stringify(one)) === normalForm(JSON.stringify(other))
  );
}

export function describeChange({ field, before, after }: FieldChange): string {
  return `${field}: ${shown(before)} → ${shown(after)}`;
}

function shown(value: unknown): string {
  return value === undefined ? '(absent)' : JSON.stringify(value);
}
