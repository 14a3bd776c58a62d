import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { SCENES } from '../../electron/app/demo/scenes.ts';
import { setStage } from '../../electron/app/demo/stage.ts';
import { startCommand } from '../support/cli.ts';
import { asUserIn } from '../support/client-configs.ts';
import { changeAgent } from '../support/coverage.ts';
import { scratchFolder, startTestHost } from '../support/host.ts';

function startDemo(flags, more = {}) {
  const [user, temporary] = [scratchFolder(), scratchFolder()];
  const env = {
    ...asUserIn(user),
    TMPDIR: temporary,
    TEMP: temporary,
    GATEHOUSE_PORT: 'not to be read',
    ...more,
  };
  const command = startCommand(join(user, 'gatehouse'), ['demo', ...flags], { env });
  return { ...command, temporary, leftBehind: () => [...readdirSync(user), ...readdirSync(temporary)] };
}

test('unattended, it plays every scene, says what happened and leaves nothing behind', async () => {
  const demo = startDemo(['--unattended', '--json']);
  const { status, stdout, stderr } = await demo.done;
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.map(({ id, event }) => id ?? event)).toEqual([...SCENES.map(({ id }) => id), 'finished']);
  expect(events.at(-2).happened[0]).toMatch(/holds 77 calls, \d+ of them stopped/);
  expect(demo.leftBehind()).toEqual([]);
});

test.runIf(process.platform === 'linux')('with no OS sandbox, it says so and claims nothing', async () => {
  const { status, stdout } = await startDemo(['--unattended'], { GATEHOUSE_BWRAP: '/bin/false' }).done;
  expect(status).toBe(0);
  expect(stdout).toMatch(/Skipped: nothing here would stop[^]*Not sandboxed/);
  expect(stdout).not.toContain('keeps it unreadable');
});

test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGKILL'])(
  'it cleans up after %s, which is no success',
  async (signal) => {
    const demo = startDemo(['--unattended']);
    await expect.poll(() => demo.printed.stdout).toContain('1. Ordinary calls');
    const [folder] = readdirSync(demo.temporary).filter((name) => name.startsWith('gatehouse-demo-'));
    expect(existsSync(join(demo.temporary, folder, 'gatehouse/key.json'))).toBe(true);
    demo.child.kill(signal);
    expect((await demo.done).status).not.toBe(0);
    await expect.poll(demo.leftBehind).toEqual([]);
    expect(spawnSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' }).stdout).not.toContain(folder);
  },
);

async function republish(host, name, change) {
  const { key } = await host.control.tools.named.query({ name });
  const { draft } = await host.control.tools.get.query({ key });
  await host.control.tools.publish.mutate({ key, definition: { ...draft, ...change(draft) } });
}

test.each([
  [
    'approval',
    'nobody was asked about save_note',
    (host) => republish(host, 'save_note', () => ({ approvalWaivedAt: 'L4' })),
  ],
  [
    'poisoned-description',
    'the scanner did not flag',
    (host) =>
      host.control.servers.choose.mutate({
        name: 'travel',
        tool: 'get_exchange_rate',
        choices: { description: 'A rate.' },
      }),
  ],
  [
    'sandboxed-server',
    'nobody was asked about travel_get_tips',
    async (host) => {
      const { config } = await host.control.servers.get.query({ name: 'travel' });
      const sandbox = { ...config.sandbox, hosts: [config.launch.args.at(-1)] };
      await host.control.servers.update.mutate({ config: { ...config, sandbox } });
    },
  ],
  [
    'injected-page',
    'nobody was asked about send_email',
    (host) => changeAgent(host, 'researcher', { flowGuard: 'watch' }),
  ],
  [
    'blocked-fetch',
    'the request left the sandbox',
    (host, { collector }) =>
      republish(host, 'read_page', ({ grants }) => ({
        grants: { ...grants, hostsAllow: [...grants.hostsAllow, collector.host] },
      })),
  ],
  ['runaway-loop', 'all 60 calls ran', (host) => changeAgent(host, 'nightly-job', { ratePerMinute: 6000 })],
])('the scene %s fails with its guard switched off', async (id, failure, weaken) => {
  const host = await startTestHost();
  const stage = await setStage(host, host.home);
  onTestFinished(() => stage[Symbol.asyncDispose]());
  await weaken(host, stage);
  await expect(SCENES.find((scene) => scene.id === id).play(stage)).rejects.toThrow(
    `A guard did not hold: ${failure}`,
  );
});
