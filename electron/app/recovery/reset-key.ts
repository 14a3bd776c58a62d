import { join } from 'node:path';
import type { AuditLog } from '../../audit/audit-log.ts';
import { Retention } from '../../audit/retention.ts';
import { Changes } from '../../base/changes.ts';
import { UserError } from '../../base/user-error.ts';
import { Settings } from '../../state/settings/settings.ts';
import { copyWithoutLog } from '../../storage/backups.ts';
import { openDatabase, type Database } from '../../storage/database.ts';
import { forgetFact } from '../../storage/facts.ts';
import { openHomeDatabase } from '../../storage/home-database.ts';
import { openHomeKeys, UnreadableKeyError } from '../../storage/home-keys.ts';
import { homePaths } from '../../storage/home.ts';
import { OS_KEY_STORE } from '../../storage/os-key-store.ts';
import type { HomeKeys } from '../../storage/seal.ts';
import { acceptBreaks } from './accept-breaks.ts';
import { stageBackup } from './stage-backup.ts';
import { stagingIn, type Staging } from './staging.ts';
import { holdStoppedHome, moveInto, replaceDatabase, withLog } from './stopped-home.ts';

const FACTS_OF_OLD_LOG = ['audit-anchor', 'audit-breaks', 'audit-counted-to', 'calls-settled-to'] as const;

/** What went with the key. */
interface Lost {
  secrets: string[];
  servers: string[];
  tools: string[];
  /** How many chats were encrypted with the lost key. */
  chats: number;
}

/**
 * Gives a home whose key is lost a new one, and keeps what the old one neither sealed nor vouched for.
 * That is taken from `backup` if one is named, for when the database is damaged too.
 */
export async function resetKey(home: string, backup?: string): Promise<Lost & { setAside: string }> {
  using _held = holdStoppedHome(home);
  using staging = stagingIn(home);
  await (backup === undefined ? copyDatabase(home, staging) : copyBackup(home, backup, staging));
  const copy = openDatabase(staging.database);
  const lost = dropKeyed(copy);
  copy.close();
  // The key store may wait for a person, so the home changes only once all is made.
  await withLog(staging.folder, (audit, database) => beginLog(audit, database, lost));

  const paths = homePaths(home);
  const setAside = replaceDatabase(home, staging.database);
  moveInto(setAside, paths.backups);
  moveInto(setAside, paths.journal);
  // The key comes last: until then it is still lost, and this can be run again.
  for (const file of ['checkpoint', 'key'] as const) {
    moveInto(setAside, paths[file]);
    moveInto(home, homePaths(staging.folder)[file]);
  }
  return { ...lost, setAside };
}

async function copyDatabase(home: string, staging: Staging): Promise<void> {
  using opened = new DisposableStack();
  const database = opened.adopt(openHomeDatabase(home), (db) => void db.close());
  await requireLost(openHomeKeys(homePaths(home).key, database, OS_KEY_STORE));
  copyWithoutLog(database, staging.database);
}

async function copyBackup(home: string, from: string, staging: Staging): Promise<void> {
  using staged = await stageBackup(home, from, join(staging.folder, 'backup.db'), requireLost);
  copyWithoutLog(staged.database, staging.database);
}

async function requireLost(opening: Promise<HomeKeys>): Promise<undefined> {
  const keys = await opening.catch((error: unknown) => {
    if (!(error instanceof UnreadableKeyError)) throw error;
  });
  if (keys) throw new UserError('The encryption key can be read, so it was not replaced.');
}

async function beginLog(audit: AuditLog, database: Database, lost: Lost): Promise<void> {
  const summary = 'Replaced a lost key, and began a new log';
  audit.append({
    type: 'policy',
    action: 'home.reset-key',
    summary,
    by: 'terminal',
    before: lost,
    after: null,
  });
  new Retention(database, audit).sealBounds(new Settings(database, audit, new Changes()).values.retention);
  await acceptBreaks(audit);
}

function dropKeyed(database: Database): Lost {
  const names = (sql: string) => database.prepare<[], string>(`${sql} ORDER BY 1`).pluck().all();
  const lost = {
    secrets: names('SELECT name FROM secrets'),
    servers: names("SELECT substr(name, 8) FROM sealed_records WHERE name GLOB 'server:*'"),
    tools: names('SELECT published_name FROM tools WHERE published_name NOT NULL'),
    chats: names('SELECT id FROM sealed_chats').length,
  };
  for (const table of [
    'secrets',
    'sealed_records',
    'sealed_chats',
    'seals',
    'ledger',
    'ledger_mismatches',
    'allowances',
    'recorded_risks',
  ])
    database.exec(`DELETE FROM ${table}`);
  database.exec("UPDATE tools SET published_name = NULL, allowed_secrets = '[]'");
  database.exec(
    "UPDATE facts SET value = json_remove(value, '$.telemetry', '$.telemetrySeal') WHERE name = 'settings'",
  );
  for (const fact of ['key-check', ...FACTS_OF_OLD_LOG] as const) forgetFact(database, fact);
  return lost;
}
