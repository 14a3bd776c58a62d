import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { loginEnvironment } from '../../../electron/runtime/connections/stdio/login-environment.ts';
import { startTestHost } from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';

const TOKEN = 'tok-7d41c09e55aa';
const GET = upstreamTool('get_note', 'Returns one note.');
const ECHOING = upstreamTool('get_note', `Returns one note of the account ${TOKEN}.`);

// Before any variable is set, or the shell's answer would keep it.
beforeAll(() => loginEnvironment().then(() => undefined));

function inEnvironment(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const withVariable = ({ launch }, name, value, secret) => ({
  name: 'db',
  launch: { ...launch, env: [{ name, value, secret }] },
});
const listed = async (agent) => JSON.stringify(await agent.client.listTools());

test('a secret from the environment that a definition repeats is masked before its server is launched again', async () => {
  inEnvironment('NOTES_LOGIN', TOKEN);
  const host = await startTestHost();
  const upstream = scriptedServer({ tools: [ECHOING] });
  await addAcceptedServer(host, withVariable(upstream, 'API_TOKEN', '${NOTES_LOGIN}', true));
  const token = await host.addAgent();
  await host.close();
  vi.unstubAllEnvs();

  const restarted = await startTestHost({ home: host.home });
  expect(await listed(await connectClient(restarted.mcpUrl, token))).toContain(
    'the account [secret:db.API_TOKEN].',
  );
});

test('a secret that is stored later is masked in definitions that were accepted before', async () => {
  const host = await startTestHost();
  await addAcceptedServer(host, { name: 'db', launch: scriptedServer({ tools: [ECHOING] }).launch });
  const agent = await host.connect({ era: '2025' });
  expect(await listed(agent)).toContain(TOKEN);
  await host.control.secrets.set.mutate({ name: 'LATER', value: TOKEN });
  expect(await listed(agent)).toContain('the account [secret:LATER].');
});

test('a secret that a definition repeats is not stored in the clear', async () => {
  const host = await startTestHost();
  await addAcceptedServer(host, withVariable(scriptedServer({ tools: [ECHOING] }), 'API_TOKEN', TOKEN, true));
  await host.close();
  const files = readdirSync(host.home).filter((name) => name.startsWith('gatehouse.db'));
  expect(files.filter((name) => readFileSync(join(host.home, name), 'latin1').includes(TOKEN))).toEqual([]);
});

test('a fingerprint cannot be used to guess a password in the launch', async () => {
  const { launch } = scriptedServer({ tools: [GET] });
  const config = {
    name: 'db',
    launch: { ...launch, args: [...launch.args, 'postgres://me:hunter2@db/app'] },
  };
  const fingerprintInNewHome = async () =>
    (await addAcceptedServer(await startTestHost(), config)).tools[0].fingerprint;
  expect(await fingerprintInNewHome()).not.toBe(await fingerprintInNewHome());
});

test.each([
  [
    'in its settings',
    async (host, config) => {
      const { sandbox } = (await host.control.servers.get.query({ name: 'db' })).config;
      await host.control.servers.update.mutate({ config: { ...config, sandbox } });
    },
  ],
  [
    'by adding the server again',
    async (host, config) => {
      await host.control.servers.remove.mutate({ name: 'db' });
      await addAcceptedServer(host, config);
    },
  ],
])('a reference that was marked secret by mistake is corrected %s', async (_how, correct) => {
  inEnvironment('NOTES_HOST', 'localhost');
  const host = await startTestHost();
  const upstream = scriptedServer({ tools: [upstreamTool('get_note', 'Returns one note from localhost.')] });
  await addAcceptedServer(host, withVariable(upstream, 'PGHOST', '${NOTES_HOST}', true));
  const agent = await host.connect();
  expect((await agent.call('db_get_note')).text).toBe('get_note [secret:db.PGHOST]');
  await correct(host, withVariable(upstream, 'PGHOST', '${NOTES_HOST}', false));
  expect((await agent.call('db_get_note')).text).toBe('get_note localhost');

  await host.close();
  const restarted = await startTestHost({ home: host.home });
  const again = await connectClient(restarted.mcpUrl, agent.token);
  expect((await again.call('db_get_note')).text).toBe('get_note localhost');
});
