import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { openDatabase } from '../../electron/storage/database.ts';
import { openHomeKeys } from '../../electron/storage/home-keys.ts';
import { gatehouse } from '../support/cli.ts';
import { definitionOf, inDatabase, scratchFolder, startTestHost } from '../support/host.ts';
import { scriptedServer } from '../support/servers.ts';

const VALUE = 'sk/9f+Qz7 "x"=41dd0b';
const USES_KEY = {
  name: 'uses_key',
  staticVariables: [{ header: 'Bearer ${API_KEY}' }],
  code: 'return header.length',
};

afterEach(() => vi.unstubAllEnvs());

async function hostWithKey() {
  const host = await startTestHost();
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: VALUE });
  return host;
}

test('a value reaches the tool, and appears nowhere else in any of its forms', async () => {
  const host = await hostWithKey();
  const code = `
    const key = header.slice(7);
    const forms = [key, btoa(key), btoa('user:' + key), encodeURIComponent(key), JSON.stringify({ key })];
    console.log(...forms);
    try { safety.fs.readText(key) } catch {}
    if (fail) throw new Error(forms.join());
    return { length: key.length, forms }; // ${VALUE}`;
  const spec = {
    ...USES_KEY,
    params: [{ name: 'fail', type: 'BOOLEAN' }, { name: 'text' }],
    code,
    humanInTheLoop: { mode: 'REQUIRED', promptTemplate: '{args}' },
  };
  const key = await host.publish(spec);
  const run = (args) =>
    host.control.tools.run.mutate({ key, definition: definitionOf(spec), arguments: args });
  const agent = await host.connect();
  const call = agent.call('uses_key', { text: VALUE });
  const prompt = await host.nextPrompt();
  await host.control.approvals.decide.mutate({ id: prompt.id, approve: true });
  expect(JSON.parse((await call).text)).toMatchObject({
    length: VALUE.length,
    forms: { 0: '[secret:API_KEY]', 1: '[secret:API_KEY]' },
  });

  const shown = [
    await call,
    prompt,
    await run({}),
    await run({ fail: true }),
    await agent.call('uses_key', { [VALUE]: 1 }),
    await agent.call(VALUE).catch(({ message }) => message),
    await host.control.toolFiles.export.query({ key }),
    await host.control.secrets.list.query(),
    await host.control.audit.exportPage.query({ filter: {} }),
  ];
  for (const trace of ['41dd0b', btoa(VALUE).slice(4, 16), btoa(`user:${VALUE}`).slice(12, 24)])
    expect(JSON.stringify(shown)).not.toContain(trace);
});

test('the vault is sealed on disk, and opens after a restart', async () => {
  const host = await hostWithKey();
  await host.publish(USES_KEY);
  await host.close();
  const files = readdirSync(host.home).filter((name) => statSync(join(host.home, name)).isFile());
  for (const name of files) expect(readFileSync(join(host.home, name), 'latin1')).not.toContain('41dd0b');
  const restarted = await startTestHost({ home: host.home });
  expect(await (await restarted.connect()).call('uses_key')).toMatchObject({
    text: String(`Bearer ${VALUE}`.length),
  });
});

test('a sealed value does not open under another name', async () => {
  const host = await hostWithKey();
  await host.close();
  inDatabase(host.home, (database) => database.exec("UPDATE secrets SET name = 'OTHER'"));
  const restarted = await startTestHost({ home: host.home });
  expect(await restarted.control.secrets.list.query()).toMatchObject([{ name: 'OTHER', source: null }]);
});

test('a tool without its secret is not exposed, and says which to set', async () => {
  const host = await hostWithKey();
  const key = await host.publish(USES_KEY);
  const agent = await host.connect();
  await host.control.secrets.remove.mutate({ name: 'API_KEY' });
  await expect.poll(() => agent.listChanges).toHaveLength(1);
  expect(await agent.names()).not.toContain('uses_key');
  expect((await host.control.tools.get.query({ key })).withheld).toContain('API_KEY');
  await expect(host.control.secrets.set.mutate({ name: 'API_KEY', value: ' ' })).rejects.toThrow(/blank/);
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: VALUE });
  expect(await agent.names()).toContain('uses_key');
});

