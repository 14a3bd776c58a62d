import { createHmac } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../base/user-error.ts';
import { openDatabase, type Database } from '../../storage/database.ts';
import { Contents } from './contents.ts';
import { History } from './history.ts';
import { Mirror } from './mirror.ts';

const TABLES = `
  CREATE TABLE key_check (digest TEXT NOT NULL);
  CREATE TABLE chunks (id TEXT PRIMARY KEY, sealed BLOB NOT NULL);
  CREATE TABLE roots (path TEXT PRIMARY KEY, used_at INTEGER NOT NULL);
  CREATE TABLE entries (
    folder TEXT NOT NULL, name TEXT NOT NULL, entry TEXT NOT NULL, stamp TEXT NOT NULL,
    PRIMARY KEY (folder, name)
  ) WITHOUT ROWID;
  CREATE INDEX entries_left_out ON entries (folder) WHERE stamp = 'left-out';
  CREATE TABLE removed_objects (path TEXT PRIMARY KEY, entry TEXT NOT NULL, removed_at INTEGER NOT NULL);
  CREATE TABLE calls (
    id TEXT PRIMARY KEY, call_id TEXT, conversation TEXT, agent TEXT NOT NULL, tool TEXT NOT NULL,
    at INTEGER NOT NULL, folders TEXT NOT NULL, is_open INTEGER NOT NULL DEFAULT 1, ended_at REAL, plan TEXT
  );
  CREATE INDEX calls_by_conversation ON calls (conversation);
  CREATE TABLE files (
    call TEXT NOT NULL REFERENCES calls ON DELETE CASCADE, step INTEGER NOT NULL, path TEXT NOT NULL,
    before TEXT, after TEXT, is_late INTEGER NOT NULL,
    is_original INTEGER NOT NULL DEFAULT 0, is_lost INTEGER NOT NULL DEFAULT 0,
    is_undone INTEGER NOT NULL DEFAULT 0, undone_by TEXT,
    PRIMARY KEY (call, step, path)
  );
  CREATE INDEX files_by_step ON files (step);
  CREATE INDEX files_by_path ON files (path, step);
  CREATE INDEX files_lost ON files (call) WHERE is_lost;`;
const INCREMENTAL = 2;

/** A database of its own, which backups leave out and which can be deleted without harm to the rest. */
export class Store {
  readonly database: Database;
  readonly contents: Contents;
  readonly mirror: Mirror;
  readonly history: History;

  constructor(folder: string, key: Buffer) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.database = openDatabase(join(folder, 'snapshots.db'), [TABLES]);
    try {
      if (this.database.pragma('auto_vacuum', { simple: true }) !== INCREMENTAL)
        this.database.exec(`PRAGMA auto_vacuum = ${INCREMENTAL}; VACUUM`);
      this.database.pragma('journal_size_limit = 4194304');
      this.#requireKey(key, folder);
      this.contents = new Contents(this.database, key);
      this.mirror = new Mirror(this.database);
      this.history = new History(this.database);
    } catch (error) {
      this.database.close();
      throw error;
    }
  }

  get bytes(): number {
    const count = (name: string) => Number(this.database.pragma(name, { simple: true }));
    return (count('page_count') - count('freelist_count')) * count('page_size');
  }

  transaction(write: () => void): void {
    this.database.transaction(write)();
  }

  /** This write and all before it survive a power cut. */
  durably(write: () => void): void {
    this.database.pragma('synchronous = FULL');
    try {
      this.transaction(write);
    } finally {
      this.database.pragma('synchronous = NORMAL');
    }
  }

  #requireKey(key: Buffer, folder: string): void {
    const digest = createHmac('sha256', key).update('snapshots').digest('hex');
    const stored = this.database.prepare('SELECT digest FROM key_check').pluck().get();
    if (stored === undefined) this.database.prepare('INSERT INTO key_check VALUES (?)').run(digest);
    else if (stored !== digest)
      throw new UserError(`The snapshots were made with another encryption key. Delete ${folder}.`);
  }
}
