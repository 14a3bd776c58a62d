import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restoreHome } from '../../../electron/app/recovery/restore.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { inDatabase, scratchFolder } from '../../support/host.ts';

const note = (summary) => ({ type: 'signal', signal: 'rate-limit', summary }) as const;
const notesOf = (log) => log.stored().flatMap(({ type, summary }) => (type === 'signal' ? [summary] : []));

async function logWithJournal() {
  const log = await openAuditHome();
  log.note('committed');
  return { ...log, quickly: (...summaries) => summaries.map((one) => log.audit.appendQuickly(note(one))) };
}

/** As a killed host leaves it. */
function copyOf({ home }) {
  const copy = scratchFolder();
  cpSync(home, copy, { recursive: true });
  return { home: copy, journal: join(copy, 'audit.journal') };
}

test('the next start moves in what a killed host left, up to a line that was cut short', async () => {
  const log = await logWithJournal();
  log.quickly('one\u2028line', 'two');
  expect(notesOf(log)).toEqual(['committed']);
  const { home, journal } = copyOf(log);
  appendFileSync(journal, readFileSync(journal, 'utf8').slice(0, 150));

  const next = await openAuditHome(home);
  expect(notesOf(next)).toEqual(['committed', 'one\u2028line', 'two']);
  expect(await next.audit.verify()).toMatchObject({ ok: true });
  expect(existsSync(journal)).toBe(false);
});

test('an edited line is left out, and the gap shows', async () => {
  const log = await logWithJournal();
  log.quickly('truth', 'after');
  const { home, journal } = copyOf(log);
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('truth', 'fable'));

  const next = await openAuditHome(home);
  expect(notesOf(next)).toEqual(['committed', 'after']);
  expect(await next.audit.verify()).toMatchObject({ ok: false });
});

test('its rows keep their place before a change of policy, whether that is stored or rolled back', async () => {
  const log = await logWithJournal();
  const failing = log.database.transaction(() => {
    log.note('rolled back');
    throw new Error('No.');
  });
  log.quickly('one');
  expect(failing).toThrow('No.');
  log.quickly('two', 'three');
  log.database.transaction(() => log.note('stored'))();
  log.quickly('four', 'five');

  expect(await log.audit.verify()).toMatchObject({ ok: true });
  expect(notesOf(log)).toEqual(['committed', 'one', 'two', 'three', 'stored', 'four', 'five']);
});

test('a row that another program adds meanwhile does not drive one out', async () => {
  const log = await logWithJournal();
  log.quickly('genuine');
  log.database.exec(`INSERT INTO audit (seq, mac, body) SELECT max(seq) + 1, '', '{}' FROM audit`);
  await expect.poll(() => notesOf(log)).toEqual(['committed', 'genuine']);
});

test.each([
  ['in their place', 1],
  ['past them', 1000],
])('a row that is put %s after a kill does not drive them out', async (_place, step) => {
  const log = await logWithJournal();
  log.quickly('one', 'two');
  const { home } = copyOf(log);
  inDatabase(home, (database) =>
    database.exec(`INSERT INTO audit (seq, mac, body) SELECT max(seq) + ${step}, '', '{}' FROM audit`),
  );
  expect(notesOf(await openAuditHome(home))).toEqual(['committed', 'one', 'two']);
});

test('a restore keeps its rows', async () => {
  const log = await logWithJournal();
  const backup = join(scratchFolder(), 'backup.db');
  log.database.prepare('VACUUM INTO ?').run(backup);
  log.quickly('last');
  const { home } = copyOf(log);
  expect(await restoreHome(home, backup)).toMatchObject({ losses: [] });
  expect(notesOf(await openAuditHome(home))).toEqual(['committed', 'last']);
});
