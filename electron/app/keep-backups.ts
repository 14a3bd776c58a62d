import { mkdirSync, rmSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AuditLog } from '../audit/audit-log.ts';
import { logFailure } from '../base/user-error.ts';
import { listBackups, copyWithoutLog } from '../storage/backups.ts';
import type { Database } from '../storage/database.ts';
import { readFact, forgetFact, writeFact } from '../storage/facts.ts';
import { requireWholeSeals } from '../storage/sealed-rows.ts';

const CHECK_EVERY_MS = 60_000;

const DAYS_KEPT = 7;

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
