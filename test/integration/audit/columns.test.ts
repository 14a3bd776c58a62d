import { expect, test } from 'vitest';
import { acceptBreaks, lossesOf } from '../../../electron/app/recovery/accept-breaks.ts';
import { Retention } from '../../../electron/audit/retention.ts';
import { openAuditHome } from '../../support/audit-home.ts';

/** SQLite computes the columns from the row's text, until someone takes that rule out of the schema for a moment. */
function editColumn(database, assignment, seq) {
  const schema = database.prepare("SELECT sql FROM sqlite_schema WHERE name = 'audit'").pluck().get();
  const setSchema = (sql) => {
    database.unsafeMode(true).pragma('writable_schema = ON');
    database.prepare("UPDATE sqlite_schema SET sql = ? WHERE name = 'audit'").run(sql);
    database.pragma('writable_schema = RESET');
  };
  setSchema(schema.replaceAll(/ AS \(.*\) STORED/g, ''));
  database.exec(`UPDATE audit SET ${assignment} WHERE seq <= ${seq}`);
  setSchema(schema);
}

test.each([
  'ts',
  'type',
  'call_id',
  'agent',
  'tool',
  'tool_id',
  'subject',
  'upstream',
  'inherent',
  'kind',
  'ms',
])('an edit to the column %s, by which a filter would miss the row, shows', async (column) => {
  const log = await openAuditHome();
  log.note('kept', 3);
  editColumn(log.database, `${column} = '7'`, 2);
  expect(await log.audit.verify()).toMatchObject({ ok: false, firstBad: 1 });
  expect(lossesOf(log.audit)).toEqual([expect.stringContaining('Columns were edited')]);
  await acceptBreaks(log.audit);
  expect(await log.audit.verify()).toMatchObject({ ok: true });
});

test('retention does not believe a backdated column', async () => {
  const log = await openAuditHome();
  log.note('today', 5);
  const before = log.stored();
  editColumn(log.database, "ts = '2001-01-01T00:00:00.000Z'", before.at(-2).seq);
  const bounds = (await log.control.settings.get()).retention;
  await new Retention(log.database, log.audit).prune(bounds, () => true);
  expect(log.stored()).toEqual(before);
});

test('a row numbered past what a double can count does not keep the check from ending', async () => {
  const log = await openAuditHome();
  log.note('kept');
  const { seq } = log.stored().at(-1);
  log.database.exec(`INSERT INTO audit (seq, mac, body) VALUES (9007199254740993, '', '{}')`);
  expect(await log.audit.verify()).toMatchObject({ ok: false, firstBad: seq + 1 });
});
