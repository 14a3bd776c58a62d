import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { applyWrites } from '../../../electron/snapshots/undo/apply-writes.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { openSnapshots, shell, treeOf, writeFiles } from '../../support/undo.ts';

const MB = 1024 * 1024;
const LINES = '1\n2\n3\n4\n5\n';

function setUp(files = { 'a.txt': LINES }, limits = {}) {
  const home = scratchFolder();
  const engine = openSnapshots(home, limits);
  onTestFinished(() => engine.snapshots.close());
  const project = writeFiles(scratchFolder(), files);
  return {
    ...engine,
    home,
    project,
    run: (script) => shell(project, script),
    agentRuns: (script, agent) => engine.call(project, () => shell(project, script), agent),
    read: (name) => readFileSync(join(project, name), 'utf8'),
    namesOf: (list) => list.map(({ path, change }) => `${change} ${path.slice(project.length + 1)}`),
  };
}

test('files, modes, links and empty folders come back, and rebuildable folders are listed', async () => {
  const { agentRuns, undo, project, run, namesOf, snapshots, logged } = setUp({
    'a.txt': 'a',
    'd/b.txt': 'b',
    'node_modules/m.js': '',
  });
  run('mkdir empty; ln -s a.txt link; chmod 750 d');
  const before = treeOf(project);
  const change = await agentRuns(
    'rm -r d empty link; ln -s /etc d; chmod 755 a.txt; mkdir -p new/deep; echo n > new/deep/n; chmod 500 new/deep',
  );
  expect(namesOf(change.files)).toEqual([
    'modified a.txt',
    'modified d',
    'deleted d/b.txt',
    'deleted empty',
    'deleted link',
    'added new/deep/n',
  ]);
  expect((await snapshots.show(change.id)).leftOut).toEqual([join(project, 'node_modules')]);
  expect((await undo(change)).conflicts).toEqual([]);
  expect(treeOf(project)).toEqual(before);
  expect(logged).toMatchObject([{ type: 'policy', action: 'changes.undo', by: 'window', agent: 'ada' }]);
  expect(await undo(change)).toEqual({ id: null, restored: [], removed: [], conflicts: [] });
});

test('a later edit is merged, or named and left', async () => {
  const { agentRuns, undo, run, read, project } = setUp({ far: LINES, near: LINES, moved: 'mine' });
  const change = await agentRuns('sed -i s/1/agent/ far near; echo new > new; mv moved elsewhere');
  run('sed -i s/5/user/ far; sed -i s/agent/user/ near; echo user >> new; echo other > moved');
  const { restored, conflicts } = await undo(change);
  expect(restored).toEqual([join(project, 'far')]);
  expect(conflicts.map(({ path }) => path.slice(project.length + 1)).toSorted()).toEqual([
    'elsewhere',
    'moved',
    'near',
    'new',
  ]);
  expect(['far', 'near', 'new', 'elsewhere'].map(read)).toEqual([
    '1\n2\n3\n4\nuser\n',
    'user\n2\n3\n4\n5\n',
    'new\nuser\n',
    'mine',
  ]);
});

test('an undo follows no link that has taken the place of a folder', async () => {
  const { agentRuns, undo, project } = setUp({ 'd/a.txt': 'a' });
  const outside = writeFiles(scratchFolder(), { keep: '' });
  const change = await agentRuns('rm d/a.txt');
  rmSync(join(project, 'd'), { recursive: true });
  symlinkSync(outside, join(project, 'd'));
  expect((await undo(change)).conflicts).toMatchObject([{ path: join(project, 'd/a.txt') }]);

  // As if the link had come between the plan and the write.
  const write = { path: join(project, 'd/new'), before: undefined, after: { kind: 'folder', mode: 0o755 } };
  expect([...(await applyWrites(undefined, [write], 'id')).values()]).toEqual(['a link is in the way']);
  expect(readdirSync(outside)).toEqual(['keep']);
});

test('a diff shows no credential and no secret file, and the store holds none in the clear', async () => {
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const { agentRuns, snapshots, home } = setUp({ '.env': 'PIN=plain-old\n', 'a.txt': 'one\n' });
  const change = await agentRuns(
    `cp .env copy.txt; echo PIN=plain-new > .env; echo "token ${token}" >> a.txt`,
  );
  const text = (await snapshots.show(change.id)).diffs.map(({ diff }) => diff).join('');
  expect(text).toContain(' one\n+token [credential:');
  expect(text).not.toMatch(new RegExp(`plain-|${token}`));
  const folder = join(home, 'snapshots');
  for (const path of [folder, ...readdirSync(folder).map((name) => join(folder, name))]) {
    expect(statSync(path).mode & 0o077).toBe(0);
    if (path !== folder) expect(readFileSync(path, 'latin1')).not.toContain('plain-old');
  }
});

test('only files from before the conversation count as lost, wherever they were moved', async () => {
  const { agentRuns, undo, snapshots } = setUp({ a: 'aa', b: 'bb', c: 'cc', d: 'dd' });
  await agentRuns('echo own > own; mv a moved; echo edited > d');
  expect(snapshots.filesLostIn('ada')).toBe(0);
  const change = await agentRuns('rm own moved b d; : > c');
  expect([snapshots.filesLostIn('ada'), snapshots.filesLostIn('bob')]).toEqual([4, 0]);
  const undone = await undo(change);
  expect(snapshots.filesLostIn('ada')).toBe(0);
  await undo(undone);
  expect(snapshots.filesLostIn('ada')).toBe(4);
});

