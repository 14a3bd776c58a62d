import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { restoreHome } from '../../../electron/app/recovery/restore.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';

const PAGE = 4096;
const SEED = Number(process.env.GATEHOUSE_SEED ?? 1);

const rowsOf = (home) =>
  inDatabase(home, (db) => db.prepare('SELECT seq, mac, body FROM audit ORDER BY seq').all());

function copyOf(home) {
  const copy = scratchFolder();
  cpSync(home, copy, { recursive: true });
  return copy;
}

/** A stopped home with a backup, and a log three levels deep in which some rows spill into overflow pages. */
async function loggedHome(count = 1500) {
  const host = await startTestHost();
  await host.addAgent();
  await host.close();
  const log = await openAuditHome(host.home);
  for (let row = 0; row < count; row++)
    log.note(`note ${row}. ${'é'.repeat(row % 50 === 0 ? 6000 : row % 3 === 0 ? 1500 : 300)}`);
  await log.close();
  return { home: host.home, rows: rowsOf(host.home), pages: pagesOf(host.home) };
}

/** Every page, with the rows that are stored in it. SQLite lists a table's pages in the order of its rows. */
function pagesOf(home) {
  const sql = 'SELECT name, path, pageno, pagetype, ncell FROM dbstat ORDER BY name, path';
  let [first, next] = [1, 1];
  return inDatabase(home, (db) => db.prepare(sql).all()).map((page) => {
    if (page.name !== 'audit' || page.pagetype === 'internal') return { ...page, seqs: [] };
    if (page.pagetype === 'overflow')
      return { ...page, seqs: [first + Number.parseInt(/(\w+)\+/.exec(page.path)[1], 16)] };
    [first, next] = [next, next + page.ncell];
    return { ...page, seqs: Array.from({ length: page.ncell }, (_, cell) => first + cell) };
  });
}

function damage(home, change, file = 'gatehouse.db') {
  const bytes = readFileSync(join(home, file));
  change(bytes, (number) => bytes.subarray((number - 1) * PAGE, number * PAGE));
  writeFileSync(join(home, file), bytes);
}

/** Restores, checks that the report names exactly the rows that are not as they were, and returns their numbers. */
async function lostInRestore(home, rows) {
  const { losses } = await restoreHome(home);
  const kept = new Map(rowsOf(home).map((row) => [row.seq, row]));
  const lost = rows.filter(({ seq, body }) => kept.get(seq)?.body !== body).map(({ seq }) => seq);
  const reported = losses.flatMap((loss) => {
    const [first, last = first] = loss.match(/\d+/g).map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
  expect(reported).toEqual(lost);
  const log = await openAuditHome(home);
  expect(await log.audit.verify().finally(log.close)).toMatchObject({ ok: true });
  return lost;
}

test('damage to any kind of page costs only the rows stored in it', async () => {
  const { home, rows, pages } = await loggedHome();
  const ofLog = (type) => pages.filter(({ name, pagetype }) => name === 'audit' && pagetype === type);
  const [root, interior] = ofLog('internal');
  const schema = pages.find(({ pageno }) => pageno === 1);
  for (const page of [root, interior, schema, ofLog('overflow')[7], ofLog('leaf')[200]]) {
    const copy = copyOf(home);
    damage(copy, (_bytes, pageAt) => pageAt(page.pageno).fill(0x55));
    expect(await lostInRestore(copy, rows), `${page.name} ${page.path}`).toEqual(page.seqs);
  }
});

test(`pages damaged at random cost no row that is stored elsewhere (seed ${SEED})`, async () => {
  const { home, rows, pages } = await loggedHome(500);
  let state = SEED;
  const below = (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
  const noise = (page) => page.forEach((_, at) => (page[at] = below(256)));
  const ways = [noise, (page) => page.fill(0), (page) => noise(page.subarray(0, 512))];
  for (let round = 0; round < 8; round++) {
    const copy = copyOf(home);
    const hit = Array.from({ length: 1 + below(40) }, () => pages[below(pages.length)]);
    damage(copy, (_bytes, pageAt) => hit.forEach(({ pageno }) => ways[below(ways.length)](pageAt(pageno))));
    const stored = new Set(hit.flatMap(({ seqs }) => seqs));
    expect((await lostInRestore(copy, rows)).filter((seq) => !stored.has(seq))).toEqual([]);
  }
});

test('rows are found in a page whose header is gone, but only with a MAC that fits', async () => {
  const { home, rows, pages } = await loggedHome(100);
  const { pageno, seqs } = pages.findLast((page) => page.seqs.length > 1);
  const forged = copyOf(home);
  damage(home, (_bytes, pageAt) => pageAt(pageno).fill(0, 0, 16));
  expect(await lostInRestore(home, rows)).toEqual([]);

  damage(forged, (_bytes, pageAt) => {
    const page = pageAt(pageno).fill(0, 0, 16);
    page.write('NOTE', page.indexOf('"note ') + 1);
  });
  expect(await lostInRestore(forged, rows)).toEqual([seqs.at(-1)]);
  expect(JSON.stringify(rowsOf(forged))).not.toContain('NOTE');
});

test.each([
  ['past the end', 0xff],
  ["onto another row's", 0x82],
])('a row whose number is damaged, %s, costs only itself', async (_where, highByte) => {
  const { home, rows, pages } = await loggedHome(400);
  const { pageno, seqs } = pages.find((page) => page.pagetype === 'leaf' && page.seqs[0] > 130);
  // Its size takes two bytes, and its number the next two.
  damage(home, (_bytes, pageAt) => (pageAt(pageno)[pageAt(pageno).readUInt16BE(8) + 2] = highByte));
  expect(await lostInRestore(home, rows)).toEqual([seqs[0]]);
});

test('rows that a crash left in the write-ahead log are kept, past a damaged frame too', async () => {
  const log = await openAuditHome((await loggedHome(0)).home);
  log.note('before the crash', 60);
  await log.audit.checkpoint();
  const rows = log.database.prepare('SELECT seq, body FROM audit').all();
  log.database.pragma('cache_size = 1');
  log.database.exec('BEGIN');
  log.note(`never committed ${'x'.repeat(3000)}`, 50);
  const crashed = copyOf(log.home);
  log.database.exec('ROLLBACK');

  damage(crashed, (_bytes, pageAt) => pageAt(1).fill(0));
  damage(crashed, (bytes) => bytes.fill(0x55, 10 * PAGE, 11 * PAGE), 'gatehouse.db-wal');
  expect(readFileSync(join(crashed, 'gatehouse.db-wal')).includes('never committed')).toBe(true);
  expect(await lostInRestore(crashed, rows)).toEqual([]);
  expect(JSON.stringify(rowsOf(crashed))).not.toContain('never committed');
});
