import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { answerConsent, startTestHost } from '../../support/host.ts';
import { scriptedServer } from '../../support/servers.ts';

test('marking a variable secret hides neither that it loads code nor which secrets it names', async () => {
  const host = await startTestHost();
  const server = scriptedServer({ tools: [] });
  const env = [
    { name: 'NODE_OPTIONS', value: '--require ./planted.js', secret: true },
    { name: 'NOTE', value: 'x${VAULT_KEY}', secret: true },
  ];
  const terminal = await connectToHost(host.home);
  const adding = terminal.servers.add.mutate({
    config: { name: 'up', launch: { ...server.launch, env } },
    start: true,
  });
  const inspect = async ({ details }) =>
    expect(details.join('\n')).toMatch(
      /NODE_OPTIONS can choose which code runs[^]*given the value of VAULT_KEY/,
    );
  await expect(answerConsent(host, adding, false, inspect)).rejects.toThrow(/denied/i);
  expect(server.launches()).toEqual([]);
});
