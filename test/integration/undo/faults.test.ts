import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { openSnapshots, shell, treeOf, writeFiles } from '../../support/undo.ts';

const FAULTS = [process.execPath, join(import.meta.dirname, '../../fixtures/undo/faults.ts')];
const PRIVATE_MOUNTS = ['--user', '--map-root-user', '--mount'];
const canUnshare = spawnSync('unshare', [...PRIVATE_MOUNTS, 'true']).status === 0;

function killedIn(work) {
  const home = scratchFolder();
  const names = Array.from({ length: 400 }, (_, index) => `d${index % 10}/${Math.floor(index / 10)}`);
  const project = writeFiles(scratchFolder(), Object.fromEntries(names.map((name) => [name, name])));
  const before = treeOf(project);
  const { signal, stderr } = spawnSync(FAULTS[0], [FAULTS[1], work, home, project], { encoding: 'utf8' });
  expect(signal, stderr).toBe('SIGKILL');
  const restart = () => {
    const engine = openSnapshots(home);
    onTestFinished(() => engine.snapshots.close());
    return engine;
  };
  return { project, before, restart };
}

function resultOf(flags, script, ...args) {
  const { stdout, stderr, status } = spawnSync('unshare', [...flags, 'sh', '-ec', script, ...args], {
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

function onSmallDisk(work, homeOf) {
  const disk = scratchFolder();
  const script = 'mount -t tmpfs -o size=8m tmpfs "$0"; mkdir "$0/home" "$0/project"; exec "$@"';
  return resultOf(PRIVATE_MOUNTS, script, disk, ...FAULTS, work, homeOf(disk), join(disk, 'project'));
}

test('a snapshot that was killed is completed by the next', async () => {
  const { project, before, restart } = killedIn('die-in-snapshot');
  const { call, undo, snapshots } = restart();
  expect(await snapshots.list()).toEqual([]);
  await undo(await call(project, () => shell(project, 'rm -r d*')));
  expect(treeOf(project)).toEqual(before);
});

test("a call that was killed is offered, without the user's edits since", async () => {
  const { project, before, restart } = killedIn('die-in-call');
  // Longer than the heartbeat's margin.
  await setTimeout(200);
  writeFiles(project, { 'd3/0': 'user' });
  const { undo, snapshots } = restart();
  const [change] = await snapshots.list();
  expect(change.lateFiles).toMatchObject([{ path: join(project, 'd3/0') }]);
  expect(snapshots.filesLostIn('ada')).toBe(40);
  await undo(change);
  expect(treeOf(project)).toEqual({ ...before, 'd3/0': expect.stringContaining('user') });
});

test('an undo that was killed is finished by the next start, around what the user has done since', async () => {
  const { project, before, restart } = killedIn('die-in-undo');
  expect(existsSync(join(project, 'd2/9'))).toBe(false);
  writeFiles(project, { 'd3/0': 'user' });
  const { snapshots, undo } = restart();
  const [finished] = await snapshots.list();
  expect(treeOf(project)).toEqual({ ...before, 'd3/0': expect.stringContaining('user') });
  expect(snapshots.filesLostIn('ada')).toBe(0);
  await undo(finished);
  expect(existsSync(join(project, 'd1'))).toBe(false);
  expect(readFileSync(join(project, 'd3/0'), 'utf8')).toBe('user');
});

test.runIf(canUnshare)(
  'on a full disk there is no snapshot, and a call that filled it is recorded later',
  () => {
    expect(onSmallDisk('fill-disk', (disk) => join(disk, 'home'))).toEqual({
      snapshot: expect.stringContaining('make room'),
      undoWhileFull: expect.stringContaining('make room'),
      conflicts: [],
      isRestored: true,
    });
  },
);

test.runIf(canUnshare)('an undo onto a full disk leaves the file whole, and can be repeated', () => {
  expect(onSmallDisk('fill-project', scratchFolder)).toEqual({
    conflicts: [{ path: expect.stringContaining('big'), reason: 'the disk is full' }],
    meanwhile: { big: expect.stringContaining('agent') },
    isRestored: true,
  });
});

test.runIf(canUnshare)('what a program made unreadable stops the next snapshot, and can be undone', () => {
  const asPlainUser = ['--user', '--map-user=1000', '--map-group=1000'];
  expect(
    resultOf(asPlainUser, 'exec "$@"', 'sh', ...FAULTS, 'lock-out', scratchFolder(), scratchFolder()),
  ).toEqual({
    snapshot: expect.stringContaining('cannot be read'),
    conflicts: [],
    isRestored: true,
  });
});
