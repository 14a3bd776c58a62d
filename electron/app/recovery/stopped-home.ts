import { existsSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { AuditLog } from '../../audit/audit-log.ts';
import { Changes } from '../../base/changes.ts';
import { UserError } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';
import { hasBeenUsed } from '../../storage/home-database.ts';
import { tryLockHome } from '../../storage/home-lock.ts';
import { homePaths } from '../../storage/home.ts';
import { unlockHome } from '../unlock-home.ts';

/** Recovery never runs on a live host, where the one who types a command may be an agent. */
export function holdStoppedHome(home: string): Disposable {
  const { database, key } = homePaths(home);
  if (!existsSync(database) && !existsSync(key) && !hasBeenUsed(home))
    throw new UserError(`There is no home at ${home}. Check GATEHOUSE_HOME.`);
  const unlock = tryLockHome(home);
  if (!unlock)
    throw new UserError(
      `Gatehouse is running on ${home}. Quit it, and any client that starts it, and run this again.`,
    );
  return { [Symbol.dispose]: unlock };
}

/** Opens no more of a held home than its log. */
export async function withLog<Result>(
  home: string,
  work: (audit: AuditLog, database: Database) => Promise<Result>,
): Promise<Result> {
  using opened = await unlockHome(home, new Changes());
  return await work(opened.audit, opened.database);
}

/** Puts `staged` in the database's place. Nothing is deleted: the old one goes to the folder returned. */
export function replaceDatabase(home: string, staged: string): string {
  const { database, setAside } = homePaths(home);
  mkdirSync(setAside, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(setAside, `${new Date().toISOString().slice(0, 10)}-`));
  for (const path of [database, `${database}-wal`, `${database}-shm`]) moveInto(folder, path);
  renameSync(staged, database);
  return folder;
}

export function moveInto(folder: string, path: string): void {
  if (existsSync(path)) renameSync(path, join(folder, basename(path)));
}
