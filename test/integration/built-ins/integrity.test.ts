import { spawnSync } from 'node:child_process';
import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { INSTALLATION } from '../../../electron/base/installation.ts';
import { loadBuiltIns } from '../../../electron/tools/local/built-ins.ts';
import { contractDifferences } from '../../../electron/tools/local/contract.ts';
import { gatehouse } from '../../support/cli.ts';
import { startTestHost } from '../../support/host.ts';
import { BUILT_INS, copyInstallation, enableAll, NAMES } from './harness.ts';

const REPIN = 'If this change is intended, run "npm run pin" and commit integrity/';
const pinned = (file, { integrityDir } = INSTALLATION) => readFileSync(join(integrityDir, file), 'utf8');
const edit = (path, change) => writeFileSync(path, change(readFileSync(path, 'utf8')));
const addWriteGrant = (text) =>
  JSON.stringify({ ...JSON.parse(text), sandboxOverrides: { fileRead: true, fileWrite: true } });

async function tamperedIn({ control }) {
  return (await control.tools.list.query())
    .filter(({ state }) => state === 'REVOKED_TAMPERED')
    .map(({ name }) => name);
}

test('every built-in matches its pinned fingerprint', () => {
  const found = Object.fromEntries(
    BUILT_INS.map(({ definition, fingerprint, tampering }) => [definition.name, fingerprint || tampering]),
  );
  expect(found, REPIN).toEqual(JSON.parse(pinned('built-in-tools.json')).fingerprints);
});

test('tools/list matches the pinned contract, for a client and for gatehouse contract', async () => {
  const host = await startTestHost();
  await enableAll(host);
  const { client } = await host.connect({ name: 'all', maxRisk: 'L5' });
  const { tools } = await client.listTools();
  expect(contractDifferences(JSON.parse(pinned('tools-list.json')).tools, tools), REPIN).toEqual([]);
  expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(NAMES));
  expect((await gatehouse(host.home, ['contract', '--agent', 'all'])).stdout, REPIN).toBe(
    pinned('tools-list.json').replaceAll('\r\n', '\n'),
  );
});

test.for([
  [
    'edited code',
    'text_hash',
    (folder) => edit(join(folder, 'code.ts'), (code) => code.replace("'SHA-256'", "'SHA-1'")),
  ],
  [
    'code outside the function',
    'text_hash',
    (folder) => edit(join(folder, 'code.ts'), (code) => `${code}console.log(1);\n`),
  ],
  [
    'an edited description',
    'text_hash',
    (folder) => edit(join(folder, 'tool.json'), (spec) => spec.replace('The SHA', 'A SHA')),
  ],
  ['edited grants', 'workspace_list', (folder) => edit(join(folder, 'tool.json'), addWriteGrant)],
  ['a removed file', 'text_hash', (folder) => rmSync(join(folder, 'code.ts'))],
  ['a removed folder', 'text_hash', (folder) => rmSync(folder, { recursive: true })],
  ['no pin', 'extra_tool', (folder) => cpSync(join(folder, '..', 'time_now'), folder, { recursive: true })],
])('a built-in with %s is withheld and reported once, while the others serve', async ([, name, tamper]) => {
  const installation = copyInstallation();
  const before = await startTestHost({ installation });
  await enableAll(before);
  await before.close();
  tamper(join(installation.toolsDir, name));
  await (await startTestHost({ installation, home: before.home })).close();

  const host = await startTestHost({ installation, home: before.home });
  const agent = await host.connect();
  expect(await tamperedIn(host)).toEqual([name]);
  expect(await agent.names()).not.toContain(name);
  expect((await agent.call(name)).outcome).toBe('withheld');
  expect((await agent.call('math_evaluate', { expression: '6 * 7' })).text).toContain('42');
  expect((await host.rows()).filter(({ signal }) => signal === 'ledger-mismatch')).toMatchObject([
    { tool: name },
  ]);
  expect(await gatehouse(host.home, ['doctor'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`${name as string} is REVOKED_TAMPERED`),
  });
});

