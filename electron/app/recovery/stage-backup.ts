import { chmodSync, copyFileSync, existsSync, readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { UNKNOWN_SOURCE } from '#shared/agent-views.ts';
import { sha256 } from '../../base/tokens.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { storedIssuer } from '../../state/agents/access-tokens.ts';
import { storedAgents, updateStoredAgent, type Agent } from '../../state/agents/agents.ts';
import { withSubjects } from '../../state/agents/principal.ts';
import { stdioCredentialPath } from '../../state/agents/stdio-credentials.ts';
import { stampOf, type Stamp } from '../../storage/backups.ts';
import { openDatabase, type Database } from '../../storage/database.ts';
import { forgetFact, readFact, writeFact } from '../../storage/facts.ts';
import { openHomeKeys, OtherKeyError } from '../../storage/home-keys.ts';
import { homePaths } from '../../storage/home.ts';
import { OS_KEY_STORE } from '../../storage/os-key-store.ts';
import type { HomeKeys } from '../../storage/seal.ts';
import {
  BrokenSealsError,
  hasSeals,
  requireWholeSeals,
  enableSeals,
  writeRow,
} from '../../storage/sealed-rows.ts';
import { erasePlainText, sealDatabase } from '../seal-home.ts';
import { unlessDamaged, readDamaged } from './damaged-database.ts';

interface StagedBackup<Keys> extends Disposable {
  database: Database;
  keys: Keys;
  stamp: Stamp | undefined;
  /** False if nothing shows whether it was edited. */
  wasSealed: boolean;
}

/**
 * Opens a copy of a backup at `to`, in today's format and safe to put in the database's place.
 * `requireKeys` throws unless the encryption key is as the recovery needs it.
 */
export async function stageBackup<Keys extends HomeKeys | undefined>(
  home: string,
  from: string,
  to: string,
  requireKeys: (opening: Promise<HomeKeys>) => Promise<Keys>,
): Promise<StagedBackup<Keys>> {
  copyBackup(from, to);
  if (unlessDamaged(() => isSound(to)) !== true)
    throw new UserError(
      `${from} is damaged, or is no database of Gatehouse. Nothing was changed. Name another backup.`,
    );
  const stamp = stampOf(to);
  using opened = new DisposableStack();
  const database = opened.adopt(openDatabase(to), (db) => void db.close());
  const keys = await requireKeys(keysOfBackup(home, from, database));
  const wasSealed = hasSeals(database);
  if (keys) checkSeals(from, database, keys);
  forgetFact(database, 'backup-stamp');
  // The backup may hold a token or an allowance that was taken back since.
  writeFact(database, 'paused', 'restore');
  catchUpAgents(home, database);
  const owned = opened.move();
  return { database, keys, stamp, wasSealed, [Symbol.dispose]: () => owned.dispose() };
}

function checkSeals(from: string, staged: Database, keys: HomeKeys): void {
  if (!hasSeals(staged)) {
    sealDatabase(staged, keys);
    erasePlainText(staged);
  }
  enableSeals(staged, keys);
  try {
    requireWholeSeals(staged);
  } catch (error) {
    if (!(error instanceof BrokenSealsError)) throw error;
    throw new UserError(`${from} was changed outside Gatehouse. Nothing was changed. Name another backup.`);
  }
}

function keysOfBackup(home: string, from: string, staged: Database): Promise<HomeKeys> {
  const wayOut = `run "gatehouse reset-key FILE" on the backup ${from}`;
  return openHomeKeys(homePaths(home).key, staged, OS_KEY_STORE, wayOut).catch((error: unknown) => {
    if (!(error instanceof Error && error.cause instanceof OtherKeyError)) throw error;
    throw new UserError(`${from} belongs to another home, or to an earlier key. Nothing was changed.`);
  });
}

/** Not opened where it lies: SQLite would write beside it, and the disk may be read-only. */
function copyBackup(from: string, to: string): void {
  if (!existsSync(from)) throw new UserError(`There is no file ${from}.`);
  try {
    for (const ending of ['', '-wal']) {
      if (!existsSync(from + ending)) continue;
      copyFileSync(from + ending, to + ending);
      chmodSync(to + ending, 0o600);
    }
  } catch (error) {
    throw new UserError(`Cannot copy ${from}: ${messageOf(error)}. Nothing was changed.`);
  }
}

function isSound(path: string): boolean {
  using opened = new DisposableStack();
  const backup = opened.adopt(new Sqlite(path), (db) => void db.close());
  return (
    backup.pragma('quick_check(1)', { simple: true }) === 'ok' && readFact(backup, 'key-check') !== undefined
  );
}

/** A backup goes back in time, and its agents' conversations and bridges do not. */
function catchUpAgents(home: string, backup: Database): void {
  const agents = storedAgents(backup);
  carryFindings(homePaths(home).database, backup);
  exposeAll(agents, backup);
  for (const agent of agents) adoptStdioCredential(home, agent, backup);
}

/** What the scanner flagged is a reason of its own to ask, which an allowance may not answer. */
function carryFindings(replaced: string, backup: Database): void {
  readDamaged(replaced, (damaged) =>
    unlessDamaged(() => {
      for (const row of damaged
        .prepare<[], Record<string, string | number | null>>('SELECT * FROM exposures WHERE passage NOT NULL')
        .iterate())
        writeRow(backup, 'exposures', row);
    }),
  );
}

/** Nothing can vouch for what they read since. A chat needs none of this, as its messages go back too. */
function exposeAll(agents: Agent[], backup: Database): void {
  const issuer = storedIssuer(backup)?.issuer;
  for (const { id } of agents.flatMap((agent) => withSubjects(agent, issuer)))
    writeRow(backup, 'exposures', { principal_id: id, tool: UNKNOWN_SOURCE, at: Date.now() });
}

/** The file is newer than the backup if the agent's token was rotated since. */
function adoptStdioCredential(home: string, { id, name, stdioHash }: Agent, backup: Database): void {
  const path = stdioCredentialPath(home, name);
  if (stdioHash === null || !existsSync(path)) return;
  const hash = sha256(readFileSync(path, 'utf8').trim());
  if (storedAgents(backup).every((other) => other.stdioHash !== hash))
    updateStoredAgent(backup, id, { stdio_hash: hash });
}
