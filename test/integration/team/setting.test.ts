import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { gatehouse } from '../../support/cli.ts';
import { answerConsent, scratchFolder, startTestHost } from '../../support/host.ts';
import { setStore, startStore, untilTeam } from '../../support/team.ts';

const PASSWORD = 'p@ss/word:of#the-store';

function filesHolding(home, text) {
  return readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);
}

test('TLS with a private CA and a password from the vault work, and each mistake is named', async () => {
  const rights = '~gatehouse:* +eval +time +hmget +hset +pexpire +zadd +zcard +zremrangebyscore +select';
  const flags = [
    '--requirepass',
    'unused',
    '--user',
    'gatehouse',
    'on',
    `>${PASSWORD}`,
    ...rights.split(' '),
  ];
  const store = await startStore({ tls: true, flags });
  const host = await startTestHost();
  const url = `rediss://gatehouse:\${STORE_PASSWORD}@127.0.0.1:${store.port}/2`;
  const trusting = { sharedStoreCa: store.caFile };
  const says = (text) => untilTeam([host], { problem: expect.stringContaining(text), shares: 10 });
  const setPassword = (value) => host.control.secrets.set.mutate({ name: 'STORE_PASSWORD', value });

  await setStore(host, `rediss://127.0.0.1:${store.port}`, trusting);
  await says('needs a password');
  await setStore(host, url);
  await says('STORE_PASSWORD is not set');
  await setPassword('not-the-password');
  await says('certificate is not trusted');
  await setStore(host, url, { sharedStoreCa: join(host.home, 'none.pem') });
  await says('limits.sharedStoreCa cannot be read');
  await setStore(host, url.replace('127.0.0.1', 'localhost'), trusting);
  await says('does not match');
  await setStore(host, url, trusting);
  await says('refused the user name or the password');
  await setPassword(PASSWORD);
  await untilTeam([host], { problem: null, hosts: 1 });
  const agent = await host.connect({ ratePerMinute: 1 });
  const outcome = async () => (await agent.call('time_now', {})).outcome;
  expect([await outcome(), await outcome()], 'a new store starts full').toEqual(['ok', 'rate-limited']);
  await untilTeam([host], { problem: null });

  expect(filesHolding(host.home, PASSWORD)).toEqual([]);
  const removal = (await connectToHost(host.home)).secrets.remove.mutate({ name: 'STORE_PASSWORD' });
  await expect(answerConsent(host, removal, false)).rejects.toThrow(/./);
  expect(await host.control.secrets.list.query()).toContainEqual(
    expect.objectContaining({ name: 'STORE_PASSWORD', source: 'vault', usedBySharedStore: true }),
  );
});

test('the commands set, check and clear the store, and refuse a typed password without repeating it', async () => {
  const store = await startStore();
  const home = scratchFolder();
  const run = (...args) => gatehouse(home, args);
  const typed = await run(
    'settings',
    'set',
    'limits.sharedStore',
    `redis://:hunter2@127.0.0.1:${store.port}`,
  );
  expect(typed).toMatchObject({ status: 1, stderr: expect.stringContaining('gatehouse secret set') });
  expect(typed.stdout + typed.stderr).not.toContain('hunter2');
  expect(filesHolding(home, 'hunter2')).toEqual([]);

  expect((await run('settings', 'set', 'limits.sharedStore', store.url)).stdout).toContain(store.url);
  expect((await run('doctor')).stdout).toMatch(/sharedStore +ok .*1 host/);
  await store.kill();
  expect((await run('doctor')).stdout).toMatch(/sharedStore +warn .*1\/2 of each rate limit.*ECONNREFUSED/);
  expect((await run('settings', 'set', 'limits.sharedStore', 'none', '--json')).json).toBeNull();
});
