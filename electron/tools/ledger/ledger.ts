import { createHmac } from 'node:crypto';
import { parseExact } from '#shared/exact-json.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Database } from '../../storage/database.ts';
import { FINGERPRINT_SCHEME } from './fingerprint.ts';

interface Pin {
  id: string;
  scheme: number;
  fingerprint: string;
  definition: string;
}

export interface Accepted {
  fingerprint: string;
  definition: unknown;
}

/**
 * The definitions that a person accepted. Each row is sealed with a key kept outside the database,
 * so that editing a definition and its fingerprint together does not pass either.
 */
export class Ledger {
  readonly #database: Database;
  readonly #key: Buffer;
  readonly #audit: AuditLog;

  constructor(database: Database, key: Buffer, audit: AuditLog) {
    this.#database = database;
    this.#key = key;
    this.#audit = audit;
  }

  accept(id: string, { fingerprint, definition }: Accepted): void {
    const pin = { id, scheme: FINGERPRINT_SCHEME, fingerprint, definition: JSON.stringify(definition) };
    this.#database
      .prepare('INSERT OR REPLACE INTO ledger VALUES (:id, :scheme, :fingerprint, :definition, :seal, :at)')
      .run({ ...pin, seal: this.#sealOf(pin), at: Date.now() });
    this.clearMismatch(id);
  }

  /** Undefined if nothing was accepted under this id, or the row is not as it was sealed. */
  accepted(id: string): (Accepted & { scheme: number }) | undefined {
    const row = this.#database
      .prepare<[string], Pin & { seal: string }>('SELECT * FROM ledger WHERE id = ?')
      .get(id);
    if (!row || row.seal !== this.#sealOf(row)) return undefined;
    return { fingerprint: row.fingerprint, definition: parseExact(row.definition), scheme: row.scheme };
  }

  /** The names of all that was accepted from one source, whether or not their rows are intact. */
  namesUnder(source: string): string[] {
    return this.#database
      .prepare<[{ prefix: string }], { id: string }>(
        'SELECT id FROM ledger WHERE substr(id, 1, length(:prefix)) = :prefix',
      )
      .all({ prefix: `${source}/` })
      .map(({ id }) => id.slice(source.length + 1));
  }

  forget(id: string): void {
    this.#database.prepare('DELETE FROM ledger WHERE id = ?').run(id);
    this.clearMismatch(id);
  }

  /** Raises the signal once for each thing found, not on every start. */
  reportMismatch({
    id,
    tool,
    found,
    summary,
  }: {
    id: string;
    tool: string;
    found: string;
    summary: string;
  }): void {
    this.#database.transaction(() => {
      const { changes } = this.#database
        .prepare(
          'INSERT INTO ledger_mismatches VALUES (:id, :found) ON CONFLICT DO UPDATE SET found = :found WHERE found != :found',
        )
        .run({ id, found });
      if (changes > 0) this.#audit.append({ type: 'signal', signal: 'ledger-mismatch', summary, tool });
    })();
  }

  clearMismatch(id: string): void {
    this.#database.prepare('DELETE FROM ledger_mismatches WHERE id = ?').run(id);
  }

  #sealOf({ id, scheme, fingerprint, definition }: Pin): string {
    return createHmac('sha256', this.#key)
      .update(JSON.stringify([id, scheme, fingerprint, definition]))
      .digest('hex');
  }
}
