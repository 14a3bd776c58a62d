import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { connectToHost } from '../../electron/api/control/terminal-client.ts';
import { findHost } from '../../electron/cli/common/background-host.ts';
import { hookTokenOf, stdioCredentialPath } from '../../electron/state/agents/stdio-credentials.ts';
import { bareCall } from '../support/agents.ts';
import { gatehouse } from '../support/cli.ts';
import { asUserIn, folderWith } from '../support/client-configs.ts';
import { startTestHost } from '../support/host.ts';
import { takeAddress } from '../support/stranger.ts';

test("commands and the bridge trust no program that has taken a crashed host's socket", async () => {
  const host = await startTestHost();
  const file = join(host.home, 'host.json');
  const [address, client] = [readFileSync(file, 'utf8'), await connectToHost(host.home)];
  const status = await client.host.status.query();
  await host.close();
  writeFileSync(file, address);
  const { heard } = await takeAddress({ path: JSON.parse(address).socketPath }, { result: { data: status } });

  expect(await findHost(host.home)).toBeUndefined();
  await expect(client.secrets.set.mutate({ name: 'KEY', value: 'a-long-value' })).rejects.toThrow('stopped');
  expect(heard).toEqual(Array(2).fill(expect.stringMatching(/^\/api\/proof\?[\w-]+ $/)));
});

async function startOnTakenPort() {
  const first = await startTestHost();
  const token = await first.addAgent('over-http');
  await first.close();
  const { home } = first;
  const port = Number(new URL(first.origin).port);
  const stranger = await takeAddress({ host: '127.0.0.1', port });
  const { message } = await startTestHost({ home, port }).catch((error) => error);
  stranger.close();
  const host = await startTestHost({ home });
  const statusWith = async (credential) => (await bareCall(host.mcpUrl, credential, 'none', {})).status;
  const bridged = readFileSync(stdioCredentialPath(home, 'default'), 'utf8');
  return { host, message, statuses: [await statusWith(token), await statusWith(bridged)] };
}

test('a host that finds its port taken names and logs the tokens that may have been collected', async () => {
  const { host, message, statuses } = await startOnTakenPort();
  expect(message).toContain('may have collected the HTTP tokens of over-http.');
  expect(await host.rows({ signal: 'credential' })).toHaveLength(1);
  expect(statuses).toEqual([200, 200]);
});

test.runIf(process.platform === 'linux')('it revokes them if another user has the port', async () => {
  vi.spyOn(process, 'getuid').mockReturnValue(process.getuid() + 1);
  const { message, statuses } = await startOnTakenPort().finally(() => vi.restoreAllMocks());
  expect(message).toContain('so they were revoked');
  expect(statuses).toEqual([401, 200]);
});

test.runIf(process.platform === 'linux')("it also replaces the token of a client's HTTP hooks", async () => {
  const first = await startTestHost({ trustTerminal: true });
  const [{ home }, port] = [first, Number(new URL(first.origin).port)];
  await gatehouse(home, ['agent', 'connect', 'claude-code', '--http-hooks'], {
    env: asUserIn(folderWith({})),
  });
  const token = hookTokenOf(home, 'claude-code');
  await first.close();
  await takeAddress({ host: '127.0.0.1', port });
  vi.spyOn(process, 'getuid').mockReturnValue(process.getuid() + 1);
  const { message } = await startTestHost({ home, port })
    .catch((error) => error)
    .finally(() => vi.restoreAllMocks());
  expect(message).toMatch(/tokens of claude-code.*answer Claude Code's hooks/);
  expect(hookTokenOf(home, 'claude-code')).not.toBe(token);
});
