import {
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { acceptLog } from '../../../electron/app/recovery/accept-log.ts';
import { resetKey } from '../../../electron/app/recovery/reset-key.ts';
import { restoreHome } from '../../../electron/app/recovery/restore.ts';
import { copyWithoutLog } from '../../../electron/storage/backups.ts';
import { bareCall } from '../../support/agents.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { gatehouse } from '../../support/cli.ts';
import { ECHO, inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';

const PAGE = 4096;
const databaseOf = (home) => join(home, 'gatehouse.db');
const countRows = (home) => inDatabase(home, (db) => db.prepare('SELECT count(*) FROM audit').pluck().get());

/** A stopped home with a tool, a secret, a server, an agent and a log of some hundred pages. */
async function usedHome() {
  const host = await startTestHost();
  await host.publish(ECHO);
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'a-long-value' });
  const launch = { transport: 'http', url: 'https://far.test/mcp' };
  await host.control.servers.add.mutate({ config: { name: 'far', launch }, start: false });
  const token = await host.addAgent();
  await host.close();
  const log = await openAuditHome(host.home);
  for (let row = 0; row < 3000; row++) log.note(`note ${row}.`);
  await log.close();
  return { home: host.home, token, rows: countRows(host.home) };
}

function overwritePage(home, page) {
  const bytes = readFileSync(databaseOf(home));
  writeFileSync(databaseOf(home), bytes.fill(0x55, (page - 1) * PAGE, page * PAGE));
}

function spoilTable(home, table) {
  const sql = 'SELECT rootpage FROM sqlite_schema WHERE name = ?';
  overwritePage(
    home,
    inDatabase(home, (db) => db.prepare(sql).pluck().get(table)),
  );
}

async function verify(home) {
  const log = await openAuditHome(home);
  return log.audit.verify().finally(log.close);
}

