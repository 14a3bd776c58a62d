import { expect, test } from 'vitest';
import { openDatabase } from '../../../electron/storage/database.ts';
import { openAuditHome } from '../../support/audit-home.ts';

const START = { type: 'call-start', callId: 'call-1', agent: 'tester', tool: 'echo', arguments: {} };

function editClosed(log, sql) {
  const database = openDatabase(log.database.name);
  database.exec(sql);
  database.close();
}

test.each([
  ['JSON', JSON.stringify(START)],
  ['what only SQLite takes for JSON', '{type: "call-start", callId: "call-1"}'],
])('a start forged in %s is not copied into a genuine row', async (_, body) => {
  const log = await openAuditHome();
  log.note('kept', 3);
  const { seq } = log.stored().at(-1);
  await log.close();
  editClosed(
    log,
    `UPDATE audit SET body = '${body}' WHERE seq = ${seq}; DELETE FROM facts WHERE name = 'calls-settled-to'`,
  );
  const next = await openAuditHome(log.home);
  expect(next.database.prepare("SELECT body FROM audit WHERE type = 'call'").all()).toEqual([]);
  expect(await next.audit.verify()).toMatchObject({ ok: false, firstBad: seq });
});

test('a call that was running cannot be hidden by marking it as settled', async () => {
  const log = await openAuditHome();
  log.audit.append(START as any);
  await log.close();
  editClosed(log, "UPDATE facts SET value = '1000000' WHERE name = 'calls-settled-to'");
  const next = await openAuditHome(log.home);
  expect(next.stored()).toContainEqual(expect.objectContaining({ callId: 'call-1', outcome: 'interrupted' }));
});

test('a collector that was written into the database is not sent secrets', async () => {
  const log = await openAuditHome();
  const value = { otlpEndpoint: 'https://own.example', headers: [{ name: 'key', value: '${OTLP_KEY}' }] };
  await log.control.settings.set({ section: 'telemetry', value });
  await log.close();
  const untouched = await openAuditHome(log.home);
  expect((await untouched.control.settings.get()).telemetry).toMatchObject(value);
  await untouched.close();

  editClosed(log, "UPDATE facts SET value = replace(value, 'own.example', 'other.example')");
  const edited = await openAuditHome(log.home);
  expect((await edited.control.settings.get()).telemetry).toMatchObject(value);
});
