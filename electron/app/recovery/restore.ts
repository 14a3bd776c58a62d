import { copyFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Chain } from '../../audit/chain.ts';
import { CheckpointFile } from '../../audit/checkpoint-file.ts';
import { countNewRows } from '../../audit/roll-ups.ts';
import { UserError } from '../../base/user-error.ts';
import { isLogTable, listBackups } from '../../storage/backups.ts';
import type { Database } from '../../storage/database.ts';
import { forgetFact } from '../../storage/facts.ts';
import { hasSealedBefore } from '../../storage/home-keys.ts';
import { homePaths } from '../../storage/home.ts';
import { OS_KEY_STORE } from '../../storage/os-key-store.ts';
import { renewSeals } from '../../storage/sealed-rows.ts';
import { acceptBreaks, lossesOf } from './accept-breaks.ts';
import { salvageLog } from './salvage-log.ts';
import { stageBackup } from './stage-backup.ts';
import { stagingIn } from './staging.ts';
import { holdStoppedHome, replaceDatabase, withLog } from './stopped-home.ts';

export interface Restored {
  from: string;
  madeAt: string;
  setAside: string;
  losses: string[];
  /** False for a copy from before seals, which is taken as it stands. */
  wasSealed: boolean;
}

/** Goes back to a backup, by default the last, and keeps all of the log that can still be read. */
export async function restoreHome(home: string, file?: string): Promise<Restored> {
  using _held = holdStoppedHome(home);
  const paths = homePaths(home);
  const latest = listBackups(paths.backups)[0]?.path;
  const from = file ?? latest;
  if (from === undefined)
    throw new UserError(
      `There is no backup in ${paths.backups}. Name a copy of gatehouse.db; to start anew, move the data folder aside.`,
    );

  using staging = stagingIn(home);
  using backup = await stageBackup(home, from, staging.database, (opening) => opening);
  const { database, keys, stamp, wasSealed } = backup;
  // The upgrade sealed every backup in the home, so only a person can vouch for one that is not.
  if (!wasSealed && file === undefined && (await hasSealedBefore(paths.key, OS_KEY_STORE)))
    throw new UserError(
      `${from} has no seals, so it may have been edited. Nothing was changed. Name another backup, or this one if you trust it.`,
    );
  forgetDerived(database);
  const displaced = salvageLog(paths.database, database, new Chain(database, keys.audit));
  countNewRows(database);
  const checkpoint = new CheckpointFile(paths.checkpoint, database, new Chain(database, keys.audit));
  renewSeals(database, keys, checkpoint.latest.seals ?? {});
  database.close();

  const madeAt = stamp?.madeAt ?? statSync(from).mtime.toISOString();
  const setAside = replaceDatabase(home, staging.database);
  // The next backup would overwrite it, and it may be the only copy of the latest changes.
  if (latest !== undefined && resolve(from) !== latest)
    copyFileSync(latest, join(setAside, basename(latest)));

  return await withLog(home, async (audit) => {
    const losses = [...displaced, ...lossesOf(audit)];
    audit.append({
      type: 'policy',
      action: 'home.restore',
      summary: `Restored the backup of ${madeAt}, paused every call and marked every agent as having read untrusted content`,
      by: 'terminal',
      before: null,
      after: { madeAt, losses },
    });
    await acceptBreaks(audit);
    return { from, madeAt, setAside, losses, wasSealed };
  });
}

/** The roll-ups and the search index are made again from the rows. */
function forgetDerived(database: Database): void {
  const tables = database.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck();
  for (const name of tables.all())
    if (isLogTable(name) && name !== 'audit') database.exec(`DELETE FROM "${name}"`);
  forgetFact(database, 'audit-counted-to');
}
