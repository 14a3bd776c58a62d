import { expect, it } from 'vitest';
import { readClientConfig } from '../../../electron/clients/config/read.ts';

const read = (config) => readClientConfig(JSON.stringify(config), { home: '/home/me', projectDir: null });
const [args, env] = [['-y', 'docs'], { MODE: 'fast' }];
const LOCAL = { type: 'local', command: ['npx', ...args], environment: env };

it.each([
  ['Zed', { theme: 'One Dark', context_servers: { docs: { source: 'custom', command: 'npx', args, env } } }],
  ['an older Zed', { context_servers: { docs: { command: { path: 'npx', args, env }, settings: {} } } }],
  ['the first Zed', { experimental: { context_servers: [{ id: 'docs', executable: 'npx', args, env }] } }],
  ['opencode 1', { command: { test: { template: 'Run the tests' } }, mcp: { docs: LOCAL } }],
  ['opencode 2', { mcp: { timeout: { startup: 1000 }, servers: { docs: LOCAL } } }],
])('reads a program in the config of %s', (_, config) => {
  expect(read(config)).toMatchObject({
    problems: [],
    servers: [{ name: 'docs', launch: { command: 'npx', args, env: [{ name: 'MODE', value: 'fast' }] } }],
  });
});

it('converts opencode’s variables, and reads no file that one names', () => {
  const headers = { Authorization: 'Bearer {env:DOCS_KEY}', 'X-Team': '{file:~/.secrets/team}' };
  const docs = { type: 'remote', url: 'https://{env:HOST}/mcp', headers, oauth: false, enabled: false };
  const [server] = read({ mcp: { docs } }).servers;
  expect(server).toMatchObject({ disabled: true, launch: { url: 'https://${HOST}/mcp' } });
  expect(server.launch.headers).toEqual([
    { name: 'Authorization', value: 'Bearer ${DOCS_KEY}', secret: true },
    { name: 'X-Team', value: '${DOCS_SECRETS_TEAM}', secret: true },
  ]);
  expect(server.notes[0].text).toContain('gatehouse secret set DOCS_SECRETS_TEAM');
});

it('names a server that a Zed extension launches', () => {
  const { servers, problems } = read({
    context_servers: { pg: { settings: {} }, web: { url: 'https://example.com' } },
  });
  expect(servers).toMatchObject([{ name: 'web' }]);
  expect(problems).toEqual([expect.stringMatching(/^pg: a Zed extension launches it/)]);
});

it('tells settings from servers', () => {
  expect(read({ mcp: { servers: LOCAL } }).servers).toMatchObject([{ name: 'servers' }]);
  expect(read({ command: { test: { template: 'x' } }, mcp: { allowed: ['a'] } })).toEqual({
    servers: [],
    problems: [],
  });
});
