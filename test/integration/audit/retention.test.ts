import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { MB } from '#shared/limits.ts';
import { Retention } from '../../../electron/audit/retention.ts';
import { atTime, DAY, openAuditHome } from '../../support/audit-home.ts';
import { scratchFolder } from '../../support/host.ts';

const WEEK = { days: 7, megabytes: null };

/** Rows up to `lastOld` are 20 days old, and 50 more are new. */
async function agedHome() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 20 * DAY });
  const log = await openAuditHome(scratchFolder()).finally(() => vi.useRealTimers());
  atTime(Date.now() - 20 * DAY, () => log.note('long ago', 600));
  const lastOld = log.stored().at(-1).seq;
  log.note('today', 50);
  return { ...log, lastOld };
}

function prune({ database, audit }, bounds) {
  const retention = new Retention(database, audit);
  retention.sealBounds(bounds);
  return retention.prune(bounds, () => true);
}

test('a bound on age removes old rows from the log, the figures and the file, and the rest verifies', async () => {
  const log = await agedHome();
  const limited = async () => (await log.control.safety.summary({ range: '30d' })).signals['rate-limit'];
  expect(await limited()).toBe(650);
  await log.control.settings.set({ section: 'retention', value: WEEK });
  await expect.poll(() => log.stored().at(-1).action).toBe('audit.prune');
  expect(log.stored()[0].seq).toBe(log.lastOld + 1);
  expect(await limited()).toBe(50);
  await log.close();
  expect(readFileSync(join(log.home, 'gatehouse.db')).includes('long ago')).toBe(false);
  expect(await (await openAuditHome(log.home)).audit.verify()).toMatchObject({
    ok: true,
    rows: 52,
    prunedTo: { seq: log.lastOld },
  });
});

test('a bound on size keeps the newest rows that fit, while the chain is being verified', async () => {
  const log = await openAuditHome();
  log.note('x'.repeat(20_000), 1200);
  const [check] = await Promise.all([log.audit.verify(), prune(log, { days: null, megabytes: 16 })]);
  expect(check.ok).toBe(true);
  const bytes = Number(log.database.prepare('SELECT sum(length(body)) FROM audit').pluck().get());
  expect(bytes).toBeGreaterThan(13 * MB);
  expect(bytes).toBeLessThan(16 * MB);
  expect(await log.audit.verify()).toMatchObject({ ok: true });
});

test('a beginning removed from outside cannot be passed off as retention', async () => {
  const log = await agedHome();
  await prune(log, WEEK);
  await log.audit.checkpoint();
  const removed = log.database.prepare('SELECT seq, mac FROM audit WHERE seq = ?').get(log.lastOld + 10);
  log.database.exec(`DELETE FROM audit WHERE seq <= ${removed.seq}`);
  await prune(log, WEEK);
  expect(await log.audit.verify()).toMatchObject({ ok: false, firstBad: log.lastOld + 1 });

  const anchor = log.database.prepare("SELECT value FROM facts WHERE name = 'audit-anchor'").pluck().get();
  const moved = anchor.replace(/"seq":\d+,"mac":"\w+"/, JSON.stringify(removed).slice(1, -1));
  for (const forged of [moved, readFileSync(join(log.home, 'audit.checkpoint'), 'utf8')]) {
    log.database.prepare("UPDATE facts SET value = ? WHERE name = 'audit-anchor'").run(forged);
    expect(await log.audit.verify()).toMatchObject({ ok: false, firstBad: 1 });
  }
});

test('rows backdated from outside are not removed', async () => {
  const log = await agedHome();
  log.database.exec(
    `UPDATE audit SET body = json_set(body, '$.ts', '2001-01-01T00:00:00.000Z') WHERE seq BETWEEN ${log.lastOld + 1} AND ${log.lastOld + 10}`,
  );
  await prune(log, WEEK);
  expect(log.stored()[0].seq).toBe(log.lastOld + 1);
  expect(await log.audit.verify()).toMatchObject({ ok: false, firstBad: log.lastOld + 1 });
});

test('bounds that were not set through Gatehouse remove nothing', async () => {
  const log = await agedHome();
  await expect(new Retention(log.database, log.audit).prune(WEEK, () => true)).rejects.toThrow(
    'outside Gatehouse',
  );
  expect(log.stored()[0].seq).toBe(1);
});

test('a break goes once the rows after it are due too', async () => {
  const log = await agedHome();
  log.database.exec('DELETE FROM audit WHERE seq BETWEEN 100 AND 110');
  await prune(log, WEEK);
  expect(await log.audit.verify()).toMatchObject({ ok: true, prunedTo: { seq: log.lastOld } });
});
