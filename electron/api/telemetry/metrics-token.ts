import { z } from 'zod';
import type { Decider } from '#shared/approval-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { makeToken, sha256 } from '../../base/tokens.ts';
import type { Database } from '../../storage/database.ts';
import { forgetFact, readFact, writeFact } from '../../storage/facts.ts';

const storedSchema = z.object({ hash: z.string(), madeAt: z.number() }).nullable();

/** The one token that opens `/metrics`, and nothing else. Only its hash is kept. */
export class MetricsToken {
  readonly #database: Database;
  readonly #audit: AuditLog;
  #stored: z.infer<typeof storedSchema>;

  constructor(database: Database, audit: AuditLog) {
    this.#database = database;
    this.#audit = audit;
    this.#stored = storedSchema.parse(JSON.parse(readFact(database, 'metrics-token') ?? 'null'));
  }

  /** Null if there is none. */
  get madeAt(): number | null {
    return this.#stored?.madeAt ?? null;
  }

  accepts(token: string): boolean {
    return this.#stored?.hash === sha256(token);
  }

  make(by: Decider): string {
    const token = makeToken('gatehouse');
    const stored = { hash: sha256(token), madeAt: Date.now() };
    const summary = this.#stored ? 'Replaced the token of /metrics' : 'Opened /metrics with a new token';
    const change = { before: { open: this.#stored !== null }, after: { open: true } };
    this.#audit.changePolicy({ action: 'metrics.token', summary, by, ...change }, () =>
      writeFact(this.#database, 'metrics-token', JSON.stringify(stored)),
    );
    this.#stored = stored;
    return token;
  }

  remove(by: Decider): void {
    if (!this.#stored) return;
    const change = { before: { open: true }, after: { open: false } };
    this.#audit.changePolicy({ action: 'metrics.close', summary: 'Closed /metrics', by, ...change }, () =>
      forgetFact(this.#database, 'metrics-token'),
    );
    this.#stored = null;
  }
}
