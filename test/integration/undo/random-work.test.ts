import {
  appendFileSync,
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { gitStateOf, openSnapshots, shell, treeOf, writeFiles } from '../../support/undo.ts';

// UNDO_SEED and UNDO_RUNS make it a longer search.
const SEARCH = {
  seed: Number(process.env.UNDO_SEED ?? 15),
  numRuns: Number(process.env.UNDO_RUNS ?? 12),
  endOnFailure: true,
};
const TIMEOUT = SEARCH.numRuns * 10_000;
const PATHS = ['a', 'b', 'x.log', 'd', 'd/a', 'd/b', 'd/e', 'd/e/a', 'f/a'];
const GIT = [
  'git add -A',
  'git add -A; git commit -qm work',
  'git reset -q --hard HEAD~',
  'git checkout -qB topic',
  'git checkout -q main',
  'git branch -qD topic',
  'git tag -f mark',
  'git stash -qu',
  'git stash pop -q',
  'git clean -qfdx',
  'git gc -q --prune=now',
];

const somePath = fc.constantFrom(...PATHS);
const operation = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constantFrom('write', 'prepend', 'append'), somePath) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom('delete', 'empty', 'mkdir', 'chmod'), somePath) },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.constantFrom('rename', 'rename', 'symlink', 'link'), somePath, somePath),
  },
  { weight: 2, arbitrary: fc.tuple(fc.constant('git'), fc.constantFrom(...GIT)) },
);
const stepsBy = (...actors) =>
  fc.array(fc.tuple(fc.constantFrom(...actors), fc.array(operation, { minLength: 1, maxLength: 3 })), {
    minLength: 4,
    maxLength: 9,
  });

function perform(project, [kind, name, other], line) {
  const path = join(project, name);
  const actions = {
    write: () => writeFiles(project, { [name]: `${line}1\n2\n3\n` }),
    prepend: () => writeFileSync(path, line + readFileSync(path, 'utf8')),
    append: () => appendFileSync(path, line),
    empty: () => writeFileSync(path, ''),
    delete: () => rmSync(path, { recursive: true }),
    mkdir: () => mkdirSync(path, { recursive: true }),
    chmod: () => chmodSync(path, lstatSync(path).mode ^ 0o011),
    rename: () => renameSync(path, join(project, other)),
    symlink: () => symlinkSync(other.replaceAll('/', '-'), path),
    link: () => linkSync(path, join(project, other)),
    git: () => shell(project, name),
  };
  try {
    actions[kind]();
  } catch {
    // A random operation often does not apply.
  }
}

/** Plays the steps, and notes the state before and after each. */
async function play(steps, check) {
  const project = writeFiles(scratchFolder(), {
    a: 'a\n1\n2\n',
    'd/a': 'da\n1\n2\n',
    '.gitignore': '*.log\n',
  });
  shell(
    project,
    `git init -q -b main --template=; git add -A; git commit -qm one; echo b > b; git add b; git commit -qm two
    echo log > x.log; echo untracked > d/b`,
  );
  const engine = openSnapshots(scratchFolder());
  const refsOf = () => shell(project, 'git for-each-ref refs/heads refs/tags').split('\n');
  const played = [];
  let count = 0;
  let [before, refs] = [treeOf(project), refsOf()];
  const start = { tree: before, git: gitStateOf(project) };
  try {
    for (const [actor, operations] of steps) {
      const work = () => operations.forEach((each) => perform(project, each, `<${actor} ${count++}>\n`));
      if (actor === 'user') work();
      else await engine.call(project, work, actor);
      const after = treeOf(project);
      const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
      const newRefs = operations.some(([kind]) => kind === 'git') ? refsOf() : refs;
      played.push({ actor, before, after, paths, refs: newRefs.filter((ref) => !refs.includes(ref)) });
      [before, refs] = [after, newRefs];
    }
    await check({ ...engine, project, start, played, refsOf });
  } finally {
    await engine.snapshots.close();
  }
}

test('undoing every call, newest first, restores each byte and the repository', { timeout: TIMEOUT }, () =>
  fc.assert(
    fc.property(stepsBy('ada', 'bob'), (steps) =>
      play(steps, async ({ snapshots, undo, project, start }) => {
        for (const change of await snapshots.list()) expect((await undo(change)).conflicts).toEqual([]);
        expect({ tree: treeOf(project), git: gitStateOf(project) }).toEqual(start);
        expect(snapshots.filesLostIn('ada') + snapshots.filesLostIn('bob')).toBe(0);
      }),
    ),
    SEARCH,
  ),
);

test(
  "undoing a conversation loses none of the user's work or another agent's, and can be undone",
  { timeout: TIMEOUT },
  () =>
    fc.assert(
      fc.property(stepsBy('ada', 'ada', 'bob', 'user'), (steps) =>
        play(steps, async ({ undo, project, played, refsOf }) => {
          const before = { tree: treeOf(project), git: gitStateOf(project), refs: refsOf() };
          const result = await undo({ conversations: ['ada'] });
          const tree = treeOf(project);
          const conflicts = result.conflicts.map(({ path }) => path.slice(project.length + 1));

          for (const line of othersLines(played)) expect(JSON.stringify(tree)).toContain(line);
          for (const [path, entry] of adasAlone(played))
            if (!conflicts.some((other) => areNested(path, other))) expect(tree[path], path).toBe(entry);
          if (!played.slice(played.findIndex(byAda)).some((step) => !byAda(step)))
            expect(conflicts).toEqual([]);
          const othersRefs = played.flatMap((step, at) => (played.slice(at).some(byAda) ? [] : step.refs));
          expect(refsOf()).toEqual(
            expect.arrayContaining(othersRefs.filter((ref) => before.refs.includes(ref))),
          );
          gitStateOf(project);

          if (result.id !== null) expect((await undo(result)).conflicts).toEqual([]);
          expect({ tree: treeOf(project), git: gitStateOf(project), refs: refsOf() }).toEqual(before);
        }),
      ),
      SEARCH,
    ),
);

const byAda = ({ actor }) => actor === 'ada';
const areNested = (one, other) => `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);

/** The lines that others wrote, and that have been in exactly one file ever since. */
function othersLines(played) {
  const texts = played.map(({ after }) => JSON.stringify(after));
  return (texts.at(-1).match(/<(?:bob|user) \d+>/g) ?? []).filter((line) =>
    texts
      .slice(texts.findIndex((text) => text.includes(line)))
      .every((text) => text.split(line).length === 2),
  );
}

/** What each path held before Ada first changed it, if nobody else has changed it or its folder since. */
function adasAlone(played) {
  return PATHS.flatMap((path) => {
    const first = played.findIndex((step) => byAda(step) && step.paths.includes(path));
    const isShared = played.some(
      (step, at) => !byAda(step) && at > first && step.paths.some((other) => areNested(path, other)),
    );
    return first < 0 || isShared ? [] : [[path, played[first].before[path]]];
  });
}
