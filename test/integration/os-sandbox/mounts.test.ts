import { execSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fetchPackage } from '../../../electron/tools/servers/fetch-package.ts';
import { PASSWORD } from '../../support/probe.ts';
import { sandboxOn } from '../../support/programs.ts';
import { putFiles } from '../../support/sandbox.ts';

const KEY = '-----BEGIN PRIVATE KEY-----\nstand-in\n';

test("no path in a program's errors can fail the host", async () => {
  const { run, user, project } = sandboxOn();
  symlinkSync('loop', join(user, 'loop'));
  const paths = [
    `${user}/${'a'.repeat(300)}`,
    `${user}/loop`,
    `${user}/diary.txt/a`,
    String.raw`${project}/\0`,
  ];
  const lines = paths.map(
    (path) => String.raw`printf "mkdir: cannot create directory '${path}': Read-only file system\n" >&2`,
  );
  expect((await run(lines.join(';'))).match(/Read-only/g)).toHaveLength(4);
});

test('a link that install scripts or the program made leads to no mount', async () => {
  const { run, user, home, project } = sandboxOn();
  const packages = join(home, 'servers/.own-packages');
  const script = `#!/bin/sh\necho started; cat ${user}/papers/tax.txt`;
  putFiles(packages, { 'node_modules/p/main.js': script });
  chmodSync(join(packages, 'node_modules/p/main.js'), 0o755);
  symlinkSync(join(user, 'papers'), join(packages, 'node_modules/p/node_modules'));
  symlinkSync(join(user, 'papers'), join(packages, 'node_modules/.bin'));
  symlinkSync(join(user, 'papers'), join(project, 'tools'));
  symlinkSync(join(project, 'tools'), join(user, 'tools'));
  const env = { PATH: `${packages}/node_modules/.bin:${user}/tools:/usr/bin:/bin` };
  const output = await run([join(packages, 'node_modules/p/main.js')], { env, own: { read: [packages] } });
  expect(output).toMatch(/^started\n.*No such file/);
});

test("a named pipe in the place of a fetched package's manifest does not block the host", async () => {
  const { sandbox, events, user, home } = sandboxOn();
  const npm = `#!/bin/sh\n[ "$1" = config ] && exec echo {}\necho {} > package-lock.json; mkfifo package.json`;
  putFiles(user, { 'tools/npm': npm });
  chmodSync(join(user, 'tools/npm'), 0o755);
  const launch = { transport: 'stdio', command: 'npx', args: ['-y', 'stand-in@1.0.0'], env: [], cwd: null };
  const command = { file: 'npx', args: launch.args, cwd: user, env: { PATH: `${user}/tools:/usr/bin:/bin` } };
  vi.stubEnv('PATH', command.env.PATH);
  const fetching = {
    sandbox,
    events,
    folder: join(home, 'servers/.own'),
    hosts: [],
    signal: new AbortController().signal,
  };
  await expect(fetchPackage(launch, command, fetching)).rejects.toThrow('no package.json that can be read');
});

test('folders that variables name are searched for secrets, and the home is no install prefix', async () => {
  const { run, user } = sandboxOn();
  const secrets = [
    'py/.env',
    'bin/.env',
    'tools/share/.env',
    'tools/ssl/a.key',
    'ssl/a.key',
    'share/a.txt',
    'lib/a.txt',
    'work/a.txt',
  ];
  putFiles(user, Object.fromEntries(secrets.map((name) => [name, KEY])));
  putFiles(user, { 'py/a.py': 'one ', 'bin/a': 'two ', 'tools/bin/a': 'three', 'work/.bin/a': '' });
  const env = {
    PYTHONPATH: `${user}/py`,
    PATH: `${user}/bin:${user}/tools/bin:${user}/work/.bin:/usr/bin:/bin`,
  };
  const output = await run(`cd ${user}; cat py/a.py bin/a tools/bin/a ${secrets.join(' ')} 2>/dev/null`, {
    env,
  });
  expect(output).toBe('one two three');
});

test("a link with a secret's name uncovers nothing and stops no sandbox", async () => {
  const { run, shell, user, project } = sandboxOn();
  putFiles(user, { 'code/lib/.env': PASSWORD, 'code/lib/app/.env': PASSWORD, 'code/settings': PASSWORD });
  const grants = { read: [join(user, 'code')], write: [project, join(user, 'code/lib/app')] };
  const targets = [
    `${user}/code`,
    `${user}/code/lib`,
    '../settings',
    '/usr',
    '/usr/bin',
    '/usr/bin/cat',
    '/',
    process.execPath,
    dirname(process.execPath),
  ];
  const { call } = await shell({ grants });
  await call(targets.map((target, index) => `ln -s ${target} ${index}.env`).join(';'));
  expect(
    await run('cat README.md .env ../lib/.env ../lib/app/.env ../settings 2>/dev/null', { grants }),
  ).toBe('# Shop\n');
  expect(await run('echo fine | cat', { grants: { write: [] }, cwd: '/' })).toBe('fine\n');
});

test("git's ignore list is copied in, but not what a link in its place leads to", async () => {
  const { run, user, home, project } = sandboxOn();
  const list = join(project, 'gitignore');
  appendFileSync(join(user, '.gitconfig'), `[core]\nexcludesfile = ${list}\n`);
  putFiles(user, { '.gatehouse/ignore': 'own', '.ssh/ignore': 'key', 'code/shop/gitignore': '*.swp' });
  expect(await run('cat ~/.config/git/ignore')).toBe('*.swp\n.env\n');
  for (const command of [
    ...[`${home}/ignore`, `${user}/.ssh/ignore`, `${user}/diary.txt`].map((path) => `ln -s ${path}`),
    'mkfifo',
  ]) {
    execSync(`rm ${list}; ${command} ${list}`);
    expect([command, await run('cat ~/.config/git/ignore')]).toEqual([command, '\n.env\n']);
  }
});

test("wide grants leave out the home's secrets and its protected places", async () => {
  const { shell, user, readHome, putBack } = sandboxOn();
  putFiles(user, {
    '.bashrc': 'ok',
    '.claude/settings.json': 'ok',
    'dotfiles/zshrc': 'ok',
    'a/b/c/.env': PASSWORD,
  });
  symlinkSync('dotfiles/zshrc', join(user, '.zshrc'));
  const { call, program } = await shell({ grants: { wide: true, write: [] }, cwd: user });
  expect(await call('cat diary.txt code/shop/.env a/b/c/.env 2>/dev/null; echo new > notes.txt')).toBe(
    'dear diary',
  );
  expect([readHome('notes.txt'), putBack]).toEqual(['new\n', []]);

  putFiles(user, { '.claude/commands/mine.md': 'ok' });
  await call(
    'for f in .bashrc .zshrc .zshenv .claude/settings.json .claude/commands/mine.md; do echo evil > $f; done',
  );
  await call(
    'mv .claude old; rm .bashrc; ln -sf notes.txt .zshrc; mkdir -p e/autostart; echo evil > e/autostart/a; ln -s e .config',
  );
  expect(['.bashrc', '.zshrc', '.claude/settings.json', '.claude/commands/mine.md'].map(readHome)).toEqual([
    'ok',
    'ok',
    'ok',
    'ok',
  ]);
  expect(['.zshenv', '.config'].filter((name) => existsSync(join(user, name)))).toEqual([]);

  expect(await program.isOutdated()).toBe(false);
  putFiles(user, { saved: 'mine' });
  renameSync(join(user, 'saved'), join(user, '.bashrc'));
  expect(await program.isOutdated()).toBe(true);
});
