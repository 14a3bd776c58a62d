import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeFor } from '../../../electron/clients/connect/client-places.ts';
import { discoverConfigs } from '../../../electron/clients/import/discover.ts';
import { folderWith } from '../../support/client-configs.ts';
import { startTestHost } from '../../support/host.ts';

const SETTINGS = '.gemini/settings.json';
const ENABLEMENT = '.gemini/mcp-server-enablement.json';
const mcpServers = { Docs: { command: 'docs' }, notes: { command: 'notes' } };

const userIn = (home, variables = {}) => ({
  home,
  environment: { GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, 'system.json'), ...variables },
});

test.each([
  ['nothing', {}, []],
  ['an empty mcp.allowed', { [SETTINGS]: { mcp: { allowed: [] } } }, []],
  [
    'the project’s mcp.allowed',
    { [`project/${SETTINGS}`]: { mcpServers, mcp: { allowed: ['Docs'] } } },
    ['notes'],
  ],
  [
    'the user’s mcp.allowed',
    { [SETTINGS]: '\uFEFF// Mine\r\n{ "mcp": { "allowed": ["Docs"] } }' },
    ['notes'],
  ],
  ['the system’s mcp.excluded', { 'system.json': { mcp: { excluded: ['notes'] } } }, ['notes']],
  ['gemini mcp disable', { [ENABLEMENT]: { docs: { enabled: false }, notes: { enabled: true } } }, ['Docs']],
  ['a damaged list of disabled servers', { [ENABLEMENT]: '{ "docs' }, ['Docs', 'notes']],
])('the servers that Gemini CLI does not load, given %s', async (_name, files, disabled) => {
  const home = folderWith({ [`project/${SETTINGS}`]: { mcpServers }, ...files });
  const configs = await discoverConfigs({ platform: 'linux', ...userIn(home) }, join(home, 'project'));
  const { servers } = configs.find(({ path }) => path === join(home, 'project', SETTINGS));
  expect(servers.filter((server) => server.disabled).map(({ entry }) => entry)).toEqual(disabled);
});

test('Gemini CLI is connected in GEMINI_CLI_HOME, and only if it would load the entry', async () => {
  const { connect } = (await startTestHost()).control;
  const moved = folderWith({ [SETTINGS]: { mcpServers, mcp: { allowed: ['Docs'] } } });
  const user = userIn(folderWith({}), { GEMINI_CLI_HOME: moved });
  const request = { client: 'gemini-cli', hooks: 'command', user };
  const write = (name, data) => writeFileSync(join(moved, name), JSON.stringify(data));
  await expect(connect.plan.query(request)).rejects.toThrow(
    `mcp.allowed in ${join(moved, SETTINGS)} leaves out "gatehouse". Add it`,
  );

  write(SETTINGS, { mcpServers, mcp: { allowed: ['Docs', 'gatehouse'] } });
  const { basis, servers } = await connect.plan.query(request);
  expect(servers.map(({ stays }) => stays)).toEqual([null, 'It is disabled in the client.']);
  await connect.write.mutate({ ...request, basis });
  expect(JSON.parse(readFileSync(join(moved, SETTINGS), 'utf8')).mcpServers).toHaveProperty('gatehouse');
  expect(existsSync(join(moved, '.gemini/policies/gatehouse.toml'))).toBe(true);
  expect(existsSync(join(user.home, '.gemini'))).toBe(false);

  write(ENABLEMENT, { gatehouse: { enabled: false } });
  expect((await connect.clients.query({ user })).find(({ client }) => client === 'gemini-cli')).toMatchObject(
    {
      state: 'broken',
      problem: expect.stringContaining('Run "gemini mcp enable gatehouse"'),
    },
  );
});

const DEVIN = '.config/devin/mcp_config.json';
const WINDSURF = '.codeium/windsurf/mcp_config.json';

test.each([
  [[], DEVIN],
  [['.codeium/windsurf/other'], WINDSURF],
  [['.config/devin/config.json'], DEVIN],
  [['.config/devin/config.json', WINDSURF], WINDSURF],
  [[DEVIN, WINDSURF], DEVIN],
])('with %j, connecting windsurf edits %s', async (files, edited) => {
  const home = folderWith(Object.fromEntries(files.map((file) => [file, {}])));
  expect(await placeFor('windsurf', { platform: 'linux', home, environment: {} })).toMatchObject({
    path: join(home, edited),
    installed: files.length > 0,
  });
});
