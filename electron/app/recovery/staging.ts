import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { homePaths } from '../../storage/home.ts';

export interface Staging extends Disposable {
  /** Laid out as a home. */
  folder: string;
  database: string;
}

/** A place in a held home to build the successors of its files, which goes with all that is left there. */
export function stagingIn(home: string): Staging {
  const folder = join(home, 'recovering');
  const remove = () => rmSync(folder, { recursive: true, force: true });
  // A recovery that was killed leaves one.
  remove();
  mkdirSync(folder, { mode: 0o700 });
  return { folder, database: homePaths(folder).database, [Symbol.dispose]: remove };
}
