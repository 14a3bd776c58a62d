import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** All but the folders below a folder, nearest first, until `mostEntries` were seen. No link is followed. */
export function* filesBelow(top: string, mostEntries: number): Generator<string> {
  let entriesLeft = mostEntries;
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesIn(folder)) {
      if (entriesLeft-- <= 0) return;
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else yield join(folder, entry.name);
    }
  }
}

/** None if it cannot be listed. */
export function entriesIn(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
