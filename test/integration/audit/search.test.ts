import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { TIME_RANGE_NAMES } from '#shared/safety-summary.ts';
import { lastCallOf, searchAudit } from '../../../electron/audit/audit-search.ts';
import { indexFullSegments } from '../../../electron/audit/search-index.ts';
import { usageOf } from '../../../electron/state/agents/suggest-profile.ts';
import { atTime, DAY, openAuditHome } from '../../support/audit-home.ts';
import { auditTraffic } from '../../support/audit-traffic.ts';

const ROWS = 9000;
const EXACT = [
  'agent',
  'tool',
  'subject',
  'upstream',
  'inherent',
  'callId',
  'traceId',
  'conversation',
  'approvalId',
];

/** Two indexed segments and a tail, over the last 35 days. */
async function busyHome() {
  const log = await openAuditHome();
  const [traffic, now] = [auditTraffic(), Date.now()];
  const fill = log.database.transaction(() => {
    for (let row = 0; row < ROWS; row++) {
      vi.setSystemTime(Math.round(now - 35 * DAY * (1 - row / ROWS) ** 2));
      log.audit.append(traffic.next().value);
      if (row === 500) log.note('ΟΔΟΣ Straße "東京都庁" C:\\new');
    }
  });
  atTime(now, fill);
  await indexFullSegments(log.database, () => true);
  expect(log.database.prepare('SELECT count(*) FROM audit_segments').pluck().get()).toBe(2);
  return { ...log, rows: log.stored().filter(({ type }) => type !== 'call-start') };
}

async function everyPage(database, request) {
  const found = [];
  let cursor = null;
  do {
    const page = await searchAudit(database, { ...request, cursor });
    found.push(...page.rows.map(({ seq }) => seq));
    cursor = page.nextCursor;
  } while (cursor !== null);
  return found;
}

test('any filter finds, in either order and across pages, what reading every row finds', async () => {
  const { database, rows } = await busyHome();
  const texts = new Map(rows.map((row) => [row, JSON.stringify(row).toLowerCase()]));
  const anyRow = fc.noBias(fc.nat(rows.length - 1)).map((index) => rows[index]);
  const parts = fc.subarray([...EXACT, 'text', 'terms', 'since', 'until', 'kind'], { maxLength: 3 });
  await fc.assert(
    fc.property(anyRow, anyRow, parts, fc.boolean(), async (like, other, used, newest) => {
      const filter: any = Object.fromEntries(
        used.filter((part) => EXACT.includes(part)).map((part) => [part, like[part]]),
      );
      if (used.includes('text'))
        filter.text = (like.result ?? like.tool ?? 'agent').slice(0, 14).toUpperCase().trim();
      if (used.includes('terms'))
        filter.terms = [[like.agent ?? 'a'], ['id_rsa', like.spanId ?? 'zq', other.traceId ?? '"denied"']];
      if (used.includes('since')) filter.since = Date.parse(other.ts);
      if (used.includes('until')) filter.until = Date.parse(like.ts);
      if (used.includes('kind'))
        Object.assign(filter, { outcomes: ['error'], signals: ['rate-limit'], decisions: ['denied'] });
      const expected = rows
        .filter((row) => EXACT.every((field) => filter[field] === undefined || row[field] === filter[field]))
        .filter((row) => texts.get(row).includes(filter.text?.toLowerCase() ?? ''))
        .filter((row) => (filter.terms ?? []).every((any) => any.some((one) => texts.get(row).includes(one))))
        .filter(
          ({ ts }) => Date.parse(ts) >= (filter.since ?? 0) && Date.parse(ts) < (filter.until ?? Infinity),
        )
        .filter(
          (row) =>
            !filter.outcomes ||
            row.outcome === 'error' ||
            row.signal === 'rate-limit' ||
            row.decision === 'denied',
        )
        .map(({ seq }) => seq);
      const request = { filter, order: newest ? 'newest' : 'oldest', limit: 700, withinMs: 0 };
      expect(await everyPage(database, request)).toEqual(newest ? expected.toReversed() : expected);
    }),
    { seed: 7, numRuns: 80 },
  );
  for (const text of ['οδος', 'STRASSE', '"東京都庁"', '京', 'c:\\NEW'])
    expect(await everyPage(database, { filter: { text }, order: 'newest', limit: 10 })).toHaveLength(1);
});

