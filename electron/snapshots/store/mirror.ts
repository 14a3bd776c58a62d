import { basename, dirname, join } from 'node:path';
import type { Database } from '../../storage/database.ts';
import { decodeEntry, encodeEntry, type Entry } from '../entry.ts';
import { rangeBelow, statementsOf, type Sql } from './statements.ts';

export interface Known {
  /** Encoded, since a walk decodes only the few that changed. */
  entry: string;
  /** Differs from the file's whenever the file may have changed. */
  stamp: string;
}

/** What was last seen at each path. Folders that nest share their rows. */
export class Mirror {
  readonly #sql: Sql;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  known(path: string): Known | undefined {
    const sql = 'SELECT entry, stamp FROM entries WHERE folder = ? AND name = ?';
    return this.#sql<Known>(sql).get(dirname(path), basename(path));
  }

  get(path: string): Entry | undefined {
    return decodeEntry(this.known(path)?.entry);
  }

  children(folder: string): Map<string, Known> {
    const sql = 'SELECT name, entry, stamp FROM entries WHERE folder = ?';
    const rows = this.#sql<Known & { name: string }>(sql).all(folder);
    return new Map(rows.map((row) => [row.name, row]));
  }

  set(path: string, entry: Entry | undefined, stamp: string): void {
    const key = [dirname(path), basename(path)];
    if (!entry) this.#sql('DELETE FROM entries WHERE folder = ? AND name = ?').run(...key);
    else this.#sql('REPLACE INTO entries VALUES (?, ?, ?, ?)').run(...key, encodeEntry(entry), stamp);
  }

  leftOutIn(folder: string): string[] {
    return this.#sql<{ folder: string; name: string }>(
      `SELECT folder, name FROM entries INDEXED BY entries_left_out
       WHERE stamp = 'left-out' AND (folder = ? OR folder > ? AND folder < ?)`,
    )
      .all(folder, ...rangeBelow(folder))
      .map((row) => join(row.folder, row.name));
  }

  /** The folders and files that calls were given, the longest unused first. */
  roots(): { path: string; usedAt: number }[] {
    const sql = 'SELECT path, used_at AS usedAt FROM roots ORDER BY used_at';
    return this.#sql<{ path: string; usedAt: number }>(sql).all();
  }

  useRoot(path: string): void {
    this.#sql('REPLACE INTO roots VALUES (?, ?)').run(path, Date.now());
  }

  forgetRoot(path: string): void {
    this.#sql('DELETE FROM roots WHERE path = ?').run(path);
  }

  /** A later `git gc` may drop commits that an undo has to bring back. */
  keepRemovedObject(path: string, entry: Entry): void {
    this.#sql('REPLACE INTO removed_objects VALUES (?, ?, ?)').run(path, encodeEntry(entry), Date.now());
  }

  removedObjects(gitFolder: string, since: number): { path: string; entry: Entry | undefined }[] {
    return this.#sql<{ path: string; entry: string }>(
      'SELECT path, entry FROM removed_objects WHERE path > ? AND path < ? AND removed_at >= ?',
    )
      .all(...rangeBelow(gitFolder), since)
      .map(({ path, entry }) => ({ path, entry: decodeEntry(entry) }));
  }
}
