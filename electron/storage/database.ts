import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { messageOf, UserError } from '../base/user-error.ts';
import { FIRST_TABLES } from './migrations/001-first-tables.ts';
import { SEAL_TABLES } from './migrations/002-seals.ts';

export type Database = Sqlite.Database;

/** A database's `user_version` is the number of these that it has had. A released one never changes. */
export const MIGRATIONS = [FIRST_TABLES, SEAL_TABLES];

export function emptyDatabase(path: string): UserError {
  return new UserError(
    `The database ${path} is missing or empty. Run "gatehouse restore"; to start again, move the data folder aside.`,
  );
}

export function openDatabase(path: string, migrations = MIGRATIONS, mayBeNew = true): Database {
  // SQLite gives its -wal and -shm files the mode of the main one.
  if (!existsSync(path)) writeFileSync(path, '', { mode: 0o600 });
  const database = new Sqlite(path);
  try {
    const version = Number(database.pragma('user_version', { simple: true }));
    // A young database is all in its -wal file, and is empty without it.
    if (version === 0 && !mayBeNew) throw emptyDatabase(path);
    if (version > migrations.length) {
      throw new UserError(
        `${path} was written by a newer version of Gatehouse (format ${version}; this one reads up to ${migrations.length}). ` +
          'Update Gatehouse. The file was not changed.',
      );
    }
    database.pragma('journal_mode = WAL');
    database.pragma('synchronous = NORMAL');
    database.pragma('foreign_keys = ON');
    // Or what retention removed could still be read from the file's free pages.
    database.pragma('secure_delete = ON');
    if (version < migrations.length) migrate(database, version, migrations);
    return database;
  } catch (error) {
    database.close();
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot open the database ${path}: ${messageOf(error)}.`);
  }
}

function migrate(database: Database, version: number, migrations: string[]): void {
  if (version > 0) {
    const backup = `${database.name}.format-${version}.backup`;
    rmSync(backup, { force: true });
    database.prepare('VACUUM INTO ?').run(backup);
    chmodSync(backup, 0o600);
  }
  database.transaction(() => {
    for (const migration of migrations.slice(version)) database.exec(migration);
    database.pragma(`user_version = ${migrations.length}`);
  })();
}
