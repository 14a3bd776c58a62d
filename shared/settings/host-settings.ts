import { z } from 'zod';
import { KB, MB, type Limits } from '../limits.ts';
import { SHARED_STORE_FIELDS } from './shared-store.ts';

/** Null is the folder `workspace` in the data folder. */
export const workspaceSchema = z.string().trim().min(1, 'name a folder').max(4096).nullable();

export const UNITS = { KB, MB, ms: 1, s: 1000, min: 60_000 };

interface LimitRange {
  least: number;
  most: number;
  /** What people read and type it in. A count has none. */
  unit?: keyof typeof UNITS;
  /** It is handed over once, to a worker process or an agent's connection. */
  needsRestart?: true;
}

/** A file to import is read by commands that open no home, so its limit is fixed. */
export type LimitName = Exclude<keyof Limits, 'importBytes'>;

/** The least leaves ordinary calls working. The most fits the 64 MB that one message to a worker or a server holds. */
export const LIMIT_RANGES: Record<LimitName, LimitRange> = {
  requestBytes: { least: MB, most: 64 * MB, unit: 'MB' },
  argumentBytes: { least: KB, most: 32 * MB, unit: 'KB' },
  argumentDepth: { least: 4, most: 64 },
  resultTextBytes: { least: 4 * KB, most: 4 * MB, unit: 'KB' },
  resultMediaBytes: { least: MB, most: 32 * MB, unit: 'MB' },
  sandboxMs: { least: UNITS.s, most: 10 * UNITS.min, unit: 's' },
  sandboxHeapBytes: { least: 32 * MB, most: 1024 * MB, unit: 'MB', needsRestart: true },
  consoleLines: { least: 10, most: 10_000 },
  fetches: { least: 1, most: 1000 },
  fetchBytes: { least: MB, most: 48 * MB, unit: 'MB' },
  redirects: { least: 0, most: 20 },
  fileReadBytes: { least: MB, most: 48 * MB, unit: 'MB' },
  waitingApprovals: { least: 1, most: 200 },
  clientAnswerMs: { least: UNITS.min, most: 60 * UNITS.min, unit: 'min', needsRestart: true },
};
export const LIMIT_NAMES = Object.keys(LIMIT_RANGES) as LimitName[];

export function unitSizeOf(name: LimitName): number {
  const { unit } = LIMIT_RANGES[name];
  return unit ? UNITS[unit] : 1;
}

export function describeLimit(name: LimitName, value: number): string {
  const amount = (value / unitSizeOf(name)).toLocaleString('en-US');
  return `${amount} ${LIMIT_RANGES[name].unit ?? ''}`.trim();
}

function limitSchema(name: LimitName) {
  const { least, most, unit } = LIMIT_RANGES[name];
  const error = `must be ${unit ? '' : 'a whole number '}from ${describeLimit(name, least)} to ${describeLimit(name, most)}`;
  return z.int({ error }).min(least, { error }).max(most, { error }).optional();
}

/** Only those that differ from the defaults. */
export const limitSettingsSchema = z.strictObject({
  ...(Object.fromEntries(LIMIT_NAMES.map((name) => [name, limitSchema(name)])) as Record<
    LimitName,
    ReturnType<typeof limitSchema>
  >),
  ...SHARED_STORE_FIELDS,
});
