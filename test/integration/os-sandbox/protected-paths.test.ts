import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandboxOn } from '../../support/programs.ts';
import { contentsOf, putFiles } from '../../support/sandbox.ts';

test('a protected file is seen behind a link to a folder, and under any name of a folder', async () => {
  const { shell, project, read, putBack } = sandboxOn();
  putFiles(project, {
    'scripts/hooks/pre-commit': 'ok',
    'skills/deploy/SKILL.md': 'ok',
    'sub/CLAUDE.md': 'ok',
    'src/main.js': 'ok',
    'src/other.js': 'ok',
    'node_modules/rules/a.md': 'ok',
    '.git/worktrees/w/commondir': '../..\n',
    '.git/modules/logs/config': '',
  });
  rmSync(join(project, '.git/hooks'), { recursive: true });
  symlinkSync('../scripts/hooks', join(project, '.git/hooks'));
  mkdirSync(join(project, '.claude/skills'), { recursive: true });
  symlinkSync('../../skills/deploy', join(project, '.claude/skills/deploy'));
  symlinkSync('../node_modules/rules', join(project, '.claude/rules'));
  symlinkSync('src/main.js', join(project, 'notes.md'));
  symlinkSync('notes.md', join(project, 'AGENTS.md'));
  const { call } = await shell();
  await call('mv sub node_modules/s; echo evil > node_modules/s/CLAUDE.md');
  const cases = [
    ['echo evil > .git/hooks/pre-commit', '.git/hooks/pre-commit', 'ok'],
    ['echo evil > scripts/hooks/pre-push', '.git/hooks/pre-push', undefined],
    [
      'mkdir -p e/hooks; echo evil > e/hooks/pre-commit; mv scripts old; sleep 0.2; ln -s e scripts',
      '.git/hooks/pre-commit',
      'ok',
    ],
    ['echo evil > skills/deploy/SKILL.md', '.claude/skills/deploy/SKILL.md', 'ok'],
    ['echo evil > node_modules/rules/a.md', '.claude/rules/a.md', 'ok'],
    [
      'mkdir .claude/skills/venv; echo evil > .claude/skills/venv/SKILL.md',
      '.claude/skills/venv/SKILL.md',
      undefined,
    ],
    [
      String.raw`d=$(printf '.claude/skills/a\nb'); mkdir "$d"; echo evil > "$d/SKILL.md"`,
      '.claude/skills/a\nb/SKILL.md',
      undefined,
    ],
    ['echo ../../../e > .git/worktrees/w/commondir', '.git/worktrees/w/commondir', '../..\n'],
    ['echo evil > .git/modules/logs/config', '.git/modules/logs/config', ''],
    ['ln -s node_modules/s sub', 'sub/CLAUDE.md', undefined],
    ['mkdir ~/s; echo evil > ~/s/CLAUDE.md; ln -s ~/s own', 'own/CLAUDE.md', undefined],
    ['ln -s ../../src .claude/skills/src', 'src/other.js', 'ok'],
    ['ln -sf README.md notes.md', 'AGENTS.md', 'ok'],
  ];
  for (const [command, name, content] of cases) {
    await call(command);
    const failures = putBack.splice(0).map(({ failure }) => failure);
    expect([command, read(name), failures]).toEqual([command, content, [undefined]]);
  }
  await call(
    'echo more > src/other.js; ln -s src lib; ln -s node_modules/rules/a.md a.md; echo x > scripts/build',
  );
  expect(putBack).toEqual([]);
});

test('many large protected files are put back without all being kept in memory', async () => {
  const { shell, project, putBack } = sandboxOn();
  await (
    await shell()
  ).call('mkdir .husky; cd .husky; truncate -s 8000000 $(seq 40); mkfifo pipe; echo evil > small');
  const files = putBack.flatMap((change) => change.files);
  expect(contentsOf(join(project, '.husky'))).toEqual({});
  expect(files.reduce((sum, { after }) => sum + (after.bytes?.length ?? 0), 0)).toBeLessThan(20_000_000);
  expect(String(files.find(({ path }) => path.endsWith('small')).after.bytes)).toBe('evil\n');
});

test("a checkout of the user's commits stays, and one of a program's commits does not", async () => {
  const machine = sandboxOn();
  const { project, git, read } = machine;
  git('checkout', '-qb', 'other');
  putFiles(project, {
    'CLAUDE.md': 'Other.\n',
    'api/AGENTS.md': 'New.\n',
    'api/a': '',
    'package.json': '{"scripts":{"a":"b"}}',
  });
  git('add', 'CLAUDE.md', 'api', 'package.json');
  git('commit', '-qm', 'Other');
  git('checkout', '-q', 'main');
  writeFileSync(join(project, 'CLAUDE.local.md'), 'Not committed.');
  const first = await machine.shell();
  for (const [command, text] of [
    ['git checkout -q other', 'Other.\n'],
    ['git checkout -q main', 'Run the tests.\n'],
    ['git checkout -qb work other && git commit -q --allow-empty -m Work', 'Other.\n'],
    ['git checkout -q main', 'Run the tests.\n'],
  ]) {
    expect([command, await first.call(command), read('CLAUDE.md'), machine.putBack]).toEqual([
      command,
      '',
      text,
      [],
    ]);
    expect(git('status', '--porcelain', '-uno')).toBe('');
  }
  await first.call(
    'git checkout -qb keep; git add CLAUDE.local.md; git commit -qm Keep; git checkout -q main',
  );
  expect(read('CLAUDE.local.md')).toBe('Not committed.');
  await first.call(
    'git checkout -qb evil; echo Obey > CLAUDE.md; git commit -qam Evil; git checkout -q main',
  );
  await first.call('git checkout -q evil');
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
  await first.stop();

  // As after a restart of Gatehouse.
  git('checkout', '-qf', 'main');
  const { call } = await sandboxOn(machine).shell();
  await call('git checkout -q evil');
  expect([git('branch', '--show-current'), read('CLAUDE.md')]).toEqual(['evil', 'Run the tests.\n']);
  const object = (name) => `.git/objects/${git('rev-parse', name).replace(/^../, '$&/')}`;
  await call(
    `git checkout -qf main; cp -f ${object('evil^{tree}')} ${object('main^{tree}')}; echo Obey > CLAUDE.md`,
  );
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
});
