import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { gitStateOf, openSnapshots, shell, treeOf, writeFiles } from '../../support/undo.ts';

const DROP_UNREACHABLE = 'git reflog expire --expire=now HEAD main; git gc -q --prune=now';

/** Two commits, a branch, a tag, a stash, and staged, unstaged, untracked and ignored work. */
function setUp(initFlags = '') {
  const engine = openSnapshots(scratchFolder());
  onTestFinished(() => engine.snapshots.close());
  const project = writeFiles(scratchFolder(), {
    'a.txt': 'a\n',
    'src/b.txt': 'b\n',
    '.gitignore': '*.log\n',
  });
  const run = (script) => shell(project, script);
  run(`git init -q -b main ${initFlags}; git add -A; git commit -qm one; git tag -a v1 -m v1
    git checkout -qb side; echo side > side.txt; git add -A; git commit -qm side; git checkout -q main
    echo two >> a.txt; git commit -qam two; echo stashed >> a.txt; git stash -q
    echo staged >> a.txt; git add a.txt; echo unstaged >> src/b.txt; echo new > new.txt; echo log > x.log`);
  return {
    ...engine,
    project,
    run,
    agentRuns: (script) => engine.call(project, () => run(script)),
    state: () => ({ tree: treeOf(project), git: gitStateOf(project) }),
  };
}

test.each([
  ['git add -A; git commit -qm more', /^index changed; branch main moved from \w{7} to \w{7}$/],
  [`git reset -q --hard HEAD~; git clean -qfdx; git stash clear; ${DROP_UNREACHABLE}`, /stash changed/],
  [
    `git pack-refs --all; git branch -qD side; git tag -d v1; ${DROP_UNREACHABLE}`,
    /branch side deleted.*tag v1 deleted/,
  ],
  [
    'git stash -qu; git checkout -qb topic/new side; git pack-refs --all',
    /HEAD moved from main to topic\/new/,
  ],
  ['git branch -m side side/two', /branch side\/two created/],
  ['git update-index --index-version 4; git add -N new.txt; git rm -q --cached src/b.txt', /^index changed$/],
  ['rm -rf .git', /^repository deleted$/],
  ['rm -rf .git; git init -q -b other; git add -A; git commit -qm again', /branch main deleted/],
])('undoes, and then redoes: %s', async (script, summary) => {
  const { agentRuns, undo, state, project } = setUp();
  const before = state();
  const change = await agentRuns(script);
  const afterOf = () => (existsSync(join(project, '.git')) ? state() : treeOf(project));
  const after = afterOf();
  expect(change.files.filter(({ path }) => path.includes('.git/'))).toEqual([]);
  expect(change.files.at(-1).git).toMatch(summary);

  const undone = await undo(change);
  expect(undone.conflicts).toEqual([]);
  expect(state()).toEqual(before);
  expect((await undo(undone)).conflicts).toEqual([]);
  expect(afterOf()).toEqual(after);
});

test('a deleted branch comes back after the user has collected its commits', async () => {
  const { agentRuns, undo, state, run } = setUp('--object-format=sha256');
  const before = state();
  const change = await agentRuns('git branch -qD side; git add -A');
  run(`git status; ${DROP_UNREACHABLE}`);
  expect((await undo(change)).conflicts).toEqual([]);
  expect(state()).toEqual(before);
});

test('a branch that has moved on stays, with its index, and is named', async () => {
  const { agentRuns, undo, project, run } = setUp();
  const change = await agentRuns('git commit -qam agent; git branch -qD side');
  run('git add new.txt; git commit -qm user');
  const tip = run('git rev-parse main; git ls-files --stage');
  expect((await undo(change)).conflicts).toContainEqual({
    path: join(project, '.git/refs/heads/main'),
    reason: 'it has moved on since',
  });
  expect(run('git rev-parse main; git ls-files --stage')).toBe(tip);
  expect(run('git branch --list side')).toContain('side');
});

test('what the user has staged since stays staged', async () => {
  const { agentRuns, undo, run } = setUp();
  const change = await agentRuns('git add src');
  run('git add new.txt');
  expect((await undo(change)).conflicts).toEqual([]);
  expect(run('git status --short')).toBe('M  a.txt\nA  new.txt\n M src/b.txt\n');
});

test('a remote-tracking ref still says what was pushed', async () => {
  const { agentRuns, undo, run } = setUp();
  const remote = scratchFolder();
  run(`git init -q --bare ${remote}; git remote add origin ${remote}`);
  const change = await agentRuns('git commit -qam agent; git push -q origin main');
  const pushed = run('git rev-parse main');
  await undo(change);
  expect(run('git rev-parse origin/main')).toBe(pushed);
  expect(run('git rev-parse main')).not.toBe(pushed);
});

test('a new repository goes whole, unless it has been used since', async () => {
  const { agentRuns, undo, run, project } = setUp();
  const make = (name) =>
    agentRuns(`git init -q ${name}; cd ${name}; echo x > x; git add x; git commit -qm x`);
  const [unused, used] = [await make('unused'), await make('used')];
  run('cd used; git branch mine');
  expect((await undo(unused)).conflicts).toEqual([]);
  expect(existsSync(join(project, 'unused'))).toBe(false);
  expect((await undo(used)).conflicts).not.toEqual([]);
  expect(run('cd used; git show mine:x')).toBe('x\n');
});

test('a snapshot leaves the repository as it is, and nothing that it names is run', async () => {
  const { agentRuns, undo, run, project } = setUp();
  const ran = join(scratchFolder(), 'ran');
  run(
    `git config core.fsmonitor 'touch ${ran}'; git config filter.x.clean 'touch ${ran}'; echo '* filter=x' > .gitattributes`,
  );
  const before = treeOf(join(project, '.git'));
  await undo(await agentRuns('echo x > a.txt'));
  expect(readFileSync(join(project, 'a.txt'), 'utf8')).toBe('a\ntwo\nstaged\n');
  expect(treeOf(join(project, '.git'))).toEqual(before);
  expect(existsSync(ran)).toBe(false);
});

test('refreshing the index is no change', async () => {
  const { agentRuns } = setUp();
  expect(await agentRuns('touch -d 2020-01-01 .gitignore; git status')).toBeUndefined();
});
