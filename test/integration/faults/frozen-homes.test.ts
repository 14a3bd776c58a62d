import { cpSync, globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openHome } from '../../../electron/app/open-home.ts';
import { restoreHome } from '../../../electron/app/recovery/restore.ts';
import { History } from '../../../electron/clients/connect/history.ts';
import { stdioCredentialPath } from '../../../electron/state/agents/stdio-credentials.ts';
import { bareCall } from '../../support/agents.ts';
import { openAuditHome } from '../../support/audit-home.ts';
import { inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';
import { chatOn } from '../../support/providers.ts';

const HOMES = join(import.meta.dirname, '../../fixtures/homes');

const schemaOf = (home) =>
  inDatabase(home, (db) => db.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all());

const FORMATS = globSync('format-*', { cwd: HOMES });

function thaw(format) {
  const home = scratchFolder();
  cpSync(join(HOMES, format, 'home'), home, { recursive: true });
  return { home, ...JSON.parse(readFileSync(join(HOMES, format, 'facts.json'), 'utf8')) };
}

test('the newest frozen home has a row in every table', () => {
  const { home } = thaw(`format-${FORMATS.length}`);
  const tables = schemaOf(home).filter(({ sql }) => sql?.startsWith('CREATE TABLE'));
  const isEmpty = ({ name }) => inDatabase(home, (db) => !db.prepare(`SELECT 1 FROM ${name}`).get());
  expect(tables.filter(isEmpty)).toEqual([]);
});

test.each(FORMATS)('the home frozen at %s opens whole', async (format) => {
  const { home, writer, reader, metrics, builtIn, rows } = thaw(format);
  const host = await startTestHost({ home });
  const { control } = host;
  expect(schemaOf(home)).toEqual(schemaOf((await startTestHost()).home));

  const check = await control.audit.verify.mutate();
  expect([check.ok, check.rows >= rows]).toEqual([true, true]);
  expect(await host.rows({ types: ['call'], text: 'Good day, past' })).toMatchObject([{ agent: 'writer' }]);
  expect(await control.settings.get.query()).toMatchObject({
    retention: { days: null, megabytes: 512 },
    limits: { fetches: 7 },
    redaction: { fields: ['pin'] },
    telemetry: { includeContent: true },
  });
  expect(await control.issuer.get.query()).toMatchObject({ issuer: 'https://issuer.invalid' });
  const scrape = await fetch(`${host.origin}/metrics`, { headers: { authorization: `Bearer ${metrics}` } });
  expect(scrape.status).toBe(200);
  expect(await control.pause.get.query()).toEqual({ paused: true });
  await control.pause.set.mutate({ paused: false });

  const tools = new Map((await control.tools.list.query()).map((tool) => [tool.name, tool]));
  expect(tools.get(builtIn).enabled).toBe(true);
  expect(tools.get('unfinished').state).toBe('DRAFT');
  expect(JSON.stringify(await control.tools.history.query({ key: tools.get('greet').key }))).toContain(
    'Hello',
  );
  expect((await control.agents.get.query({ name: 'writer' })).ratePerMinute).toBe(77);
  expect((await control.agents.get.query({ name: 'reader' })).exposure).toMatchObject({
    tool: 'news_get_news',
  });

  const said = async (token, name, args = {}) =>
    (await bareCall(host.mcpUrl, token, name, args)).result?.content[0]?.text;
  expect(await said(writer, 'greet', { who: 'future' })).toBe('Good day, future');
  expect(await said(writer, 'measure_key')).toBe(String('a-frozen-value'.length));
  expect(await said(reader, 'news_get_news')).toMatch(/^Rain in Bergen, for \[secret:.*NEWS_KEY]$/);
  const bridged = readFileSync(stdioCredentialPath(home, 'default'), 'utf8');
  expect(await said(bridged, 'greet', { who: 'bridge' })).toBe('Good day, bridge');
  for (const file of ['notes/b.txt', 'outside.txt']) await said(writer, 'save_note', { file });
  expect([host.file('notes/b.txt'), host.file('outside.txt')]).toEqual(['a', undefined]);

  expect((await control.servers.get.query({ name: 'news' })).tools).toMatchObject([
    { name: 'get_news', choices: { description: 'In my own words.' } },
    { name: 'get_sport', state: 'AWAITING_REREVIEW' },
    { name: 'get_weather', state: 'REVOKED_TAMPERED' },
  ]);
  const history = new History(home);
  const [step] = history.steps();
  expect([step.removed, readFileSync(history.pathOf(step.backup), 'utf8')]).toEqual([['news'], '{"was":1}']);

  expect(await control.providers.list.query()).toMatchObject([{ name: 'Frozen' }]);
  const [chat] = await control.playground.chats.query();
  expect(await chatOn(host, chat.id).entries()).toMatchObject([
    { text: 'Frozen question?' },
    { text: 'Frozen reply.' },
  ]);
});

test.each(FORMATS)('the home frozen at %s is still signed in to its remote server', async (format) => {
  await using opened = await openHome({ home: thaw(format).home, nodePath: process.execPath }, () => null);
  const { servers } = opened;
  // Switched on in memory alone, so nothing is sent to the port that it once had.
  const server = servers.named('notes');
  server.record.enabled = true;
  expect(server.connection().status().oauthScopes).toEqual(['notes:read']);
});

test.each(FORMATS)('the home frozen at %s still masks a secret that a definition repeats', async (format) => {
  const { control } = await openAuditHome(thaw(format).home);
  const shown = JSON.stringify(await control.servers.get({ name: 'news' }));
  expect(shown).toContain('Gets the weather for [secret:');
  expect(shown).not.toContain('a-frozen-sky-token');
});

test.each(FORMATS)('the home frozen at %s comes back from its last backup', async (format) => {
  const { home, writer } = thaw(format);
  rmSync(join(home, 'gatehouse.db'));
  await restoreHome(home);
  const host = await startTestHost({ home });
  await host.control.pause.set.mutate({ paused: false });
  const { result } = await bareCall(host.mcpUrl, writer, 'measure_key', {});
  expect(result.content[0].text).toBe(String('a-frozen-value'.length));
});
