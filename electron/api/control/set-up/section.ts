import type { Decider } from '#shared/approval-views.ts';
import { describeChange, diffFields } from '#shared/field-diff.ts';
import type { Mistake } from '#shared/user-rules.ts';
import type { ConsentQuestion } from '../../../state/approvals/consents.ts';
import type { SetUpFile } from './schema.ts';

export interface Applying {
  by: Decider;
  cancelled: AbortSignal;
}

export interface Change extends ConsentQuestion {
  /** Returns why it could not be made, if it could not. */
  make(applying: Applying): Promise<string | undefined | void> | void;
}

interface Planning {
  file: SetUpFile;
  /** Plans one entry. A `UserError` from it becomes a mistake on the line of that entry. */
  at: (path: PropertyKey[], plan: () => Change | undefined) => void;
  /** For what is here and not in the file. */
  keep: (what: string) => void;
  lineOf: (path: PropertyKey[]) => number;
  addMistakes: (mistakes: Mistake[]) => void;
}

/** One or two keys of the set-up file. */
export interface Section {
  /** `note` is for what the file cannot carry. */
  write(note: (text: string) => void): Record<string, unknown>;
  plan(planning: Planning): void;
}

export function differences(before: unknown, after: unknown): string[] {
  return diffFields(before, after).map(describeChange);
}

export function withoutDefaults(fields: object, defaults: object): Record<string, unknown> {
  const usual = new Map(Object.entries(defaults));
  return Object.fromEntries(
    Object.entries(fields).filter(([key, value]) => diffFields(usual.get(key), value).length > 0),
  );
}

/** By code unit, which is the same in every locale. */
export function sortedRecord<Value>(entries: Iterable<readonly [string, Value]>): Record<string, Value> {
  return Object.fromEntries([...entries].toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
}

export function hasName(record: object, name: string): boolean {
  return Object.keys(record).some((key) => key.toLowerCase() === name.toLowerCase());
}
