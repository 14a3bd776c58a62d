import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resetKey } from '../../../electron/app/recovery/reset-key.ts';
import { restoreHome } from '../../../electron/app/recovery/restore.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { scratchFolder } from '../../support/host.ts';

const noonOf = (day) => `${day}T12:00:00.000Z`;
const backupsOf = (home) => readdirSync(join(home, 'backups')).toSorted();

/** Sets a secret that is named after each day, with the clock on that day. */
async function useOn(days, home = scratchFolder()) {
  onTestFinished(() => void vi.useRealTimers());
  for (const day of days) {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(noonOf(day)) });
    const { control, close } = await openAuditHome(home);
    await control.secrets.set({ name: `ON_${day.replaceAll('-', '_')}`, value: 'a-long-value' });
    await close();
  }
  vi.useRealTimers();
  return home;
}

/** As a copy of the home does: the files are dated in the order in which it came upon them. */
function redate(home, days) {
  for (const [order, day] of days.entries())
    utimesSync(join(home, 'backups', `${day}.db`), 1e9 + order, 1e9 + order);
}

test('backups hold no log, are for the owner alone, and are kept for seven days of use', async () => {
  const home = scratchFolder();
  await (await openAuditHome(home)).close();
  const folder = join(home, 'backups');
  const [today] = readdirSync(folder);
  for (let day = 1; day <= 9; day++) writeFileSync(join(folder, `2020-01-0${day}.db`), '');
  const log = await openAuditHome(home);
  log.note('private words');
  await log.control.pause.set({ paused: true });
  await log.close();
  expect(readdirSync(folder)).toHaveLength(7);
  expect(readFileSync(join(folder, today)).includes('private words')).toBe(false);
  if (process.platform !== 'win32') expect(statSync(join(folder, today)).mode & 0o777).toBe(0o600);
});

test.each([
  ['in order', ['2026-03-01', '2026-03-02', '2026-03-03']],
  ['once set ahead', ['2026-03-01', '2099-01-01', '2026-03-03']],
  ['set back', ['2026-03-01', '2026-03-02', '2020-01-01']],
])('a copied home goes back to its last backup, with a clock that was %s', async (_clock, days) => {
  const home = await useOn(days);
  redate(home, days.toReversed());
  const { from, madeAt } = await restoreHome(home);
  expect([basename(from), madeAt]).toEqual([`${days[2]}.db`, noonOf(days[2])]);
  const { database } = await openAuditHome(home);
  expect(database.prepare('SELECT count(*) FROM secrets').pluck().get()).toBe(3);
});

test('a copied home drops its oldest backup', async () => {
  const days = Array.from({ length: 8 }, (_, at) => `2026-03-0${at + 1}`);
  const home = await useOn(days.slice(0, 7));
  redate(home, days.slice(0, 7).toReversed());
  await useOn(days.slice(7), home);
  expect(backupsOf(home)).toEqual(days.slice(1).map((day) => `${day}.db`));
});

test('a restore passes over a backup that cannot be opened, and says which it took', async () => {
  const home = await useOn(['2026-03-01', '2026-03-02']);
  writeFileSync(join(home, 'backups', '2026-03-02.db'), 'not a database');
  expect(await restoreHome(home)).toMatchObject({ madeAt: noonOf('2026-03-01') });
});

test("a whole copy of a restored database does not take the backup's date for its own", async () => {
  const home = await useOn(['2026-03-01']);
  await restoreHome(home);
  const copy = join(scratchFolder(), 'copy.db');
  copyFileSync(join(home, 'gatehouse.db'), copy);
  expect(await restoreHome(home, copy)).toMatchObject({ madeAt: statSync(copy).mtime.toISOString() });
});

async function secretsIn(home) {
  const { database, close } = await openAuditHome(home);
  const names = database.prepare('SELECT name FROM secrets').pluck().all();
  await close();
  return names;
}

