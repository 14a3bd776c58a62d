import { existsSync, statSync } from 'node:fs';
import { listBackups } from './backups.ts';
import { type Database, emptyDatabase, openDatabase, MIGRATIONS } from './database.ts';
import { homePaths } from './home.ts';

export function hasBeenUsed(home: string): boolean {
  const { checkpoint, backups } = homePaths(home);
  return existsSync(checkpoint) || listBackups(backups).length > 0;
}

/** To SQLite, a missing or empty file is a new database. In a data folder that has been used, that would be a silent reset. */
export function openHomeDatabase(home: string): Database {
  const { database } = homePaths(home);
  const mayBeNew = !hasBeenUsed(home);
  if (!mayBeNew && !statSync(database, { throwIfNoEntry: false })?.size) throw emptyDatabase(database);
  return openDatabase(database, MIGRATIONS, mayBeNew);
}
