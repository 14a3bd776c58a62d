import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { z } from 'zod';
import type { Database } from './database.ts';
import { readFact, writeFact } from './facts.ts';

/** Kept inside a backup, since a copy of the data folder redates its files and a wrong clock misnames them. */
const stampSchema = z.object({ serial: z.number(), madeAt: z.string() });
export type Stamp = z.infer<typeof stampSchema>;

/** The log and what is derived from it. */
export function isLogTable(name: string): boolean {
  return /^audit(_|$)/.test(name);
}

/** Undefined for a whole copy of a database, and for a file that cannot be read. */
export function stampOf(path: string): Stamp | undefined {
  using opened = new DisposableStack();
  try {
    const backup = opened.adopt(new Sqlite(path, { readonly: true }), (db) => void db.close());
    return stampSchema.safeParse(JSON.parse(readFact(backup, 'backup-stamp') ?? 'null')).data;
  } catch {
    return undefined;
  }
}

/** The last written comes first, and those that cannot be read come last. */
export function listBackups(folder: string): { path: string; serial: number }[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^\d{4}-\d\d-\d\d\.db$/.test(name))
    .map((name) => join(folder, name))
    .map((path) => ({ path, serial: stampOf(path)?.serial ?? 0 }))
    .toSorted((a, b) => b.serial - a.serial);
}

/**
 * The log may be gigabytes, and a copy of it would outlast retention. Rows are copied and not pages, so damage makes
 * this fail and leaves the last good copy in place.
 */
export function copyWithoutLog(database: Database, path: string, stamp?: Stamp): void {
  const staged = `${path}.new`;
  writeFileSync(staged, '', { mode: 0o600 });
  const copy = new Sqlite(staged);
  try {
    copy.pragma('journal_mode = MEMORY');
    copy.pragma('foreign_keys = OFF');
    copy.transaction(() => {
      const schema = database.prepare<[], { type: string; name: string; sql: string }>(
        'SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY rowid',
      );
      for (const { type, name, sql } of schema.all()) {
        copy.exec(sql);
        if (type === 'table' && !isLogTable(name)) copyRows(database, copy, name);
      }
      if (stamp) writeFact(copy, 'backup-stamp', JSON.stringify(stamp));
      copy.pragma(`user_version = ${Number(database.pragma('user_version', { simple: true }))}`);
    })();
    copy.close();
    renameSync(staged, path);
  } finally {
    copy.close();
    rmSync(staged, { force: true });
  }
}

function copyRows(from: Database, to: Database, table: string): void {
  const rows = from.prepare<[], unknown[]>(`SELECT * FROM "${table}"`).raw();
  const insert = to.prepare(
    `INSERT INTO "${table}" VALUES (${rows
      .columns()
      .map(() => '?')
      .join()})`,
  );
  for (const row of rows.iterate()) insert.run(row);
}
