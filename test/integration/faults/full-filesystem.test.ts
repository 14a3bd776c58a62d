import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bareCall } from '../../support/agents.ts';
import { gatehouse, serve } from '../../support/cli.ts';
import { ECHO, inDatabase, SAVE_NOTE, scratchFolder, startTestHost } from '../../support/host.ts';

const REFUSE_ROWS = "CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'no room'); END";
const PRIVATE_MOUNTS = ['--user', '--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...PRIVATE_MOUNTS, 'true']).status === 0;

/** A used home on a filesystem of 8 MB, which only the commands started through `via` can see. */
async function smallHome() {
  const setUp = await startTestHost();
  await setUp.publish(ECHO);
  const token = await setUp.addAgent();
  await setUp.close();
  const home = scratchFolder();
  const mount = 'mount -t tmpfs -o size=8m,nr_inodes=100 tmpfs "$0" && cp -a "$1/." "$0" && echo && exec cat';
  const holder = spawn('unshare', [...PRIVATE_MOUNTS, 'sh', '-c', mount, home, setUp.home]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const via = ['nsenter', '--target', String(holder.pid), '--user', '--mount', '--preserve-credentials'];
  const shell = (script) =>
    execFileSync(via[0], [...via.slice(1), 'sh', '-c', script, home], { stdio: 'pipe' });
  return {
    run: (...args) => gatehouse(home, args, { via }),
    async start() {
      const host = await serve(home, ['--trust-terminal'], { via });
      return {
        ...host,
        echo: async () => (await bareCall(host.mcpUrl, token, 'echo', { text: 'a' })).outcome,
      };
    },
    /** Takes every block and every inode. */
    fill: () =>
      shell('mkdir "$0/fill" && cd "$0/fill" && { head -c 9M /dev/zero > big; touch $(seq 100); true; }'),
    free: () => shell('rm -r "$0/fill"'),
  };
}

async function expectPausedAtNextStart({ start, run }) {
  const host = await start();
  expect(await host.echo()).toBe('denied');
  expect((await run('audit', 'export', '--text', 'gate.pause')).json).toMatchObject({
    after: { paused: true },
  });
  await run('resume');
  host.child.kill('SIGKILL');
  await host.done;
  expect(await (await start()).echo()).toBe('ok');
}

test.runIf(canMount)(
  'on a full disk doctor fails, a pause lasts, and other changes fail loudly',
  async () => {
    const disk = await smallHome();
    const host = await disk.start();
    const diskCheck = async () => {
      const { status, json } = await disk.run('doctor', '--json');
      return [status, json.checks.find(({ check }) => check === 'disk').status];
    };
    expect(await diskCheck()).toEqual([0, 'warn']);
    disk.fill();
    await expect.poll(host.echo).toBe('error');
    expect(await diskCheck()).toEqual([1, 'fail']);
    for (const command of ['agent remove tester', 'agent rotate tester', 'tool disable echo'])
      for (let attempt = 0; attempt < 2; attempt++)
        expect(await disk.run(...command.split(' ')), command).toMatchObject({
          status: 1,
          stderr: expect.stringContaining('make room'),
        });

    expect(await disk.run('pause')).toMatchObject({ status: 0 });
    expect(await disk.run('resume')).toMatchObject({ status: 1 });
    host.child.kill('SIGKILL');
    await host.done;
    disk.free();
    await expectPausedAtNextStart(disk);
  },
);

test.runIf(canMount)('a stopped home can be paused on a full disk', async () => {
  const disk = await smallHome();
  disk.fill();
  expect(await disk.run('doctor')).toMatchObject({ status: 1, stdout: expect.stringContaining('make room') });
  expect(await disk.run('pause')).toMatchObject({ status: 0 });
  disk.free();
  await expectPausedAtNextStart(disk);
});

test('a pause that cannot be stored anywhere fails each time, and says so until it is stored', async () => {
  const { control, home } = await startTestHost();
  inDatabase(home, (db) => db.exec(REFUSE_ROWS));
  rmSync(join(home, 'paused.spare'));
  symlinkSync(join(home, 'no', 'folder'), join(home, 'paused.spare'));
  for (let attempt = 0; attempt < 2; attempt++)
    await expect(control.pause.set.mutate({ paused: true })).rejects.toThrow('a restart would lift it');
  expect(await control.pause.get.query()).toEqual({
    paused: true,
    warning: expect.stringContaining('restart'),
  });
  expect(await control.host.problems.query()).toContainEqual(
    expect.objectContaining({ check: 'pause', status: 'fail' }),
  );

  inDatabase(home, (db) => db.exec('DROP TRIGGER full'));
  expect(await control.pause.set.mutate({ paused: true })).toEqual({ paused: true });
});

test('an allowance whose withdrawal cannot be stored fails each time, and is removed once there is room', async () => {
  const host = await startTestHost();
  await host.publish(SAVE_NOTE);
  const agent = await host.connect({ holdSeconds: 0 });
  await agent.call('save_note', { file: 'notes/a.txt', text: 'a' });
  await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: '1d' });
  const [{ id }] = await host.control.approvals.allowances.query();
  inDatabase(host.home, (db) => db.exec(REFUSE_ROWS));
  for (let attempt = 0; attempt < 2; attempt++)
    await expect(host.control.approvals.withdraw.mutate({ id })).rejects.toThrow('no room');
  expect(await host.control.approvals.allowances.query()).toEqual([]);

  inDatabase(host.home, (db) => db.exec('DROP TRIGGER full'));
  await host.addAgent('another');
  await expect
    .poll(() => inDatabase(host.home, (db) => db.prepare('SELECT id FROM allowances').all()))
    .toEqual([]);
});
