import { copyFileSync, cpSync, globSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { resetKey } from '../../../electron/app/recovery/reset-key.ts';
import { restoreHome } from '../../../electron/app/recovery/restore.ts';
import { listBackups } from '../../../electron/storage/backups.ts';
import { openDatabase } from '../../../electron/storage/database.ts';
import { hasSealedBefore, moveKeyToStore } from '../../../electron/storage/home-keys.ts';
import { FIRST_TABLES } from '../../../electron/storage/migrations/001-first-tables.ts';
import { bareCall } from '../../support/agents.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';
import { chatOn } from '../../support/providers.ts';

const FROZEN = join(import.meta.dirname, '../../fixtures/homes/format-1');
const { reader } = JSON.parse(readFileSync(join(FROZEN, 'facts.json'), 'utf8'));
const WIDEN = `UPDATE agents SET profile = json_set(profile, '$.tools', json('["*"]')) WHERE name = 'reader'`;
const TABLES = ['agents', 'allowances', 'built_in_switches', 'exposures', 'sealed_chats', 'tools'];

/** It has a row of every kind. */
function releasedHome() {
  const home = scratchFolder();
  cpSync(join(FROZEN, 'home'), home, { recursive: true });
  return home;
}

/** What a person would see of all that grants access, what is stored, and the edits that were logged. */
async function look(home) {
  const { control, database, stored, close } = await openAuditHome(home);
  const shown = {
    agents: await control.agents.list(),
    allowances: await control.approvals.allowances(),
    settings: await control.settings.get(),
    issuer: await control.issuer.get(),
    pause: await control.pause.get(),
    tools: await control.tools.list(),
    chats: await control.playground.chats(),
  };
  const rows = TABLES.map((table) => database.prepare(`SELECT * FROM ${table} ORDER BY 1, 2`).all());
  const alarms = stored().filter(({ signal, tool }) => signal === 'ledger-mismatch' && tool === undefined);
  await close();
  return { shown, rows, alarms: alarms.map(({ summary }) => summary) };
}

async function upgradedHome() {
  const home = releasedHome();
  return { home, before: await look(home) };
}

const edit = (home, sql) => inDatabase(home, (database) => void database.exec(sql));
const lastBackup = (home) => listBackups(join(home, 'backups'))[0].path;

describe('an edit of the database', () => {
  test.each([
    [WIDEN, 'reader in agents was changed (profile)'],
    ["UPDATE agents SET token_hash = 'mine' WHERE name = 'default'", 'default in agents was changed'],
    [`INSERT INTO agents VALUES ('a', 'mine', 'b', NULL, '{', 0)`, 'a row was added to agents'],
    ["UPDATE allowances SET body = replace(body, 'notes', '')", 'in allowances was changed'],
    [`UPDATE facts SET value = '{}' WHERE name = 'settings'`, 'settings in facts was changed'],
    ["UPDATE facts SET value = replace(value, 'issuer.invalid', 'mine.invalid')", 'issuer in facts'],
    ["UPDATE facts SET value = 'null' WHERE name = 'metrics-token'", 'metrics-token in facts'],
    ["DELETE FROM facts WHERE name = 'paused'", 'paused in facts was deleted'],
    ['DELETE FROM exposures', 'news_get_news in exposures was deleted'],
    ['UPDATE built_in_switches SET enabled = 0', 'in built_in_switches was changed'],
    [`UPDATE tools SET allowed_secrets = '["OTHER"]', enabled = 0`, '(enabled, allowed_secrets)'],
    ["UPDATE sealed_chats SET sealed = ''", 'in sealed_chats was changed'],
    [`${WIDEN}; PRAGMA user_version = 1`, 'reader in agents was changed'],
  ])('has no effect, and is undone and logged once: %s', async (sql, told) => {
    const { home, before } = await upgradedHome();
    expect(before.alarms).toEqual([]);
    edit(home, sql);
    const after = { ...before, alarms: [expect.stringContaining(told)] };
    expect(await look(home)).toEqual(after);
    expect(await look(home)).toEqual(after);
  });

  test('made while the host runs is not taken up by a later change', async () => {
    const host = await startTestHost({ home: releasedHome() });
    await host.control.pause.set.mutate({ paused: false });
    edit(host.home, WIDEN);
    await host.addAgent();
    const { error } = await bareCall(host.mcpUrl, reader, 'greet', { who: 'me' });
    expect(error.message).toContain('Unknown tool');
    await host.control.agents.rotate.mutate({ name: 'reader' });
    await host.close();
    const { shown } = await look(host.home);
    expect(shown.agents.find(({ name }) => name === 'reader').tools).toEqual(['news/*']);
  });

  test.each([
    ['a seal removed with its row', "DELETE FROM exposures; DELETE FROM seals WHERE id LIKE '%news_get%'"],
    ["a table's seals removed", "DELETE FROM exposures; DELETE FROM seals WHERE table_name = 'exposures'"],
    ['a seal changed', "UPDATE seals SET sealed = x'00' WHERE table_name = 'agents' AND id != 'checksum'"],
    ['all seals removed', `${WIDEN}; DELETE FROM seals`],
    ['its format set back', `${WIDEN}; DROP TABLE seals; PRAGMA user_version = 1`],
  ])('with %s keeps the home shut until a restore', async (_what, sql) => {
    const { home, before } = await upgradedHome();
    edit(home, sql);
    for (let attempt = 0; attempt < 2; attempt++)
      await expect(openAuditHome(home)).rejects.toThrow(/seals.*"gatehouse restore"/);
    await restoreHome(home);
    const { shown, alarms } = await look(home);
    expect(alarms).toEqual([expect.stringContaining('seals')]);
    expect(shown.agents.map(({ tools }) => tools)).toEqual(before.shown.agents.map(({ tools }) => tools));
  });

  test.each([
    ['its seal', 'INSERT OR IGNORE'],
    ['all the seals of that time', 'REPLACE'],
  ])('cannot bring back a withdrawn allowance with %s', async (_what, insert) => {
    const { home, before } = await upgradedHome();
    const backup = join(scratchFolder(), 'old.db');
    copyFileSync(join(home, 'gatehouse.db'), backup);
    const { control, close } = await openAuditHome(home);
    await control.approvals.withdraw({ id: before.shown.allowances[0].id });
    await close();
    edit(
      home,
      `ATTACH '${backup}' AS old; INSERT INTO allowances SELECT * FROM old.allowances;
       ${insert} INTO seals SELECT * FROM old.seals`,
    );
    await expect(openAuditHome(home)).rejects.toThrow('seals of the table "allowances"');
    await restoreHome(home, backup);
    expect((await look(home)).shown.allowances).toHaveLength(1);
  });
});

test('a backup with no seals is restored only by name, and one with broken seals never', async () => {
  const { home } = await upgradedHome();
  const backup = lastBackup(home);
  new Sqlite(backup).exec("DELETE FROM seals WHERE table_name = 'exposures'").close();
  await expect(restoreHome(home, backup)).rejects.toThrow('was changed outside Gatehouse');
  rmSync(join(home, 'backups'), { recursive: true });
  cpSync(join(FROZEN, 'home', 'backups'), join(home, 'backups'), { recursive: true });
  await expect(restoreHome(home)).rejects.toThrow('has no seals');
  expect(await restoreHome(home, lastBackup(home))).toMatchObject({ wasSealed: false });
  expect((await look(home)).shown.chats).toHaveLength(1);
});

test("with the key in the system's store, an edit of key.json does not make a home look unsealed", async () => {
  const path = join((await upgradedHome()).home, 'key.json');
  const kept = new Map();
  const store = {
    read: async (name) => kept.get(name),
    write: async (name, key) => void kept.set(name, key),
  };
  await moveKeyToStore(path, store);
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), sealed: false }));
  expect(await hasSealedBefore(path, store)).toBe(true);
});

