import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonRows } from '../../electron/cli/scan/json-rows.ts';

/** Null if the folder has no such file. */
export function rowsIn(folder: string, file: string) {
  const path = join(folder, file);
  return existsSync(path) ? readJsonRows(readFileSync(path, 'utf8'), path) : null;
}

export const missing = (title, file) => `${title}: not measured, since the folder has no ${file}`;

export function share(title, items, counts) {
  if (items.length === 0) return `${title}: not measured, since there are no rows`;
  const count = items.filter(counts).length;
  return `${title}: ${count} of ${items.length} (${((100 * count) / items.length).toFixed(1)}%)`;
}