test('the index rules out what a search out of time would leave unfinished, and an export does not trust it', async () => {
  const { database, control, rows } = await busyHome();
  const hurried = (filter) => searchAudit(database, { filter, order: 'newest', limit: 10, withinMs: 0 });
  for (const filter of [
    { text: 'id_rsa' },
    { terms: [['claude'], ['id_rsa', 'id_ed25519']] },
    { agent: 'ci', upstream: 'mail' },
    { traceId: 'none' },
    { until: 1 },
  ])
    expect(await hurried(filter)).toEqual({ rows: [], nextCursor: null, unfinished: false });
  expect(await hurried({ text: 'zq' })).toEqual({
    rows: [],
    nextCursor: expect.any(Number),
    unfinished: true,
  });

  const { callId } = rows.find(({ outcome }) => outcome === 'ok');
  expect((await control.audit.ofCall({ callId })).map(({ type }) => type)).toEqual(['call-start', 'call']);
  database.exec('UPDATE audit_sketches SET slots = zeroblob(length(slots))');
  expect((await control.audit.exportPage({ filter: { callId } })).text).toContain(callId);
});

test('the figures agree with the rows, in any time zone', async () => {
  const { database, control, rows } = await busyHome();
  for (const zone of ['UTC', 'Asia/Kathmandu', 'America/St_Johns']) {
    const offset = { UTC: 0, 'Asia/Kathmandu': -345, 'America/St_Johns': 210 }[zone];
    const spy = vi.spyOn(Date.prototype, 'getTimezoneOffset').mockReturnValue(offset);
    for (const range of TIME_RANGE_NAMES) {
      const summary = await control.safety.summary({ range });
      const within = rows.filter(({ ts }) => Date.parse(ts) >= summary.since);
      const count = (field, value) => within.filter((row) => row[field] === value).length;
      expect(summary).toMatchObject({
        calls: count('type', 'call'),
        approvals: { approved: count('decision', 'approved'), denied: count('decision', 'denied') },
        signals: { 'sandbox-block': count('signal', 'sandbox-block') },
      });
      for (const [index, { start, outcomes }] of summary.overTime.entries()) {
        const end = summary.overTime[index + 1]?.start ?? Infinity;
        const ok = within.filter(
          ({ ts, outcome }) => outcome === 'ok' && Date.parse(ts) >= start && Date.parse(ts) < end,
        );
        expect(outcomes.ok ?? 0).toBe(ok.length);
      }
      const [slowest] = summary.latency;
      const times = within
        .filter(({ tool, runMs }) => tool === slowest.tool && typeof runMs === 'number')
        .map(({ runMs }) => runMs);
      expect(slowest).toMatchObject({ calls: times.length, maxMs: Math.max(...times) });
      expect(slowest.meanMs).toBeCloseTo(times.reduce((sum, ms) => sum + ms) / times.length);
    }
    spy.mockRestore();
  }

  const since = Math.floor((Date.now() - 7 * DAY) / 60_000) * 60_000;
  const calls = rows.filter(({ type, agent }) => type === 'call' && agent === 'ci');
  const ran = calls.filter(({ ts, runMs }) => Date.parse(ts) >= since && runMs !== null);
  const usage = usageOf(database, 'ci', since);
  expect(usage.calls).toBe(ran.length);
  expect(new Set(usage.toolIds)).toEqual(new Set(ran.map(({ toolId }) => toolId)));
  expect(lastCallOf(database, 'ci')).toBe(Date.parse(calls.at(-1).ts));
});
