import {
  BLOCKED_OUTCOMES,
  TEST_RUN_AGENT,
  type ApprovalEntry,
  type Outcome,
  type Signal,
} from '#shared/audit-entries.ts';
import type { Level } from '#shared/levels.ts';
import { TIME_RANGES, type SafetySummary, type TimeRange } from '#shared/safety-summary.ts';
import { createYielder } from '../base/yielder.ts';
import type { Database } from '../storage/database.ts';
import { COUNT_SPANS, countNewRows, runsSince, SPANS } from './roll-ups.ts';

const SLOWEST_TOOLS = 8;

type Count = { bucket: number; inherent: Level | ''; count: number; ms: number } & (
  | { type: 'call'; kind: Outcome }
  | { type: 'signal'; kind: Signal }
  | { type: 'approval'; kind: ApprovalEntry['decision'] }
);

export async function safetyFigures(
  database: Database,
  range: TimeRange,
  now = Date.now(),
): Promise<SafetySummary> {
  const { buckets, bucketMs } = TIME_RANGES[range];
  // Buckets start on the local clock's round times, and the last one holds the present.
  const local = now - new Date(now).getTimezoneOffset() * 60_000;
  const since = now - (local % bucketMs) - (buckets - 1) * bucketMs;
  countNewRows(database);
  const summary = emptySummary(since, buckets, bucketMs);
  const span = COUNT_SPANS.findLast((each) => since % (each * 1000) === 0 && bucketMs % (each * 1000) === 0);
  const selectCounts = database.prepare<[number, number, number], Count>(
    `SELECT ? AS bucket, type, kind, inherent, sum(count) AS count, sum(ms) AS ms FROM audit_counts
     WHERE span = ${span ?? SPANS.minute} AND start >= ? AND start < ? GROUP BY 2, 3, 4`,
  );
  const counts: Count[] = [];
  const yieldIfDue = createYielder();
  for (const [bucket, { start }] of summary.overTime.entries()) {
    // Rows from before the clock was set back count as the present's.
    const end = bucket === buckets - 1 ? Infinity : start + bucketMs;
    counts.push(...selectCounts.all(bucket, start / 1000, end / 1000));
    await yieldIfDue();
  }

  for (const row of counts) {
    if (row.type === 'signal') summary.signals[row.kind] += row.count;
    if (row.type !== 'call') continue;
    const { bucket, kind, inherent, count } = row;
    summary.calls += count;
    if (BLOCKED_OUTCOMES.includes(kind)) summary.blocked += count;
    if (kind === 'rate-limited') summary.rateLimited += count;
    if (inherent !== '') summary.byLevel[inherent] += count;
    const outcomes = summary.overTime[bucket]?.outcomes ?? {};
    outcomes[kind] = (outcomes[kind] ?? 0) + count;
  }
  summary.approvals = approvalFigures(counts.filter((row) => row.type === 'approval'));
  summary.latency = database
    .prepare<[string], SafetySummary['latency'][number]>(
      `SELECT tool, sum(count) AS calls, sum(ms) / sum(count) AS meanMs, max(max_ms) AS maxMs FROM (${runsSince(since)})
       WHERE agent != ? GROUP BY 1 ORDER BY meanMs DESC LIMIT ${SLOWEST_TOOLS}`,
    )
    .all(TEST_RUN_AGENT);
  return summary;
}

function approvalFigures(
  rows: { kind: ApprovalEntry['decision']; count: number; ms: number }[],
): SafetySummary['approvals'] {
  const total = (field: 'count' | 'ms', ...kinds: ApprovalEntry['decision'][]) =>
    rows.reduce((sum, row) => sum + (kinds.includes(row.kind) ? row[field] : 0), 0);
  const answered = total('count', 'approved', 'denied');
  return {
    approved: total('count', 'approved'),
    denied: total('count', 'denied'),
    unanswered: total('count', 'expired', 'cancelled'),
    meanWaitMs: answered === 0 ? null : total('ms', 'approved', 'denied') / answered,
  };
}

function emptySummary(since: number, buckets: number, bucketMs: number): SafetySummary {
  return {
    since,
    calls: 0,
    blocked: 0,
    rateLimited: 0,
    approvals: approvalFigures([]),
    signals: {
      'sandbox-block': 0,
      'rate-limit': 0,
      'ledger-mismatch': 0,
      'flow-guard': 0,
      'exposure-changed': 0,
      'repeated-failure': 0,
      poisoning: 0,
      credential: 0,
      'floor-override': 0,
      'server-risk': 0,
      'tool-risk': 0,
    },
    byLevel: { L0: 0, L1: 0, L2: 0, L3: 0, L4: 0, L5: 0 },
    overTime: Array.from({ length: buckets }, (_, index) => ({
      start: since + index * bucketMs,
      outcomes: {},
    })),
    latency: [],
  };
}
