import Sqlite from 'better-sqlite3';
import { codeOf } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';

/** Undefined, and `read` is not called, if the database is gone or does not open. */
export function readDamaged<Value>(path: string, read: (damaged: Database) => Value): Value | undefined {
  using opened = new DisposableStack();
  const damaged = unlessDamaged(() => {
    const database = opened.adopt(new Sqlite(path, { readonly: true }), (db) => void db.close());
    // Only so does SQLite read a file that is shorter than its header says.
    database.unsafeMode().pragma('writable_schema = ON');
    return database;
  });
  return damaged && read(damaged);
}

/** A full disk is not damage, and must not cost rows that could be read. */
export function unlessDamaged<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB|CANTOPEN|ERROR|CONSTRAINT|IOERR_READ)/.test(codeOf(error) ?? ''))
      return undefined;
    throw error;
  }
}
