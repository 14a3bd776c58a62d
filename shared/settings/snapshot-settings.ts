import { z } from 'zod';

function countSchema(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most.toLocaleString('en-US')}`;
  return z.int({ error }).min(least, { error }).max(most, { error });
}

/** How long changes can be undone, and how much room the copies of files may take. */
export const snapshotSettingsSchema = z.strictObject({
  days: countSchema(1, 3650).default(14),
  megabytes: countSchema(1, 1_000_000).default(5120),
});
