import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { MB } from '#shared/limits.ts';
import type { SettingValues } from '#shared/settings/settings.ts';
import type { Database } from '../storage/database.ts';
import { readFact, writeFact } from '../storage/facts.ts';
import type { AuditLog } from './audit-log.ts';
import { bytesOf, type Anchor, type Link } from './chain.ts';
import { uncountRows } from './roll-ups.ts';
import { forgetSegmentsUpTo } from './search-index.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
/** Going a little below the bound makes room for a while, so that pruning is rare. */
const PRUNE_TO = 0.9;

type Bounds = SettingValues['retention'];

interface Target {
  olderThan: string;
  bytes: number;
}

/** Removes the oldest rows, and leaves a keyed anchor from which the rest still verify. */
export class Retention {
  readonly #database: Database;
  readonly #audit: AuditLog;
  #advancedAt = -Infinity;

  constructor(database: Database, audit: AuditLog) {
    this.#database = database;
    this.#audit = audit;
  }

  /** Otherwise anyone who can edit the settings in the database could have the host remove rows for them. */
  sealBounds(bounds: Bounds): void {
    writeFact(this.#database, 'audit-retention', this.#audit.chain.seal('retention', bounds));
    writeFact(this.#database, 'audit-clock', String(Date.now()));
  }

  isOversize({ megabytes }: Bounds): boolean {
    const { chain, checkpoints } = this.#audit;
    return megabytes !== null && checkpoints.latest.bytes - chain.anchor().bytes > megabytes * MB;
  }

  async prune(bounds: Bounds, goOn: () => boolean): Promise<void> {
    const { chain } = this.#audit;
    if (!isDeepStrictEqual(bounds, chain.unseal('retention', readFact(this.#database, 'audit-retention'))))
      throw new Error('the retention settings were changed outside Gatehouse. Change them in Settings.');
    await this.#audit.checkpoint();
    const { days, megabytes } = bounds;
    const target = {
      olderThan: days === null ? '' : new Date(this.#trustedNow() - days * DAY).toISOString(),
      bytes: megabytes !== null && this.isOversize(bounds) ? megabytes * MB * PRUNE_TO : Infinity,
    };
    const before = chain.anchor();
    while (goOn() && this.#pruneSlice(target)) await setImmediate();
    const after = chain.anchor();
    if (after.seq === before.seq) return;
    this.#audit.append({
      type: 'policy',
      action: 'audit.prune',
      summary: `Retention removed rows ${before.seq + 1} to ${after.seq}, the last written at ${after.ts}`,
      by: 'host',
      before: { firstRow: before.seq + 1 },
      after: { firstRow: after.seq + 1, ...bounds },
    });
  }

  /** Follows the wall clock by at most a day in an hour, so that one which is years ahead does not empty the log. */
  #trustedNow(): number {
    const now = Date.now();
    let trusted = Number(readFact(this.#database, 'audit-clock') ?? now);
    if (performance.now() - this.#advancedAt >= HOUR) {
      this.#advancedAt = performance.now();
      trusted = Math.max(trusted, Math.min(now, trusted + DAY));
      writeFact(this.#database, 'audit-clock', String(trusted));
    }
    return Math.min(now, trusted);
  }

  #pruneSlice(target: Target): boolean {
    const { chain } = this.#audit;
    const anchor = chain.anchor();
    const next = this.#nextAnchor(anchor, target);
    if (next === anchor) return false;
    this.#database.transaction(() => {
      uncountRows(this.#database, anchor.seq, next);
      forgetSegmentsUpTo(this.#database, next.seq);
      this.#database.prepare('DELETE FROM audit WHERE seq > ? AND seq <= ?').run(anchor.seq, next.seq);
      chain.setAnchor(next);
    })();
    return true;
  }

  /** Only a row that verifies is trusted about its age. A break goes only when all that it can hide is due anyway. */
  #nextAnchor(anchor: Anchor, target: Target): Anchor {
    const { chain, checkpoints } = this.#audit;
    const written = checkpoints.latest;
    let next = anchor;
    let previous: Link = anchor;
    for (const row of chain.sliceAfter(anchor.seq)) {
      const genuine = chain.follows(previous, row);
      previous = row;
      if (!genuine) continue;
      // The key covers the row's text, and not the column that is made from it. The row's own time comes first.
      const ts = /"ts":"([^"]*)"/.exec(row.body)?.[1] ?? '';
      const pastBreak = row.seq > next.seq + 1;
      const allowed = pastBreak ? (2 * target.bytes) / PRUNE_TO : target.bytes;
      const due = ts < target.olderThan || written.bytes - next.bytes > allowed;
      if (!due || row.seq > written.seq) break;
      const bytes = pastBreak
        ? written.bytes - chain.bytesBetween(row.seq, written.seq)
        : next.bytes + bytesOf(row);
      next = { seq: row.seq, mac: row.mac, ts, bytes };
      if (pastBreak) break;
    }
    return next;
  }
}
