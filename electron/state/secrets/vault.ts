import type { Decider } from '#shared/approval-views.ts';
import { LONGEST_SECRET_BYTES, secretNameProblem } from '#shared/secret-names.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { UserError } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Database } from '../../storage/database.ts';
import { seal, unseal } from '../../storage/seal.ts';

interface VaultParts {
  database: Database;
  key: Buffer;
  mask: Mask;
  audit: AuditLog;
  changes: Changes;
  environment: Record<string, string | undefined>;
}

interface StoredSecret {
  /** Undefined if the row does not open under this home's key. */
  value: string | undefined;
  updatedAt: number;
}

/** Secret values, sealed with AES-256-GCM. Each one that it hands out is known to the mask first. */
export class Vault {
  readonly #parts: VaultParts;
  readonly #secrets = new Map<string, StoredSecret>();

  constructor(parts: VaultParts) {
    this.#parts = parts;
    const rows = parts.database
      .prepare<[], { name: string; sealed: Buffer; updated_at: number }>('SELECT * FROM secrets')
      .all();
    for (const row of rows) this.#remember(row.name, unseal(parts.key, row.name, row.sealed), row.updated_at);
  }

  /** `holder` is the tool that is given the value. */
  resolve(name: string, holder?: string): string | undefined {
    const value = this.peek(name);
    if (value !== undefined) this.#parts.mask.learn(name, value, holder);
    return value;
  }

  has(name: string): boolean {
    return this.peek(name) !== undefined;
  }

  /** When each stored secret was last set. */
  stored(): Map<string, number> {
    return new Map(Array.from(this.#secrets, ([name, { updatedAt }]) => [name, updatedAt]));
  }

  set(name: string, value: string, by: Decider): void {
    const problem = secretNameProblem(name);
    if (problem !== undefined) throw new UserError(`${problem}.`);
    if (value.trim() === '') throw new UserError(`The value for ${name} is blank, so nothing was stored.`);
    if (Buffer.byteLength(value) > LONGEST_SECRET_BYTES)
      throw new UserError('A secret can be up to 32 KB long.');
    const { database, key, audit, changes } = this.#parts;
    const updatedAt = Date.now();
    const change = { before: this.#secrets.has(name) ? { name } : null, after: { name } };
    audit.changePolicy({ action: 'secret.set', summary: `Set the secret ${name}`, by, ...change }, () => {
      database
        .prepare('INSERT OR REPLACE INTO secrets VALUES (?, ?, ?)')
        .run(name, seal(key, name, value), updatedAt);
    });
    this.#remember(name, value, updatedAt);
    changes.announce('secrets');
  }

  remove(name: string, by: Decider): void {
    if (!this.#secrets.has(name))
      throw new UserError(`The vault has no secret ${name}. See "gatehouse secret list".`);
    const { database, audit, changes } = this.#parts;
    const change = { before: { name }, after: null };
    audit.changePolicy(
      { action: 'secret.remove', summary: `Removed the secret ${name}`, by, ...change },
      () => {
        database.prepare('DELETE FROM secrets WHERE name = ?').run(name);
      },
    );
    this.#secrets.delete(name);
    changes.announce('secrets');
  }

  /**
   * From the vault, else the host's environment. Blank counts as missing. Only for a value that is not handed out:
   * the mask learns nothing, since a draft may name any variable, and one that holds "1" is no secret.
   */
  peek(name: string): string | undefined {
    if (secretNameProblem(name) !== undefined) return undefined;
    const stored = this.#secrets.get(name);
    if (stored) return stored.value;
    const value = this.#parts.environment[name];
    return value?.trim() === '' ? undefined : value;
  }

  #remember(name: string, value: string | undefined, updatedAt: number): void {
    if (value !== undefined) this.#parts.mask.learn(name, value);
    this.#secrets.set(name, { value, updatedAt });
  }
}
