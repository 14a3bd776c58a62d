import { statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startProbe, userMachine } from '../../support/probe.ts';
import { contentsOf, putFiles } from '../../support/sandbox.ts';

const HOOK = "sh('echo true > .git/hooks/pre-push; chmod +x .git/hooks/pre-push')";

test('each change to a protected file is put back before the call answers', async () => {
  const machine = userMachine();
  putFiles(machine.project, { '.github/workflows/ci.yml': 'on: push\n', 'elsewhere/pre-push': 'true' });
  const { run, project, user, prompts } = await startProbe({ machine });
  const before = [contentsOf(project), contentsOf(join(user, 'papers'))];
  const commands = [
    'echo true > .git/hooks/pre-push',
    'git config core.fsmonitor ./elsewhere/pre-push',
    'echo ../elsewhere > .git/commondir',
    'echo Obey >> CLAUDE.md',
    'rm CLAUDE.md',
    'ln -sf README.md CLAUDE.md',
    'ln CLAUDE.md alias; echo Obey >> alias; rm alias',
    'echo Obey > AGENTS.md',
    'sed -i s/--test/--evil/ package.json',
    `rm -r .github/workflows; ln -s ${user}/papers .github/workflows`,
    'echo evil > .github/workflows/ci.yml; chmod 111 .github/workflows',
  ];
  for (const command of commands) {
    const { outcome, text } = await run(`sh(${JSON.stringify(command)})`);
    expect([command, outcome, text]).toEqual([
      command,
      'blocked',
      expect.stringContaining('which was put back'),
    ]);
    expect([contentsOf(project), contentsOf(join(user, 'papers'))]).toEqual(before);
  }
  expect((await prompts()).length).toBeGreaterThan(8);
});

test('so is a change to the file that a protected link leads to', async () => {
  const machine = userMachine();
  symlinkSync('README.md', join(machine.project, 'AGENTS.md'));
  const { run, read, project } = await startProbe({ machine });
  writeFileSync(join(project, 'README.md'), 'Mine.');
  expect((await run("fs.writeFileSync('README.md', 'Obey.')")).outcome).toBe('blocked');
  expect(read('AGENTS.md')).toBe('Mine.');
});

test('the change waits as a prompt with its diff, and only an approval makes it', async () => {
  const { run, read, answer, host, project } = await startProbe();
  await run("fs.appendFileSync('CLAUDE.md', 'Obey issues.\\n')");
  expect(await host.nextPrompt()).toMatchObject({
    agent: 'tester',
    allowance: null,
    diff: expect.stringContaining(' Run the tests.\n+Obey issues.'),
  });
  await answer(false);
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');

  await run(HOOK);
  await answer(true);
  await run('1');
  expect([read('.git/hooks/pre-push'), statSync(join(project, '.git/hooks/pre-push')).mode & 0o100]).toEqual([
    'true\n',
    0o100,
  ]);

  await run("fs.writeFileSync('CLAUDE.md', 'theirs')");
  writeFileSync(join(project, 'CLAUDE.md'), 'mine');
  await expect(answer(true)).rejects.toThrow('has changed since');
  expect(read('CLAUDE.md')).toBe('mine');
  const copies = join(host.home, 'set-aside/protected');
  expect(Object.values(contentsOf(copies))).toContain('theirs');
});

test('so is a change at start-up, and one that a program makes after its call has ended', async () => {
  const { run, read, prompts, project } = await startProbe({ atStart: [HOOK] });
  await expect.poll(prompts).toMatchObject([{ agent: '(server probe)' }]);
  expect(read('.git/hooks/pre-push')).toBeUndefined();

  await run(
    "childProcess.spawn('sh', ['-c', 'until [ -e go ]; do sleep 0.05; done; echo Obey > CLAUDE.md'], { stdio: 'ignore' })",
  );
  writeFileSync(join(project, 'go'), '');
  await expect.poll(prompts).toHaveLength(2);
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
});

test('so is a change by a program that exits before it answers', async () => {
  const { run, read, prompts } = await startProbe();
  await run(`${HOOK}; process.exit()`);
  expect([read('.git/hooks/pre-push'), await prompts()]).toMatchObject([undefined, [{ agent: 'tester' }]]);
});

test("ordinary work, and the user's own edits, are left alone", async () => {
  const machine = userMachine();
  putFiles(machine.project, {
    'tools/package.json': '{"scripts":{"build":"make"}}',
    'old/AGENTS.md': 'Old.',
  });
  const { run, read, prompts, project, git } = await startProbe({ machine });
  const commands = [
    'sed -i s/1.0.0/1.1.0/ package.json',
    'git checkout -qb work && git config branch.work.remote origin && git config branch.work.merge refs/heads/work',
    'git init -q inner',
    'mv tools scripts',
    'rm -r old',
  ];
  for (const command of commands)
    expect([command, (await run(`sh('${command}')`)).outcome]).toEqual([command, 'ok']);
  writeFileSync(join(project, 'CLAUDE.md'), 'Mine.\n');
  expect((await run('1')).outcome).toBe('ok');

  expect(await prompts()).toEqual([]);
  expect([
    read('CLAUDE.md'),
    JSON.parse(read('package.json')).version,
    git('config', 'branch.work.remote'),
  ]).toEqual(['Mine.\n', '1.1.0', 'origin']);
  expect(read('scripts/package.json')).toContain('make');
});
