import type { AuditFilter, AuditPage, AuditRow } from '#shared/audit-entries.ts';
import { parseExact } from '#shared/exact-json.ts';
import { createYielder } from '../base/yielder.ts';
import type { Database } from '../storage/database.ts';
import { foldCase } from './bloom-filter.ts';
import { countNewRows } from './roll-ups.ts';
import { queryOf } from './row-query.ts';
import { BLOCK_ROWS, blockFinder, EVERY_BLOCK, SEGMENT_BLOCKS, SEGMENT_ROWS } from './search-index.ts';

interface PageRequest {
  filter: AuditFilter;
  order: 'newest' | 'oldest';
  cursor?: number | null | undefined;
  limit: number;
  /** After this long, the page is returned unfinished. */
  withinMs?: number;
  /** Reads every row, since the chain does not cover the index. */
  withoutIndex?: boolean;
  /** A call's start is otherwise left out: the row for its end repeats it. */
  withStarts?: boolean;
}

interface StoredRow {
  seq: number;
  body: string;
}

/** Reads a block at a time, and lets calls go on in between. */
export async function searchAudit(database: Database, request: PageRequest): Promise<AuditPage> {
  const { filter, order, limit, withinMs = Infinity } = request;
  const query = queryOf(filter, request);
  const newest = order === 'newest';
  const [beyond, direction] = newest ? ['<', 'DESC'] : ['>', 'ASC'];
  const selectNext = database
    .prepare<[number], number>(
      `SELECT seq FROM audit WHERE seq ${beyond} ? ORDER BY seq ${direction} LIMIT 1`,
    )
    .pluck();
  const selectRows = database.prepare<unknown[], StoredRow>(
    `SELECT seq, body FROM audit WHERE seq BETWEEN ? AND ? AND ${query.rows.sql} ORDER BY seq ${direction}`,
  );
  const selectLast = database.prepare<[], number>('SELECT max(seq) FROM audit').pluck();
  const blocksOf = request.withoutIndex === true ? () => EVERY_BLOCK : blockFinder(database, query);

  const startedAt = performance.now();
  const rows: AuditRow[] = [];
  const yieldIfDue = createYielder();
  let steps = 0;
  let known = { segment: Number.NaN, blocks: 0 };
  let reached = request.cursor ?? (newest ? Infinity : -Infinity);
  for (let seq = selectNext.get(reached); seq !== undefined; seq = selectNext.get(reached)) {
    // A small log is searched whole however busy the machine is.
    if (++steps > SEGMENT_BLOCKS && performance.now() - startedAt > withinMs)
      return { rows, nextCursor: reached, unfinished: true };
    const segment = Math.floor(seq / SEGMENT_ROWS);
    if (segment !== known.segment) known = { segment, blocks: blocksOf(segment) };
    const stride = known.blocks === 0 ? SEGMENT_ROWS : BLOCK_ROWS;
    const first = Math.floor(seq / stride) * stride;
    reached = newest ? first : first + stride - 1;

    if (known.blocks & (1 << (Math.floor(seq / BLOCK_ROWS) % SEGMENT_BLOCKS)))
      for (const row of selectRows.all(newest ? [reached, seq] : [seq, reached], query.rows.values)) {
        if (query.terms.length > 0 && !holdsTerms(foldCase(row.body), query.terms)) continue;
        if (rows.length === limit) return { rows, nextCursor: rows.at(-1)?.seq ?? null, unfinished: false };
        rows.push(rowOf(row));
      }
    // The last block is still filling, and what it gains belongs to this search too.
    if (!newest) reached = Math.min(reached, selectLast.get() ?? 0);
    await yieldIfDue();
  }
  return { rows, nextCursor: null, unfinished: false };
}

function holdsTerms(body: string, terms: string[][]): boolean {
  return terms.every((texts) => texts.some((text) => body.includes(text)));
}

export async function rowsOfCall(database: Database, callId: string): Promise<AuditRow[]> {
  const request = { filter: { callId }, order: 'oldest', limit: Infinity, withStarts: true } as const;
  return (await searchAudit(database, request)).rows;
}

export function lastCallOf(database: Database, agent: string): number | null {
  countNewRows(database);
  const ts = database
    .prepare<[string], string>(
      'SELECT last_ts FROM audit_minutes WHERE agent = ? ORDER BY start DESC LIMIT 1',
    )
    .pluck()
    .get(agent);
  return ts === undefined ? null : Date.parse(ts);
}

export function rowOf({ seq, body }: StoredRow): AuditRow {
  return { ...(parseExact(body) as AuditRow), seq };
}