test('a built-in that is on by default cannot be called once its grants are widened', async () => {
  const installation = copyInstallation();
  edit(join(installation.toolsDir, 'time_now', 'tool.json'), addWriteGrant);
  const host = await startTestHost({ installation });
  const agent = await host.connect();
  expect(await tamperedIn(host)).toEqual(['time_now']);
  expect(await agent.names()).not.toContain('time_now');
  expect((await agent.call('time_now')).outcome).toBe('withheld');
});

test('with no pins every built-in is withheld, and written tools still serve', async () => {
  const installation = copyInstallation();
  rmSync(installation.integrityDir, { recursive: true });
  const host = await startTestHost({ installation });
  await host.publish({ name: 'mine', code: 'return 1;' });
  const agent = await host.connect();
  expect((await tamperedIn(host)).toSorted()).toEqual(NAMES);
  expect((await agent.names()).filter((name) => name !== 'confirm_action')).toEqual(['mine']);
  expect((await agent.call('time_now')).outcome).toBe('withheld');
  expect((await host.rows()).filter(({ signal }) => signal === 'ledger-mismatch')).toHaveLength(NAMES.length);
  expect((await gatehouse(host.home, ['doctor'])).stdout).toContain('time_now is REVOKED_TAMPERED');
});

test('a checkout with CRLF line ends is no tampering', async () => {
  const installation = copyInstallation();
  const root = dirname(installation.toolsDir);
  for (const file of globSync('**/*.{ts,json}', { cwd: root }))
    edit(join(root, file), (text) => text.replaceAll(/\r?\n/g, '\r\n'));
  const host = await startTestHost({ installation });
  expect(await tamperedIn(host)).toEqual([]);
  expect((await (await host.connect()).call('time_now')).outcome).toBe('ok');
});

test('npm run pin takes in changed and removed tools, and pins nothing if one is unreadable', () => {
  const installation = copyInstallation();
  const { toolsDir } = installation;
  const pin = () =>
    spawnSync(process.execPath, [join(INSTALLATION.root, 'scripts', 'pin.ts'), dirname(toolsDir)], {
      encoding: 'utf8',
    });
  edit(join(toolsDir, 'text_hash', 'tool.json'), (spec) => spec.replace('The SHA', 'A SHA'));
  rmSync(join(toolsDir, 'time_now', 'code.ts'));
  expect(pin()).toMatchObject({ status: 1, stderr: expect.stringContaining('tools/time_now') });
  expect(pinned('built-in-tools.json', installation)).toBe(pinned('built-in-tools.json'));

  rmSync(join(toolsDir, 'time_now'), { recursive: true });
  expect(pin()).toMatchObject({ status: 0, stdout: expect.stringContaining('changed: text_hash.') });
  expect(loadBuiltIns(installation).filter(({ tampering }) => tampering !== null)).toEqual([]);
  const [was, now] = [INSTALLATION, installation].map(
    (from) => JSON.parse(pinned('tools-list.json', from)).tools,
  );
  expect(contractDifferences(was, now)).toEqual([
    expect.stringContaining('~ text_hash description'),
    '- time_now is gone',
  ]);
});

test.for(['time_now', 'Time_Now'])(
  'a tool published as %s gives way to a later built-in, and says so',
  async (name) => {
    const older = copyInstallation();
    rmSync(join(older.toolsDir, 'time_now'), { recursive: true });
    edit(join(older.integrityDir, 'built-in-tools.json'), (pins) => pins.replace(/"time_now": .*/, ''));
    const before = await startTestHost({ installation: older });
    const key = await before.publish({ name, code: 'return "mine";' });
    await before.close();

    const host = await startTestHost({ home: before.home });
    const agent = await host.connect();
    expect((await agent.names()).filter((listed) => /^time_now$/i.test(listed))).toEqual(['time_now']);
    expect((await agent.call('time_now')).text).toContain('weekday');
    const { withheld, draft } = await host.control.tools.get.query({ key });
    expect(withheld).toContain('A built-in tool has its name');
    await host.control.tools.publish.mutate({ key, definition: { ...draft, name: 'my_time' } });
    expect((await agent.call('my_time')).text).toBe('mine');
  },
);
