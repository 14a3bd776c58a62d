import { parseExact } from '#shared/exact-json.ts';
import type { Database } from './database.ts';
import { seal, unseal } from './seal.ts';

/** The part of the vault that no tool can name: JSON that holds a server's secrets, or that must not be edited from outside. */
export class SealedRecords {
  readonly #database: Database;
  readonly #key: Buffer;

  constructor(database: Database, key: Buffer) {
    this.#database = database;
    this.#key = key;
  }

  /** What follows `prefix` in each name that starts with it. */
  namesAfter(prefix: string): string[] {
    const rows = this.#database
      .prepare<[], { name: string }>('SELECT name FROM sealed_records ORDER BY name')
      .all();
    return rows.flatMap(({ name }) => (name.startsWith(prefix) ? [name.slice(prefix.length)] : []));
  }

  /** Undefined if there is none, or it does not open with the encryption key. */
  read(name: string): unknown {
    const row = this.#database
      .prepare<[string], { sealed: Buffer }>('SELECT sealed FROM sealed_records WHERE name = ?')
      .get(name);
    const json = row && unseal(this.#key, `record ${name}`, row.sealed);
    return json === undefined ? undefined : parseExact(json);
  }

  /** Undefined removes it. */
  write(name: string, value: unknown): void {
    if (value === undefined) this.#database.prepare('DELETE FROM sealed_records WHERE name = ?').run(name);
    else
      this.#database
        .prepare('INSERT OR REPLACE INTO sealed_records VALUES (?, ?)')
        .run(name, seal(this.#key, `record ${name}`, JSON.stringify(value)));
  }
}
