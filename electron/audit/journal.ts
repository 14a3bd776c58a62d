import { closeSync, existsSync, ftruncateSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import type { Database } from '../storage/database.ts';
import type { Chain, Link } from './chain.ts';

type JournalRow = Link & { body: string };

/** A row's number, the MAC of the row before, its own MAC and its text. So a line can be checked by itself. */
const LINE = /^(\d+) (\w*) (\w+) (.*)$/s;

/**
 * The newest rows of the log, one to a line, until they are moved to the database in a batch. A line takes one write,
 * which outlives a killed process as a commit does, at a tenth of the cost.
 */
export class AuditJournal implements Disposable {
  readonly #path: string;
  readonly #database: Database;
  readonly #insertAll: (rows: JournalRow[]) => void;
  #rows: JournalRow[] = [];
  #file: number | undefined;
  #bytes = 0;

  /** Moves in what a killed host left. Only its MAC can vouch for such a row. */
  constructor(path: string, database: Database, chain: Chain) {
    this.#path = path;
    this.#database = database;
    // A row that another program put in the place of one of these must not drive it out.
    const insert = database.prepare<JournalRow>(
      'REPLACE INTO audit (seq, mac, body) VALUES (:seq, :mac, :body)',
    );
    this.#insertAll = database.transaction((rows: JournalRow[]) => {
      for (const row of rows) insert.run(row);
    });
    if (!existsSync(path)) return;
    this.#insertAll(rowsLeftIn(readFileSync(path, 'utf8'), chain));
    rmSync(path);
  }

  get last(): Link | undefined {
    return this.#rows.at(-1);
  }

  /** False if the line could not be written whole. */
  tryAdd(previous: Link, row: JournalRow): boolean {
    const line = `${row.seq} ${previous.mac} ${row.mac} ${row.body}\n`;
    const bytes = Buffer.byteLength(line);
    try {
      this.#file ??= openSync(this.#path, 'w', 0o600);
      if (writeSync(this.#file, line, this.#bytes) < bytes) return false;
    } catch {
      return false;
    }
    this.#bytes += bytes;
    this.#rows.push(row);
    return true;
  }

  /** Throws if the database refuses them. Inside a transaction they are kept too, since it may be rolled back. */
  moveRows(): void {
    this.#insertAll(this.#rows);
    if (this.#database.inTransaction) return;
    this.#rows = [];
    if (this.#file !== undefined) ftruncateSync(this.#file);
    this.#bytes = 0;
  }

  [Symbol.dispose](): void {
    if (this.#file === undefined) return;
    closeSync(this.#file);
    this.#file = undefined;
    if (this.#rows.length === 0) rmSync(this.#path, { force: true });
  }
}

/** Without those that were moved before the host died. The log's last row is no guide, since anyone can add one. */
function rowsLeftIn(text: string, chain: Chain): JournalRow[] {
  const pruned = chain.anchor().seq;
  return text.split('\n').flatMap((line) => {
    const [, number, macBefore = '', mac = '', body = ''] = LINE.exec(line) ?? [];
    const seq = Number(number);
    const isGenuine = mac === chain.macAfter({ seq: seq - 1, mac: macBefore }, body);
    return isGenuine && seq > pruned && !chain.fitsAt(seq) ? [{ seq, mac, body }] : [];
  });
}