test('the upgrade masks credentials for every agent, once', async () => {
  const { home, before } = await upgradedHome();
  expect(before.shown.agents.map(({ maskCredentials }) => maskCredentials)).toEqual([true, true, true]);
  const { control, close } = await openAuditHome(home);
  await control.agents.add({ name: 'shown', profile: { tools: [], maskCredentials: false } });
  await close();
  edit(home, 'PRAGMA user_version = 1');
  expect((await look(home)).shown.agents.find(({ name }) => name === 'shown').maskCredentials).toBe(false);
});

describe('chats', () => {
  const filesWith = (home, text) =>
    globSync('**', { cwd: home }).filter(
      (name) => statSync(join(home, name)).isFile() && readFileSync(join(home, name)).includes(text),
    );

  test('are in no file as plain text after the upgrade, and every copy still restores them', async () => {
    const home = releasedHome();
    cpSync(join(home, 'gatehouse.db'), join(home, 'set-aside', 'earlier', 'gatehouse.db'));
    edit(
      home,
      `PRAGMA secure_delete = OFF;
       INSERT INTO chat_entries SELECT id, 9, printf('%.20000c', 'x') || 'Frozen question' FROM chats;
       DELETE FROM chat_entries WHERE position = 9`,
    );
    expect(filesWith(home, 'Frozen question').length).toBeGreaterThan(2);
    const host = await startTestHost({ home });
    await host.control.playground.start.mutate({ instructions: 'Frozen instructions' });
    for (const text of ['Frozen question', 'Frozen reply', 'Frozen instructions'])
      expect(filesWith(home, text)).toEqual([]);
    const daily = join(scratchFolder(), 'daily.db');
    copyFileSync(lastBackup(home), daily);
    await host.close();

    const beforeMigration = join(home, 'gatehouse.db.format-1.backup');
    openDatabase(beforeMigration, [FIRST_TABLES]).close();
    for (const copy of [daily, beforeMigration]) {
      await restoreHome(home, copy);
      const restored = await startTestHost({ home });
      const [chat] = await restored.control.playground.chats.query();
      expect(chat.title).toContain('Frozen question');
      expect(await chatOn(restored, chat.id).entries()).toHaveLength(2);
      await restored.close();
    }
    expect(filesWith(home, 'Frozen question')).toEqual([]);
  });

  test('a damaged backup does not stop the upgrade, and is named', async () => {
    const home = releasedHome();
    writeFileSync(join(home, 'backups', '2026-01-01.db'), 'no database, but long enough to be read as one');
    const stderr = vi.spyOn(process.stderr, 'write');
    await look(home);
    expect(stderr).toHaveBeenCalledWith(expect.stringMatching(/encrypt the chats in .*2026-01-01/));
  });

  test('a message that was moved is left out', async () => {
    const { home, before } = await upgradedHome();
    edit(
      home,
      'UPDATE sealed_chat_entries SET sealed = (SELECT sealed FROM sealed_chat_entries WHERE position)',
    );
    expect(await chatOn(await startTestHost({ home }), before.shown.chats[0].id).entries()).toMatchObject([
      { kind: 'notice', text: expect.stringContaining('changed outside Gatehouse') },
      { text: 'Frozen reply.' },
    ]);
  });

  test('go with a lost key, while agents stay and are sealed with the new one', async () => {
    const { home } = await upgradedHome();
    rmSync(join(home, 'key.json'));
    expect(await resetKey(home)).toMatchObject({ chats: 1 });
    edit(home, WIDEN);
    const { shown, alarms } = await look(home);
    expect([shown.chats, shown.agents.length, alarms.length]).toEqual([[], 3, 1]);
  });
});