test("another agent's call in a nested folder waits, and can be cancelled; one's own does not wait long", async () => {
  const { begin, project, run, snapshots, namesOf } = setUp({ 'sub/a': 'a' });
  const first = await begin(project, 'ada');
  const cancelled = new AbortController();
  const givenUp = begin(project, 'cy', cancelled.signal);
  const waiting = begin(join(project, 'sub'), 'bob');
  const own = await begin(project, 'ada');
  cancelled.abort();
  await expect(givenUp).rejects.toThrow('cancelled');
  run('echo ada > sub/a');
  await own.end();
  run('echo ada > sub/b');
  await first.end();
  const second = await waiting;
  run('echo bob > sub/c');
  await second.end();
  expect((await snapshots.list()).map(({ agent, files }) => [agent, ...namesOf(files)])).toEqual([
    ['bob', 'added sub/c'],
    ['ada', 'modified sub/a'],
    ['ada', 'added sub/b'],
  ]);
});

test('what changes just after a call is kept apart, and undone on request', async () => {
  const { agentRuns, undo, run, read, snapshots, namesOf } = setUp({ a: 'a', b: 'b' });
  const change = await agentRuns('echo x > a');
  run('echo late > b');
  await undo(change);
  expect([read('a'), read('b')]).toEqual(['a', 'late\n']);
  expect(namesOf((await snapshots.show(change.id)).lateFiles)).toEqual(['modified b']);
  await undo(change, { includesLate: true });
  expect(read('b')).toBe('b');
});

test('a write is noticed through a hard link, in a replaced folder and after a flood of events', async () => {
  const { agentRuns, call, undo, project, run, namesOf } = setUp({ 'd/a': 'a', 'e/b': 'b', 'f/c': 'c' });
  expect(namesOf((await agentRuns('ln d/a e/link; echo x > e/link')).files)).toEqual([
    'modified d/a',
    'added e/link',
  ]);

  renameSync(project, join(scratchFolder(), 'old'));
  writeFiles(project, { 'e/b': 'b', 'f/c': 'c' });
  await agentRuns('rm -r e; mkdir e; echo b > e/b');
  expect(namesOf((await agentRuns('echo x > e/b')).files)).toEqual(['modified e/b']);

  run('touch e/0 e/1');
  const before = treeOf(project);
  const flooded = await call(project, () => {
    for (let count = 0; count < 17_000; count++)
      writeFileSync(join(project, `e/${count % 2}`), 'x', { flag: 'r+' });
    writeFileSync(join(project, 'f/c'), 'after the queue was full');
  });
  await undo(flooded);
  expect(treeOf(project)).toEqual(before);
});

test('a grant may be one file or the workspace, and the rest of the data folder is never read', async () => {
  const around = scratchFolder();
  const home = writeFiles(join(around, 'home'), { 'key.json': 'key', 'workspace/w': 'w' });
  const { call, begin, undo, snapshots } = openSnapshots(home);
  onTestFinished(() => snapshots.close());
  await expect(begin(home)).rejects.toThrow("Gatehouse's own");
  const file = join(around, 'memory.json');
  await undo(await call(file, () => writeFiles(around, { 'memory.json': '{}', other: '' })));
  expect(readdirSync(around).toSorted()).toEqual(['home', 'other']);
  const change = await call([around, join(home, 'workspace')], () =>
    writeFiles(home, { 'key.json': 'new', 'workspace/w': 'new' }),
  );
  expect(change.files).toMatchObject([{ path: join(home, 'workspace/w') }]);
});

test('a folder that does not fit is refused, and a file that does not can still be taken back', async () => {
  const { begin, call, undo, project, settings } = setUp({ big: randomBytes(3 * MB) }, { megabytes: 2 });
  await expect(begin(project)).rejects.toThrow('too large for a snapshot');
  settings.megabytes = 5;
  await (await begin(project)).end();
  await undo(await call(project, () => writeFiles(project, { note: 'x' })));
  // The old copy has to make way for the new one.
  writeFiles(project, { big: randomBytes(3 * MB) });
  const change = await call(project, () => writeFiles(project, { huge: randomBytes(6 * MB) }));
  await expect(begin(project)).rejects.toThrow('size limit');
  expect((await undo(change)).conflicts).toEqual([]);
  expect(readdirSync(project)).toEqual(['big']);
});

test('old changes go, and give their room back', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { agentRuns, snapshots, home, undo, read } = setUp({ big: randomBytes(2 * MB), a: 'a' });
  await agentRuns('rm big');
  vi.setSystemTime(Date.now() + 15 * 24 * 3_600_000);
  const recent = await agentRuns('rm a');
  vi.advanceTimersByTime(60_000);
  await expect.poll(() => snapshots.list()).toHaveLength(1);
  await undo(recent);
  expect(read('a')).toBe('a');
  await snapshots.close();
  expect(statSync(join(home, 'snapshots/snapshots.db')).size).toBeLessThan(MB);
});

test('a damaged store stops snapshots, not the host, and says what to do', async () => {
  const home = writeFiles(scratchFolder(), { 'snapshots/snapshots.db': randomBytes(8192) });
  await expect(openSnapshots(home).begin(scratchFolder())).rejects.toThrow(
    `delete ${join(home, 'snapshots')}`,
  );
});

test.runIf(process.platform === 'linux')('a name that cannot be stored is a reason to ask', async () => {
  const { begin, project } = setUp();
  writeFileSync(Buffer.from(`${project}/\xff`, 'latin1'), '');
  await expect(begin(project)).rejects.toThrow('not UTF-8');
});