test('going back to an older backup can be undone', async () => {
  const today = new Date().toISOString().slice(0, 10);
  const home = await useOn(['2020-01-01', today]);
  rmSync(join(home, 'gatehouse.db'));
  const { setAside } = await restoreHome(home, join(home, 'backups', '2020-01-01.db'));
  const resumed = await openAuditHome(home);
  await resumed.control.pause.set({ paused: false });
  await resumed.close();
  expect(await secretsIn(home)).toHaveLength(1);

  await restoreHome(home, join(setAside, `${today}.db`));
  expect(await secretsIn(home)).toHaveLength(2);
});

/** The files as a crash would leave them, just after a secret was set. */
async function crashedAfterChange(home) {
  const { control } = await openAuditHome(home);
  await control.secrets.set({ name: 'LAST', value: 'a-long-value' });
  const crashed = scratchFolder();
  cpSync(home, crashed, { recursive: true, filter: (path) => !/(-shm|\.lock|\.new)$/.test(path) });
  return crashed;
}

test('a change just before a crash reaches the backup', async () => {
  const home = await crashedAfterChange(await useOn(['2020-01-01']));
  await (await openAuditHome(home)).close();
  rmSync(join(home, 'gatehouse.db'));
  await restoreHome(home);
  expect(await secretsIn(home)).toContain('LAST');
});

test('a young database that has lost its -wal file is not started anew', async () => {
  const home = await crashedAfterChange(scratchFolder());
  rmSync(join(home, 'gatehouse.db-wal'));
  await expect(openAuditHome(home)).rejects.toThrow('missing or empty');
});

test('a home of which only the key and the backups are left is not started anew', async () => {
  const home = await useOn(['2020-01-01']);
  for (const name of ['gatehouse.db', 'audit.checkpoint']) rmSync(join(home, name));
  await expect(openAuditHome(home)).rejects.toThrow('missing or empty');
  await restoreHome(home);
  expect(await secretsIn(home)).toHaveLength(1);
});

test('a copy is restored with its -wal file, and nothing is written beside it', async () => {
  const home = await useOn(['2020-01-01']);
  const copy = await crashedAfterChange(home);
  const other = scratchFolder();
  copyFileSync(join(home, 'key.json'), join(other, 'key.json'));
  const before = readdirSync(copy);
  await restoreHome(other, join(copy, 'gatehouse.db'));
  expect(readdirSync(copy)).toEqual(before);
  expect(await secretsIn(other)).toContain('LAST');
  await expect(restoreHome(other, copy)).rejects.toThrow(`Cannot copy ${copy}`);
});

test("a copy that went its own way is not passed off as the home's log", async () => {
  const [home, copy] = [await useOn(['2020-01-01']), scratchFolder()];
  cpSync(home, copy, { recursive: true });
  await useOn(['2020-01-02', '2020-01-03'], home);
  await useOn(['2020-02-02', '2020-02-03', '2020-02-04'], copy);
  const { losses } = await restoreHome(home, join(copy, 'gatehouse.db'));
  expect(losses[0]).toMatch(/^The copy differs from the current audit log in 2 of its rows/);
});

test('a home of which only the backups are left is shown the way back', async () => {
  const home = await useOn(['2020-01-01']);
  for (const name of ['gatehouse.db', 'audit.checkpoint', 'key.json']) rmSync(join(home, name));
  await expect(openAuditHome(home)).rejects.toThrow('"gatehouse restore"');
  await expect(restoreHome(home)).rejects.toThrow('"gatehouse reset-key FILE"');
  const backup = join(home, 'backups', '2020-01-01.db');
  expect(await resetKey(home, backup)).toMatchObject({ secrets: ['ON_2020_01_01'] });
});

test("a user's own folder named backups does not keep a new home from being made", async () => {
  const home = scratchFolder();
  mkdirSync(join(home, 'backups'));
  writeFileSync(join(home, 'backups', 'photos.zip'), 'a');
  expect(await secretsIn(home)).toEqual([]);
});
