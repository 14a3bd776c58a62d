import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AppLog } from '../../../electron/api/telemetry/app-log.ts';
import { logFailure } from '../../../electron/base/user-error.ts';
import { Mask } from '../../../electron/scanning/masking/mask.ts';
import { addPlayServer, MASK, SECRET, storeSecret } from '../../fixtures/proxy/play.ts';
import { ECHO, scratchFolder, startTestHost } from '../../support/host.ts';

function linesOf(home, name = 'gatehouse.jsonl') {
  const lines = readFileSync(join(home, 'logs', name), 'utf8').split('\n');
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

test("the log holds the start, a server's states, a masked failure and the stop", async () => {
  const host = await startTestHost();
  await storeSecret(host);
  const token = await host.addAgent();
  await addPlayServer(host, { tools: {} });
  logFailure('do a thing', new Error(`It said ${SECRET}\nand ${token}`));
  await host.close();

  const lines = linesOf(host.home);
  expect(lines[0]).toMatchObject({ event: 'host.start', port: Number(new URL(host.origin).port) });
  expect(lines).toContainEqual(
    expect.objectContaining({ event: 'server.state', server: 'up', state: 'connected' }),
  );
  expect(lines.find(({ event }) => event === 'failure')).toMatchObject({
    level: 'error',
    message: 'Could not do a thing.',
    detail: expect.stringContaining(`It said ${MASK}\nand `),
  });
  expect(JSON.stringify(lines)).not.toContain(token);
  expect(lines.at(-1).event).toBe('host.stop');
});

test('it rotates through five files that only their owner can read', async () => {
  const home = scratchFolder();
  for (let run = 0; run < 32; run++) {
    const log = new AppLog(home, new Mask());
    for (let line = 0; line < 220; line++)
      log.write({ level: 'info', event: 'filler', message: '. '.repeat(1000), fields: { run } });
    await log.close();
  }
  const names = readdirSync(join(home, 'logs'));
  expect(names).toHaveLength(5);
  const runs = names.flatMap((name) => linesOf(home, name).map(({ run }) => run));
  expect([runs.includes(0), runs.filter((run) => run === 31).length]).toEqual([false, 220]);
  if (process.platform !== 'win32')
    expect(names.map((name) => statSync(join(home, 'logs', name)).mode & 0o077)).toEqual([0, 0, 0, 0, 0]);
});

test('a log that cannot be written stops neither a call nor the shutdown', async () => {
  const home = scratchFolder();
  writeFileSync(join(home, 'logs'), 'in the way');
  const host = await startTestHost({ home });
  await host.publish(ECHO);
  expect((await (await host.connect()).call('echo', { text: 'hello' })).text).toBe('hello');
  await host.close();
  expect(readFileSync(join(home, 'logs'), 'utf8')).toBe('in the way');
});
