import type { AuditEntry, AuditRow, ChainCheck, PolicyEntry, SignalEntry } from '#shared/audit-entries.ts';
import type { Changes } from '../base/changes.ts';
import { logFailure } from '../base/user-error.ts';
import type { Database } from '../storage/database.ts';
import { Chain, type Link } from './chain.ts';
import { CheckpointFile } from './checkpoint-file.ts';
import { AuditJournal } from './journal.ts';
import type { Redact } from './redaction.ts';
import { verifyChain } from './verify-chain.ts';

const FLUSH_AFTER_MS = 50;

type Content = AuditEntry & { ts: string };

/** Each row's MAC covers the row before. Callers mask secrets in what they add; personal data is redacted here. */
export class AuditLog implements Disposable {
  readonly chain: Chain;
  readonly checkpoints: CheckpointFile;
  readonly #database: Database;
  readonly #changes: Changes;
  readonly #insert;
  readonly #journal: AuditJournal;
  #flushing: NodeJS.Timeout | undefined;
  readonly #listeners = new Set<(row: AuditRow) => void>();
  /** Rows of this tick, by `seq`. One without a `mac` was written outside a transaction, so it is stored for certain. */
  readonly #unsettled = new Map<number, { row: AuditRow; mac: string | undefined }>();
  /** The last row known to have been committed, whether or not it is still there. */
  #committed: Link;
  /** The last write was committed at once, so the head is known and the database takes rows. */
  #endsAtCommitted = false;
  #isClosed = false;
  #redact: Redact = (entry) => entry;

  constructor(
    database: Database,
    key: Buffer,
    changes: Changes,
    paths: { checkpoint: string; journal: string },
  ) {
    this.#database = database;
    this.#changes = changes;
    this.chain = new Chain(database, key);
    this.#journal = new AuditJournal(paths.journal, database, this.chain);
    this.checkpoints = new CheckpointFile(paths.checkpoint, database, this.chain);
    this.#committed = this.checkpoints.latest;
    this.#insert = database.prepare<[number, string, string]>(
      'INSERT INTO audit (seq, mac, body) VALUES (?, ?, ?) ON CONFLICT (seq) DO NOTHING',
    );
  }

  /** Throws if the row cannot be written. */
  append(entry: AuditEntry): void {
    this.#commit(this.#contentOf(entry));
  }

  /**
   * The same for the rows that every call waits for, which go by way of the journal. Once the database has refused a
   * batch they are committed one by one again, so that no more calls run while it takes no rows.
   */
  appendQuickly(entry: AuditEntry): void {
    const content = this.#contentOf(entry);
    if (!this.#endsAtCommitted) return this.#commit(content);
    const previous = this.#journal.last ?? this.#committed;
    const body = JSON.stringify(content);
    const row = { seq: previous.seq + 1, mac: this.chain.macAfter(previous, body), body };
    if (!this.#journal.tryAdd(previous, row)) return this.#commit(content);
    this.#flushing ??= setTimeout(() => this.flush(), FLUSH_AFTER_MS).unref();
    this.#tellSoon(content, row.seq, undefined);
  }

  /** Call it before reading rows from the database. A failure is left for the next append to report. */
  flush(): void {
    clearTimeout(this.#flushing);
    this.#flushing = undefined;
    try {
      this.#moveJournalRows();
    } catch (error) {
      if (this.#endsAtCommitted) logFailure('move the newest audit rows to the database', error);
      this.#endsAtCommitted = false;
    }
  }

  [Symbol.dispose](): void {
    this.flush();
    this.#isClosed = true;
    this.#endsAtCommitted = false;
    this.#journal[Symbol.dispose]();
  }

  /** For what each failed start finds, since a client may try to start the host again and again. */
  appendUnlessLast(entry: SignalEntry): void {
    const last = this.#database.prepare("SELECT body ->> 'summary' FROM audit ORDER BY seq DESC LIMIT 1");
    if (last.pluck().get() !== this.redacted(entry.summary)) this.append(entry);
  }

  /** A change of policy and its audit row are stored together or not at all. */
  changePolicy(entry: Omit<PolicyEntry, 'type'>, store: () => void): void {
    this.#database.transaction(() => {
      store();
      this.append({ type: 'policy', ...entry });
    })();
  }

  /** Tells of each row as it was stored, in order, once its transaction has ended. Returns the function that stops it. */
  listen(listener: (row: AuditRow) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  redactWith(redact: Redact): void {
    this.#redact = redact;
  }

  /** For text that is stored beside the log: what a risk event, of this call if any, would keep of it. */
  redacted(summary: string, callId?: string): string {
    return (this.#redact({ type: 'signal', signal: 'poisoning', summary, callId }) as SignalEntry).summary;
  }

  checkpoint(): Promise<void> {
    this.flush();
    this.#committed = this.#head();
    return this.checkpoints.save(this.#committed);
  }

  verify(): Promise<ChainCheck> {
    this.flush();
    return verifyChain(this.chain, () => this.#committed, this.checkpoints.latest.lostAfter);
  }

  #contentOf(entry: AuditEntry): Content {
    return Object.assign({ type: entry.type, ts: new Date().toISOString() }, this.#redact(entry));
  }

  #commit(content: Content): void {
    const isHeadKnown = this.#endsAtCommitted;
    this.#endsAtCommitted = false;
    const moved = this.#moveJournalRows();
    const body = JSON.stringify(content);
    const link =
      (isHeadKnown ? this.#store(moved ?? this.#committed, body) : undefined) ??
      this.#store(this.#head(), body);
    if (!link) throw new Error('Another program is writing to the audit log');

    const certain = !this.#database.inTransaction;
    this.#endsAtCommitted = certain;
    if (certain) this.#committed = link;
    this.#tellSoon(content, link.seq, certain ? undefined : link.mac);
    this.#changes.announce('audit');
  }

  /** Returns the last of them. */
  #moveJournalRows(): Link | undefined {
    const { last } = this.#journal;
    if (!last) return undefined;
    this.#journal.moveRows();
    if (!this.#database.inTransaction && last.seq > this.#committed.seq)
      this.#committed = { seq: last.seq, mac: last.mac };
    this.#changes.announce('audit');
    return last;
  }

  #tellSoon(content: Content, seq: number, mac: string | undefined): void {
    if (this.#unsettled.size === 0) queueMicrotask(() => this.#settle());
    this.#unsettled.set(seq, { row: Object.assign(content, { seq }), mac });
  }

  /** Undefined if the place is taken. */
  #store(head: Link, body: string): Link | undefined {
    const link = { seq: head.seq + 1, mac: this.chain.macAfter(head, body) };
    return this.#insert.run(link.seq, link.mac, body).changes === 1 ? link : undefined;
  }

  /**
   * Read anew, since an enclosing transaction may have been rolled back. After a cut the chain goes on from the
   * row that is gone, so the gap stays in it for good.
   */
  #head(): Link {
    const last = this.chain.last();
    return last && last.seq > this.#committed.seq ? last : this.#committed;
  }

  #settle(): void {
    const unsettled = [...this.#unsettled.values()];
    this.#unsettled.clear();
    if (this.#isClosed) return;
    for (const { row, mac } of unsettled) {
      if (mac !== undefined && this.chain.macAt(row.seq) !== mac) continue;
      if (mac !== undefined && row.seq > this.#committed.seq) this.#committed = { seq: row.seq, mac };
      for (const listener of this.#listeners)
        try {
          listener(row);
        } catch (error) {
          logFailure('pass on an audit row', error);
        }
    }
  }
}
