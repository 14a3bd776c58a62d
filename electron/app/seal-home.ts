// The part of format 2 that needs the encryption key.
import { globSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, logFailure } from '../base/user-error.ts';
import { ChatCipher } from '../storage/chat-cipher.ts';
import type { Database } from '../storage/database.ts';
import { readFact } from '../storage/facts.ts';
import { SEAL_TABLES } from '../storage/migrations/002-seals.ts';
import type { HomeKeys } from '../storage/seal.ts';
import { hasSeals, sealAllRows } from '../storage/sealed-rows.ts';

/** Takes a database with no seals as it stands. Call `erasePlainText` after it. */
export function sealDatabase(database: Database, keys: HomeKeys): void {
  database.transaction(() => {
    encryptChats(database, keys);
    database.exec('DROP TABLE IF EXISTS chat_entries; DROP TABLE IF EXISTS chats');
    // In format 1, false was only the default.
    database.exec("UPDATE agents SET profile = json_set(profile, '$.maskCredentials', json('true'))");
    sealAllRows(database, keys);
  })();
}

/** Deleted text may linger in free pages, and in the write-ahead log. */
export function erasePlainText(database: Database): void {
  database.exec('VACUUM');
  database.pragma('wal_checkpoint(TRUNCATE)');
}

/** Encrypts the chats in the home's backups and set-aside databases, and seals those that a restore may pick. */
export function sealCopies(home: string, keys: HomeKeys): void {
  const find = (...patterns: string[]) => globSync(patterns, { cwd: home }).map((name) => join(home, name));
  for (const unfinished of find('backups/*.db.new')) rmSync(unfinished);
  for (const path of find('backups/*.db', 'set-aside/**/*.db'))
    rewrite(path, keys, (copy) => {
      if (hasSeals(copy)) return;
      sealDatabase(copy, keys);
      copy.pragma('user_version = 2');
    });
  // It stays in format 1, for the version that wrote it.
  for (const path of find('gatehouse.db.format-1.backup'))
    rewrite(path, keys, (copy) => encryptChats(copy, keys));
}

function rewrite(path: string, keys: HomeKeys, change: (copy: Database) => void): void {
  const { atime, mtime } = statSync(path);
  try {
    using opened = new DisposableStack();
    const copy = opened.adopt(new Sqlite(path), (db) => void db.close());
    if (readFact(copy, 'key-check') !== keys.check) throw new Error('it belongs to another key');
    copy.transaction(() => change(copy.exec(SEAL_TABLES)))();
    erasePlainText(copy);
  } catch (error) {
    // With room on the disk, the next start finishes the work.
    if (codeOf(error) === 'SQLITE_FULL') throw error;
    return logFailure(`encrypt the chats in ${path}, so delete it if you do not need it`, error);
  }
  utimesSync(path, atime, mtime);
}

function encryptChats(database: Database, keys: HomeKeys): void {
  if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'chats'").get()) return;
  const cipher = new ChatCipher(keys.vault);
  database.function('seal_chat', (id: string, title: string, setup: string, updatedAt: number) =>
    cipher.sealChat(id, { title, setup: JSON.parse(setup), updatedAt }),
  );
  database.function('seal_entry', (id: string, position: number, body: string) =>
    cipher.sealEntry(id, position, body),
  );
  database.exec(`
    INSERT INTO sealed_chats SELECT id, seal_chat(id, title, setup, updated_at), replying FROM chats;
    INSERT INTO sealed_chat_entries SELECT chat_id, position, seal_entry(chat_id, position, body) FROM chat_entries;
    DELETE FROM chat_entries;
    DELETE FROM chats;
  `);
}
