import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { z } from 'zod';
import type { AuditLog } from '../audit/audit-log.ts';
import { logFailure } from '../user-error.ts';
import type { Database } from './database.ts';
import { forgetFact, readFact, writeFact } from './facts.ts';
import { requireWholeSeals } from './sealed-rows.ts';

const CHECK_EVERY_MS = 60_000;
const DAYS_KEPT = 7;

/** Kept inside a backup, since a copy of the home redates its files and a wrong clock misnames them. */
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

/** Keeps a backup for each day of use, and renews it after a change of policy. Returns the function that stops it. */
export function keepBackups(folder: string, database: Database, audit: AuditLog): () => void {
  // Stored too, or a crash would leave the last changes out of the backup until the next one.
  let isStale = readFact(database, 'backup-due') !== undefined;
  let hasTold = false;
  const today = () => join(folder, `${new Date().toISOString().slice(0, 10)}.db`);
  function renew(): void {
    try {
      // Or a copy with broken seals would replace today's good one.
      requireWholeSeals(database);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const path = today();
      const earlier = listBackups(folder);
      const serial = (earlier[0]?.serial ?? 0) + 1;
      copyWithoutLog(database, path, { serial, madeAt: new Date().toISOString() });
      forgetFact(database, 'backup-due');
      isStale = hasTold = false;
      const others = earlier.filter((other) => other.path !== path);
      for (const old of others.slice(DAYS_KEPT - 1)) rmSync(old.path);
    } catch (error) {
      if (!hasTold) logFailure('back up its database', error);
      hasTold = true;
    }
  }
  const stopListening = audit.listen((row) => {
    if (isStale || !(row.type === 'policy' || (row.type === 'signal' && row.signal === 'exposure-changed')))
      return;
    isStale = true;
    writeFact(database, 'backup-due', 'yes');
  });
  const timer = setInterval(() => (isStale || !existsSync(today())) && renew(), CHECK_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    stopListening();
    if (isStale) renew();
  };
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
