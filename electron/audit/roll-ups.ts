import { TEST_RUN_AGENT } from '#shared/audit-entries.ts';
import type { Database } from '../storage/database.ts';
import { readFact, writeFact } from '../storage/facts.ts';

/** In seconds. Every time zone is a whole number of quarter hours from UTC. */
export const SPANS = { minute: 60, quarter: 900, hour: 3600, day: 86_400 };
export const COUNT_SPANS = [SPANS.minute, SPANS.quarter, SPANS.hour];
const RUN_SPANS = [SPANS.minute, SPANS.hour, SPANS.day];

const ROWS = 'FROM audit WHERE seq > :after AND seq <= :last';
const startOf = (span: number) => `coalesce(unixepoch(ts), 0) / ${span} * ${span}`;

/** With a `sign` of -1, each takes back what it added. */
const ADDITIONS = [
  ...COUNT_SPANS.map(
    (span) => `INSERT INTO audit_counts
      SELECT ${span}, ${startOf(span)}, type, kind, coalesce(inherent, ''), :sign * count(*), :sign * total(ms) ${ROWS}
      AND type IN ('call', 'approval', 'signal') AND kind NOT NULL AND agent IS NOT '${TEST_RUN_AGENT}'
      GROUP BY 2, 3, 4, 5 ON CONFLICT DO UPDATE SET count = count + excluded.count, ms = ms + excluded.ms`,
  ),
  ...RUN_SPANS.map(
    (span) => `INSERT INTO audit_runs
      SELECT ${span}, ${startOf(span)}, agent, tool, coalesce(tool_id, ''), :sign * count(*), :sign * total(ms), max(ms)
      ${ROWS} AND type = 'call' AND ms NOT NULL AND agent NOT NULL AND tool NOT NULL GROUP BY 2, 3, 4, 5
      ON CONFLICT DO UPDATE SET count = count + excluded.count, ms = ms + excluded.ms, max_ms = max(max_ms, excluded.max_ms)`,
  ),
  `INSERT INTO audit_minutes
    SELECT agent, ${startOf(SPANS.minute)}, :sign * count(*), :sign * count(ms), max(ts) ${ROWS}
    AND type = 'call' AND agent NOT NULL GROUP BY 1, 2
    ON CONFLICT DO UPDATE SET count = count + excluded.count, ran = ran + excluded.ran, last_ts = max(last_ts, excluded.last_ts)`,
];

/** Brings the roll-ups level with the log. The host does so a few times a second, so a reader finds little left. */
export function countNewRows(database: Database): void {
  const after = Number(readFact(database, 'audit-counted-to') ?? 0);
  const last = Number(database.prepare('SELECT max(seq) FROM audit').pluck().get());
  if (last <= after) return;
  database.transaction(() => {
    for (const sql of ADDITIONS) database.prepare(sql).run({ after, last, sign: 1 });
    writeFact(database, 'audit-counted-to', String(last));
  })();
}

/** For rows about to be removed, so that a figure never counts rows that cannot be opened. */
export function uncountRows(database: Database, after: number, last: { seq: number; ts: string }): void {
  countNewRows(database);
  const range = { after, last: last.seq };
  for (const sql of ADDITIONS) database.prepare(sql).run({ ...range, sign: -1 });
  for (const rows of [
    `audit_counts WHERE span IN (${COUNT_SPANS.join()})`,
    `audit_runs WHERE span IN (${RUN_SPANS.join()})`,
    `audit_minutes WHERE agent IN (SELECT agent ${ROWS})`,
  ])
    database
      .prepare(`DELETE FROM ${rows} AND start <= unixepoch(:ts) AND count <= 0`)
      .run({ ...range, ts: last.ts });
}

/** A query for the rows of `audit_runs` that cover the time from the minute of `since`, each as long as will fit. */
export function runsSince(since: number): string {
  const minute = Math.floor(since / 1000 / SPANS.minute) * SPANS.minute;
  const firstOf = (span: number) => Math.ceil(minute / span) * span;
  return RUN_SPANS.map((span, index) => {
    const longer = RUN_SPANS[index + 1];
    const end = longer === undefined ? '' : `AND start < ${firstOf(longer)}`;
    return `SELECT * FROM audit_runs WHERE span = ${span} AND start >= ${firstOf(span)} ${end}`;
  }).join(' UNION ALL ');
}