describe('a damaged database', () => {
  test.each([
    ['its header overwritten', (home) => overwritePage(home, 1), 3000],
    ['emptied', (home) => truncateSync(databaseOf(home)), 0],
    ['removed', (home) => rmSync(databaseOf(home)), 0],
    [
      'cut short',
      (home) => truncateSync(databaseOf(home), statSync(databaseOf(home)).size - 40 * PAGE),
      1000,
    ],
    ['a table overwritten', (home) => spoilTable(home, 'agents'), 3000],
  ])('%s: it is not reset, and a restore brings the home back', async (_how, damage, leastRows) => {
    const { home, token, rows } = await usedHome();
    damage(home);
    const read = (folder) => existsSync(databaseOf(folder)) && readFileSync(databaseOf(folder), 'latin1');
    const { length } = read(home);
    await expect(startTestHost({ home })).rejects.toThrow(/(damaged|missing or empty).*"gatehouse restore"/);
    const damaged = read(home);
    expect(damaged.length).toBe(length);

    const { setAside, losses } = await restoreHome(home);
    expect(read(setAside) === damaged).toBe(true);
    expect(losses.length === 0).toBe(countRows(home) === rows + 1);
    const host = await startTestHost({ home });
    const echo = async () => (await bareCall(host.mcpUrl, token, 'echo', { text: 'a' })).outcome;
    expect(await echo()).toBe('denied');
    await host.control.pause.set.mutate({ paused: false });
    expect(await echo()).toBe('ok');
    const check = await host.control.audit.verify.mutate();
    expect([check.ok, check.accepted ?? []]).toEqual([true, losses]);
    expect(check.rows).toBeGreaterThan(leastRows);
    expect(await host.rows({ text: 'home.restore' })).toMatchObject([{ seq: rows + 1, after: { losses } }]);
    expect(JSON.stringify(await host.control.secrets.list.query())).toContain('API_KEY');
  });

  test('a bad page in the log costs only its rows, and a later cut still shows', async () => {
    const { home, rows } = await usedHome();
    overwritePage(home, Math.floor(readFileSync(databaseOf(home)).indexOf('note 1500.') / PAGE) + 1);
    expect(await gatehouse(home, ['audit', 'verify'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('"gatehouse restore"'),
    });
    expect((await gatehouse(home, ['restore'])).stdout).toMatch(
      /Rows \d+ to \d+ are missing[^]*gatehouse resume/,
    );
    expect(rows - countRows(home)).toBeLessThan(30);
    expect(await gatehouse(home, ['audit', 'verify'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Accepted: Rows/),
    });

    const lastBefore = 'SELECT min(seq) FROM audit WHERE seq + 1 NOT IN (SELECT seq FROM audit)';
    inDatabase(home, (db) => db.exec(`DELETE FROM audit WHERE seq = (${lastBefore})`));
    expect(await verify(home)).toMatchObject({ ok: false });
  });

  test("a running host, another home's backup and a file that is no backup change nothing", async () => {
    const [host, other] = [await startTestHost(), await startTestHost()];
    await expect(restoreHome(host.home)).rejects.toThrow('Gatehouse is running');
    await expect(acceptLog(host.home)).rejects.toThrow('Gatehouse is running');
    await Promise.all([host.close(), other.close()]);
    const before = readdirSync(host.home);
    await expect(restoreHome(host.home, databaseOf(other.home))).rejects.toThrow('another home');
    await expect(restoreHome(host.home, join(host.home, 'key.json'))).rejects.toThrow('Nothing was changed');
    expect(readdirSync(host.home)).toEqual(before);
  });

  test('a whole copy, such as the one made before a migration, brings its log along', async () => {
    const { home, rows } = await usedHome();
    const copy = join(scratchFolder(), 'copy.db');
    copyFileSync(databaseOf(home), copy);
    overwritePage(home, 1);
    expect(await restoreHome(home, copy)).toMatchObject({ losses: [] });
    expect(await verify(home)).toEqual({ ok: true, rows: rows + 1, firstBad: null });
  });

  test('does not replace a good backup', async () => {
    const { home } = await usedHome();
    const backup = join(home, 'backups', readdirSync(join(home, 'backups'))[0]);
    const good = readFileSync(backup);
    spoilTable(home, 'tool_versions');
    expect(() => inDatabase(home, (db) => copyWithoutLog(db, backup))).toThrow('malformed');
    expect(readFileSync(backup).equals(good)).toBe(true);
  });
});

test('breaks that a person accepts stay listed, and cannot be accepted without the key', async () => {
  const { home, rows } = await usedHome();
  inDatabase(home, (db) =>
    db.exec(
      `DELETE FROM audit WHERE seq IN (100, 101, ${rows}); UPDATE audit SET body = json_set(body, '$.summary', 'x') WHERE seq = 200`,
    ),
  );
  const accepted = [
    'Rows 100 to 101 are missing.',
    'Row 200 is not as it was written.',
    `Row ${rows} is missing.`,
  ];
  expect((await gatehouse(home, ['audit', 'accept', '--json'])).json).toEqual({ accepted });
  expect(await verify(home)).toMatchObject({ ok: true, accepted });

  rmSync(join(home, 'audit.checkpoint'));
  expect(await verify(home)).toMatchObject({ ok: false });
  expect(await acceptLog(home)).toEqual([expect.stringContaining('checkpoint was lost')]);
  expect(await verify(home)).toMatchObject({ ok: true, accepted });

  inDatabase(home, (db) =>
    db.exec(
      `UPDATE facts SET value = replace(value, '"after":99', '"after":101') WHERE name = 'audit-breaks'`,
    ),
  );
  expect(await verify(home)).toMatchObject({ ok: false, firstBad: 100 });
});

test('a lost key is replaced only on request, and what it did not protect is kept', async () => {
  const { home, token, rows } = await usedHome();
  await expect(resetKey(home)).rejects.toThrow('can be read');
  rmSync(join(home, 'key.json'));
  await expect(startTestHost({ home })).rejects.toThrow('"gatehouse reset-key"');

  const { json } = await gatehouse(home, ['reset-key', '--json']);
  expect(json).toMatchObject({ secrets: ['API_KEY'], servers: ['far'], tools: ['echo'] });
  expect(countRows(json.setAside)).toBe(rows);
  const host = await startTestHost({ home });
  expect(await host.control.audit.verify.mutate()).toMatchObject({ ok: true });
  const draft = (await host.control.tools.list.query()).find(({ name }) => name === 'echo');
  expect(draft.state).toBe('DRAFT');
  await host.publish(ECHO);
  expect((await bareCall(host.mcpUrl, token, 'echo', { text: 'a' })).outcome).toBe('ok');
});

test('rules outlast a restore and a new key', async () => {
  const first = await startTestHost();
  const { home } = first;
  const text = 'rules: [{ id: a, tools: echo, decision: deny }]';
  await first.control.rules.replace.mutate({ text });
  await first.close();
  await restoreHome(home);
  rmSync(join(home, 'key.json'));
  await resetKey(home);
  expect((await (await startTestHost({ home })).control.rules.get.query()).text).toBe(text);
});

test.each(['restore', 'reset-key', 'move-key', 'audit accept'])(
  '"%s" makes no home in a folder that is not one',
  async (command) => {
    const folder = scratchFolder();
    expect(await gatehouse(folder, command.split(' '))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`There is no home at ${folder}`),
    });
    expect(readdirSync(folder)).toEqual([]);
  },
);

test("a command on a copy of a running home does not reach the original's host", async () => {
  const first = await startTestHost();
  await first.control.secrets.set.mutate({ name: 'API_KEY', value: 'a-long-value' });
  await first.close();
  const [copy, link] = [scratchFolder(), join(scratchFolder(), 'link')];
  cpSync(first.home, copy, { recursive: true });
  const host = await startTestHost({ home: first.home, trustTerminal: true });
  copyFileSync(join(host.home, 'host.json'), join(copy, 'host.json'));

  expect(await gatehouse(copy, ['secret', 'remove', 'API_KEY'])).toMatchObject({ status: 0 });
  const count = (home) => inDatabase(home, (db) => db.prepare('SELECT count(*) FROM secrets').pluck().get());
  expect([count(host.home), count(copy)]).toEqual([1, 0]);
  symlinkSync(host.home, link, 'junction');
  expect(await connectToHost(link)).toBeDefined();
});
