import { diffFields } from '#shared/field-diff.ts';
import { isRecord } from '#shared/is-record.ts';
import { useTyped } from '../api/unsaved.ts';

/** A form's unsaved value, with the stored one that it was made from. */
export interface Edited<Value> {
  basis: Value;
  value: Value;
}

/** What is stored now, with only the person's own changes on top, so that saving undoes no change made elsewhere. */
export function withEdits<Value>(stored: Value, edited: Edited<Value> | undefined): Value {
  return edited ? (merge(stored, edited.basis, edited.value) as Value) : stored;
}

/** `useTyped` for a form over a stored record. Fields that were not edited follow the store. */
export function useEdits<Value>(form: string, stored: Value) {
  const [edited, setEdited] = useTyped<Edited<Value> | undefined>(form, undefined);
  const edit = (value: Value) => setEdited({ basis: stored, value });
  return [withEdits(stored, edited), edit] as const;
}

const isSame = (a: unknown, b: unknown) => diffFields(a, b).length === 0;
const holds = (list: unknown[], item: unknown) => list.some((each) => isSame(each, item));

function merge(stored: unknown, basis: unknown, value: unknown): unknown {
  if (isSame(stored, basis)) return value;
  if (isSame(value, basis)) return stored;
  if (isRecord(stored) && isRecord(basis) && isRecord(value))
    return Object.fromEntries(
      Object.keys({ ...stored, ...value })
        .map((key) => [key, merge(stored[key], basis[key], value[key])] as const)
        .filter(([, field]) => field !== undefined),
    );
  if (!Array.isArray(stored) || !Array.isArray(basis) || !Array.isArray(value)) return value;
  const kept = (value as unknown[]).filter((item) => holds(stored, item) || !holds(basis, item));
  const addedElsewhere = (stored as unknown[]).filter((item) => !holds(basis, item) && !holds(value, item));
  // In front, since the person is most likely typing the last item.
  return [...addedElsewhere, ...kept];
}