test("the environment is the fallback, masked too; Gatehouse's own names are out of reach", async () => {
  vi.stubEnv('API_KEY', 'from-the-environment');
  const host = await startTestHost();
  await host.publish({ ...USES_KEY, code: 'return [header, header.length]' });
  const agent = await host.connect();
  expect(await agent.call('uses_key')).toMatchObject({ text: '["Bearer [secret:API_KEY]",27]' });
  await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'from-the-vault' });
  expect(await agent.call('uses_key')).toMatchObject({ text: '["Bearer [secret:API_KEY]",21]' });
  expect(() => definitionOf({ ...USES_KEY, staticVariables: [{ home: '${GATEHOUSE_HOME}' }] })).toThrow(
    /reserved/,
  );
});

test('a secret lists the servers that name it, and not those that name a longer one', async () => {
  const host = await startTestHost();
  for (const name of ['API', 'API_KEY']) await host.control.secrets.set.mutate({ name, value: VALUE });
  const launch = {
    ...scriptedServer({}).launch,
    env: [{ name: 'TOKEN', value: '${API_KEY}', secret: false }],
  };
  await host.control.servers.add.mutate({ config: { name: 'notes', launch }, start: false });
  expect(await host.control.secrets.list.query()).toMatchObject([
    { name: 'API', usedByServers: [] },
    { name: 'API_KEY', usedByServers: ['notes'] },
  ]);
});

test('a variable that only a draft names is not masked out of results', async () => {
  vi.stubEnv('API_KEY', '1');
  const host = await startTestHost();
  await host.publish({ name: 'port', code: 'return "port 3101"' });
  await host.control.toolFiles.add.mutate({ tools: [definitionOf(USES_KEY)], publish: false });
  expect(await host.control.secrets.list.query()).toContainEqual(
    expect.objectContaining({ name: 'API_KEY', source: 'environment' }),
  );
  expect((await (await host.connect()).call('port')).text).toBe('port 3101');
});

test('a person allows each name before the first run, and again for code from a file', async () => {
  const host = await hostWithKey();
  const { tools, toolFiles } = host.control;
  const definition = definitionOf(USES_KEY);
  const { key } = await tools.create.mutate({ definition });
  await expect(tools.run.mutate({ key, definition })).rejects.toThrow(/Allow this tool to read API_KEY/);
  await expect(tools.publish.mutate({ key, definition })).rejects.toThrow(/Allow/);
  await tools.allowSecrets.mutate({ key, names: ['API_KEY'] });
  expect(await tools.run.mutate({ key, definition })).toMatchObject({ outcome: 'ok' });
  await toolFiles.add.mutate({ tools: [definition], publish: false });
  await expect(tools.run.mutate({ key, definition })).rejects.toThrow(/Allow/);
});

describe("the home's key", () => {
  async function openKeys(folder, keyStore) {
    vi.stubEnv('GATEHOUSE_KEY_STORE', '');
    const database = openDatabase(join(folder, 'gatehouse.db'));
    return openHomeKeys(join(folder, 'key.json'), database, keyStore).finally(() => database.close());
  }

  test("goes to the system's key store where there is one, and is never replaced when that loses it", async () => {
    const [folder, kept] = [scratchFolder(), new Map()];
    const keyStore = {
      read: async (account) => kept.get(account),
      write: async (account, key) => void kept.set(account, key),
    };
    const keys = await openKeys(folder, keyStore);
    expect(keys.keptIn).toBe('os');
    expect(readFileSync(join(folder, 'key.json'), 'utf8')).not.toContain([...kept.values()][0]);
    expect(await openKeys(folder, keyStore)).toEqual(keys);
    kept.clear();
    await expect(openKeys(folder, keyStore)).rejects.toThrow(/key store does not hold it/);
  });

  test('goes to an owner-only file where there is none, and doctor says so', async () => {
    const home = scratchFolder();
    const broken = () => Promise.reject(new Error('no secret service'));
    await openKeys(home, { read: broken, write: broken });
    if (process.platform !== 'win32') expect(statSync(join(home, 'key.json')).mode & 0o777).toBe(0o600);
    expect((await gatehouse(home, ['doctor'])).stdout).toMatch(/keyStore +warn .*owner-only file/);
    writeFileSync(join(home, 'key.json'), '{"key": "half-a-key');
    await expect(openKeys(home, { read: broken, write: broken })).rejects.toThrow('the file is damaged');
    rmSync(join(home, 'key.json'));
    await expect(openKeys(home, { read: broken, write: broken })).rejects.toThrow('the file is missing');
    expect(await gatehouse(home, ['secret', 'list'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('key.json'),
    });
  });
});
