import { existsSync } from 'node:fs';
import { AuditLog } from '../audit/audit-log.ts';
import type { Changes } from '../base/changes.ts';
import { logFailure } from '../base/user-error.ts';
import type { Database } from '../storage/database.ts';
import { openHomeDatabase } from '../storage/home-database.ts';
import { hasSealedBefore, noteSealed, openHomeKeys } from '../storage/home-keys.ts';
import { homePaths } from '../storage/home.ts';
import { OS_KEY_STORE } from '../storage/os-key-store.ts';
import type { HomeKeys } from '../storage/seal.ts';
import {
  BrokenSealsError,
  hasSeals,
  requireSealsFrom,
  undoEdits,
  enableSeals,
  type Edit,
} from '../storage/sealed-rows.ts';
import { erasePlainText, sealCopies, sealDatabase } from './seal-home.ts';

const MOST_EDITS_NAMED = 20;

interface UnlockedHome extends Disposable {
  database: Database;
  keys: HomeKeys;
  audit: AuditLog;
}

/** Opens a held home's database, key and log. An edit from outside is undone and logged; broken seals are refused. */
export async function unlockHome(home: string, changes: Changes): Promise<UnlockedHome> {
  const paths = homePaths(home);
  const isNew = !existsSync(paths.database);
  using opened = new DisposableStack();
  const database = opened.adopt(openHomeDatabase(home), (db) => void db.close());
  const keys = await openHomeKeys(paths.key, database, OS_KEY_STORE);
  const audit = opened.use(new AuditLog(database, keys.audit, changes, paths));
  // Asked of the key, because whoever edits the database can also make it look like one from before seals.
  const sealedBefore = await hasSealedBefore(paths.key, OS_KEY_STORE);
  try {
    if (!hasSeals(database)) {
      if (sealedBefore && !isNew) throw missingSeals(paths.database);
      sealDatabase(database, keys);
    }
    enableSeals(database, keys);
    requireSealsFrom(database, audit.checkpoints.latest.seals ?? {});
    undoEdits(database, (edits) => report(audit, describeEdits(edits)));
  } catch (error) {
    if (error instanceof BrokenSealsError)
      audit.appendUnlessLast({ type: 'signal', signal: 'ledger-mismatch', summary: error.message });
    throw error;
  }
  if (!sealedBefore) {
    if (!isNew) erasePlainText(database);
    sealCopies(home, keys);
    await noteSealed(paths.key, OS_KEY_STORE);
  }
  const owned = opened.move();
  return { database, keys, audit, [Symbol.dispose]: () => owned.dispose() };
}

function missingSeals(path: string): BrokenSealsError {
  return new BrokenSealsError(
    `${path} has no seals: they were removed, or it is from an earlier version. Run "gatehouse restore" to go back ` +
      `to a backup. If you put this file there yourself and trust it, name it: "gatehouse restore ${path}".`,
  );
}

function report(audit: AuditLog, summary: string): void {
  audit.append({ type: 'signal', signal: 'ledger-mismatch', summary });
  logFailure('trust its database', new Error(summary));
}

/** Only sealed rows are named, so that the editor's own words do not reach the log or a terminal. */
function describeEdits(edits: Edit[]): string {
  const each = edits.slice(0, MOST_EDITS_NAMED).map(({ table, sealed, found }) => {
    if (!sealed) return `a row was added to ${table}`;
    const row = `${sealed.name ?? sealed.published_name ?? sealed.tool ?? sealed.id ?? 'a draft'} in ${table}`;
    if (!found) return `${row} was deleted`;
    const columns = Object.keys(sealed).filter((column) => sealed[column] !== found[column]);
    return `${row} was changed (${columns.join(', ')})`;
  });
  if (edits.length > each.length) each.push(`${edits.length - each.length} more`);
  return `The database was edited outside Gatehouse: ${each.join('; ')}. The edits had no effect, and were undone.`;
}
