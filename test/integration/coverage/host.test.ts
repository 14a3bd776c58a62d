import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { RISK_IDS } from '#shared/coverage/views.ts';
import { RISKS } from '../../../electron/api/control/coverage/risks.ts';
import { AuditLog } from '../../../electron/audit/audit-log.ts';
import { gatehouse } from '../../support/cli.ts';
import { asUserIn, folderWith } from '../../support/client-configs.ts';
import { coverageOf, expectLowered, loweredIn } from '../../support/coverage.ts';
import { inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';
import { startIssuer } from '../../support/issuer.ts';

vi.mock('../../../electron/storage/os-key-store.ts', async () =>
  (await import('../../support/key-store.ts')).keyStoreInMemory(),
);
beforeEach(() => {
  vi.stubEnv('GATEHOUSE_KEY_STORE', '');
  return () => vi.unstubAllEnvs();
});

const DOCS = join(import.meta.dirname, '../../../docs/reference');
const EDIT_ROW = "UPDATE audit SET body = replace(body, 'default', 'another') WHERE seq = 1";

test('a new home with a key store is enforced in all ten rows', async () => {
  const rows = await coverageOf(await startTestHost());
  expect(rows.map(({ id, status, causes }) => [id, status, causes])).toEqual(
    RISK_IDS.map((id) => [id, 'Enforced', []]),
  );
});

test('a key in a file lowers MCP01', async () => {
  vi.stubEnv('GATEHOUSE_KEY_STORE', 'file');
  await expectLowered(await startTestHost(), { MCP01: 'Partial key-in-file' });
});

test('trusting the terminal lowers the rows that rest on a yes', async () => {
  const lowered = 'Partial trust-terminal';
  await expectLowered(await startTestHost({ trustTerminal: true }), {
    MCP02: lowered,
    MCP06: lowered,
    MCP07: lowered,
  });
});

test("ignoring an issuer's scopes lowers MCP07", async () => {
  const host = await startTestHost();
  const issuer = await startIssuer();
  await host.control.issuer.set.mutate({ issuer: issuer.url });
  await expectLowered(host, {});
  await host.control.issuer.set.mutate({ issuer: issuer.url, ignoreScopes: true });
  await expectLowered(host, { MCP07: 'Partial scopes-ignored' });
});

test('a short retention lowers MCP08', async () => {
  const host = await startTestHost();
  await host.control.settings.set.mutate({ section: 'retention', value: { days: 29 } });
  await expectLowered(host, { MCP08: 'Partial short-retention' });
  await host.control.settings.set.mutate({ section: 'retention', value: { days: 30 } });
  await expectLowered(host, {});
});

test('a broken chain turns MCP08 off, with nobody asking to verify it', async () => {
  const host = await startTestHost();
  await expectLowered(host, {});
  inDatabase(host.home, (database) => database.exec(EDIT_ROW));
  await expect.poll(async () => loweredIn(await coverageOf(host))).toEqual({ MCP08: 'Off chain-broken' });
});

test('a slow verification is not waited for, and its verdict outlasts a restart but not an edit', async () => {
  const host = await startTestHost();
  const endless = () => vi.spyOn(AuditLog.prototype, 'verify').mockReturnValueOnce(new Promise(() => {}));
  onTestFinished(() => void vi.restoreAllMocks());
  endless();
  await expectLowered(host, { MCP08: 'Partial chain-unverified' });
  inDatabase(host.home, (database) => database.exec(EDIT_ROW));
  await host.control.audit.verify.mutate();
  await host.close();

  endless();
  const restarted = await startTestHost({ home: host.home });
  await expectLowered(restarted, { MCP08: 'Off chain-broken' });
  inDatabase(host.home, (database) =>
    database.exec(
      `UPDATE sealed_records SET sealed = CAST('{"ok":true}' AS BLOB) WHERE name = 'chain-check'`,
    ),
  );
  await expectLowered(restarted, { MCP08: 'Partial chain-unverified' });
});

test('a rating that rests on an earlier verification says so', async () => {
  const host = await startTestHost();
  await host.control.audit.verify.mutate();
  vi.spyOn(AuditLog.prototype, 'verify').mockReturnValueOnce(new Promise(() => {}));
  onTestFinished(() => void vi.restoreAllMocks());
  expect((await coverageOf(host))[7]).toMatchObject({
    status: 'Enforced',
    causes: [{ rule: 'chain-verified-earlier' }],
  });
});

test('the command prints what the window gets, with or without a host', async () => {
  vi.stubEnv('GATEHOUSE_KEY_STORE', 'file');
  const host = await startTestHost();
  await host.addAgent('watcher', { flowGuard: 'watch' });
  const run = (...args) => gatehouse(host.home, args, { env: asUserIn(scratchFolder()) });
  const rows = await coverageOf(host);
  expect((await run('coverage', '--json')).json).toEqual(rows);
  await host.control.pause.set.mutate({ paused: true });
  await host.close();

  const { status, stdout, stderr } = await run('coverage');
  expect(status).toBe(0);
  expect(stdout).toMatch(/^MCP06 +Off +Intent flow subversion\n +Cause: .*watcher.*\n +Fix: /m);
  expect(stdout).toContain('8 enforced, 1 partial, 1 off');
  expect(stderr).toContain('paused');
  expect((await run('coverage', 'mcp6')).stdout).toContain(RISKS[5].limits[0]);
  expect((await run('coverage', 'MCP11')).status).toBe(2);
  expect((await run('doctor')).stdout).toMatch(/pause +warn .*gatehouse resume/);

  const project = folderWith({ '.mcp.json': { mcpServers: { notes: { command: 'notes-server' } } } });
  expect((await run('coverage', '--project', project)).stdout).toMatch(/^MCP09 +Off/m);
  expect(await run('coverage', '--project', join(project, 'mistyped'))).toMatchObject({
    status: 1,
    stdout: '',
  });
});

test("the manual's map links every control to a test that exists", () => {
  const page = readFileSync(join(DOCS, 'coverage.md'), 'utf8');
  const sections = page.split(/^### /m).slice(1);
  const mapped = sections.map((section) => ({
    heading: section.split('\n')[0],
    links: Array.from(
      section.matchAll(/^- \[(.+)\]\((\S+) (["'])(.+)\3\)$/gm),
      ([, control, path, , title]) => ({ control, path, title }),
    ),
  }));
  expect(mapped.map(({ heading, links }) => [heading, links.map(({ control }) => control)])).toEqual(
    RISKS.map(({ id, title, controls }) => [`${id} ${title}`, controls]),
  );
  const titlesIn = (path) =>
    Array.from(
      readFileSync(join(DOCS, path), 'utf8').matchAll(/(?:\b(?:test|it)|\))\(\s*(["'])(.+?)\1,/g),
      (found) => found[2],
    );
  expect(
    mapped.flatMap(({ links }) => links).filter(({ path, title }) => !titlesIn(path).includes(title)),
  ).toEqual([]);
});
