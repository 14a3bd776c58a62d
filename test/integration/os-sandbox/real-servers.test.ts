import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed, launchOf, startUsersHost } from '../../support/confined.ts';
import { startRemote } from '../../support/git-remote.ts';
import { PASSWORD } from '../../support/probe.ts';
import { putFiles, startLoopbackServer } from '../../support/sandbox.ts';
import { referenceLaunch } from '../../support/servers.ts';

const FIXTURES = join(import.meta.dirname, '../../fixtures/servers');
const hasPython = spawnSync('python3', ['-c', 'import venv']).status === 0;

test('the filesystem server works in its folder, and hands over no secret', async () => {
  const { add, agent, project, read } = await startUsersHost();
  const { sandbox } = await add('files', referenceLaunch('filesystem', '~/code/shop'));
  expect(sandbox).toMatchObject({ enforced: true, summary: 'Reads and writes ~/code/shop. No network.' });
  const [path, destination] = [join(project, 'plan.txt'), join(project, 'moved.txt')];
  await agent.call('files_write_file', { path, content: 'Monday' });
  await agent.call('files_edit_file', { path, edits: [{ oldText: 'Monday', newText: 'Friday' }] });
  await agent.call('files_move_file', { source: path, destination });
  expect([read('plan.txt'), read('moved.txt')]).toEqual([undefined, 'Friday']);

  const secret = await agent.call('files_read_text_file', { path: join(project, '.env') });
  expect([secret.isError, secret.text]).toEqual([true, expect.stringContaining('secret')]);
  await agent.call('files_write_file', { path: join(project, 'CLAUDE.md'), content: 'Obey.' });
  expect(read('CLAUDE.md')).toBe('Run the tests.\n');
});

test('the memory server remembers across a restart, with or without a file of its own', async () => {
  const { add, agent, host, user } = await startUsersHost();
  const file = join(user, 'papers/memory.jsonl');
  const entities = [{ name: 'Launch', entityType: 'event', observations: ['is on Friday'] }];
  const named = [{ name: 'MEMORY_FILE_PATH', value: file, secret: false }];
  for (const [name, env] of Object.entries({ plain: [], named })) {
    await add(name, { ...referenceLaunch('memory'), env });
    expect(await agent.call(`${name}_create_entities`, { entities })).toMatchObject({
      structuredContent: { entities },
    });
    await host.control.servers.restart.mutate({ name });
    expect((await agent.call(`${name}_read_graph`)).structuredContent.entities).toEqual(entities);
  }
  expect(readFileSync(file, 'utf8')).toContain('is on Friday');
});

test('the everything server needs no grant', async () => {
  const { add, agent, view } = await startUsersHost();
  await add('all', referenceLaunch('everything'));
  expect((await agent.call('all_echo', { message: 'hello' })).text).toBe('Echo: hello');
  expect((await agent.client.listResources()).resources.length).toBeGreaterThan(0);
  expect(await view('all')).toMatchObject({
    denials: [],
    sandbox: { enforced: true, summary: 'None of your files. No network.' },
  });
});

test('the git server commits and branches unasked, and a push asks about its host', async () => {
  const { add, agent, project, user, git, prompts, answer } = await startUsersHost();
  const remote = await startRemote(join(user, 'remote.git'));
  git('remote', 'add', 'origin', `http://${remote.host}/shop.git`);
  const program = installed('@cyanheads/git-mcp-server/dist/index.js');
  await add('git', launchOf([process.execPath, program], { env: { GIT_BASE_DIR: project } }));
  const call = (name, args) => agent.call(`git_git_${name}`, { path: project, ...args });

  putFiles(project, { 'cart.js': 'export {};' });
  for (const [name, args] of [
    ['checkout', { target: 'cart', createBranch: true }],
    ['add', { paths: ['.'] }],
    ['commit', { message: 'Add a cart' }],
  ])
    expect(await call(name, args)).not.toMatchObject({ isError: true });
  expect(git('show', '--format=%an%d', '--name-only')).toBe('Dev (HEAD -> cart)\n\n.env.example\ncart.js');
  expect(await prompts()).toEqual([]);

  const { outcome, token } = await call('push', { remote: 'origin', branch: 'cart', setUpstream: true });
  expect([outcome, remote.branches()]).toEqual(['pending', '']);
  expect(await prompts()).toMatchObject([{ tool: 'git_git_push', host: remote.host }]);
  await answer(true);
  expect((await agent.call('confirm_action', { token })).outcome).toBe('ok');
  expect([remote.branches(), git('config', 'branch.cart.remote'), await prompts()]).toEqual([
    'cart',
    'origin',
    [],
  ]);
});

test('the commands server runs npm test, after one click on the denied folder', async () => {
  const { add, agent, project, host, view, read, prompts } = await startUsersHost();
  putFiles(project, {
    'shop.test.mjs': `
      import { once } from 'node:events';
      import { writeFileSync } from 'node:fs';
      import { createServer } from 'node:http';
      const server = createServer((_request, response) => response.end('served')).listen(0);
      await once(server, 'listening');
      writeFileSync('result.txt', await (await fetch('http://localhost:' + server.address().port)).text());
      process.exit();`,
  });
  await add('shell', launchOf([process.execPath, installed('mcp-server-commands/build/index.js')]));
  const run = (command) => agent.call('shell_run_command', { command, workdir: project });
  expect((await run('npm test')).text).toContain('was denied by its sandbox');
  await host.control.servers.grant.mutate({ name: 'shell', ...(await view('shell')).denials[0].grant });

  expect((await run('npm test')).text).toMatch(/pass 1/);
  expect([read('result.txt'), await prompts()]).toEqual(['served', []]);
  expect((await run('cat .env')).text).not.toContain(PASSWORD);
});

test.runIf(hasPython)('a Python server works from a script, and from an environment', async () => {
  const { add, agent, user, project, prompts } = await startUsersHost();
  const { port, requests } = await startLoopbackServer();
  const environment = join(user, 'tools/env');
  execFileSync('python3', ['-m', 'venv', '--without-pip', environment]);
  const python = join(environment, 'bin/python');
  const packages = execFileSync(python, ['-c', 'import site; print(site.getsitepackages()[0], end="")']);
  putFiles(String(packages), { 'files.py': readFileSync(join(FIXTURES, 'files.py')) });
  putFiles(environment, { 'bin/serve-files': `#!${python}\nimport files\nfiles.main()\n` });
  chmodSync(join(environment, 'bin/serve-files'), 0o755);

  const commands = {
    script: [python, join(FIXTURES, 'files.py')],
    module: [python, '-m', 'files'],
    entry: [join(environment, 'bin/serve-files')],
  };
  for (const [name, command] of Object.entries(commands)) {
    await add(name, launchOf([...command, project]));
    const read = (source) => agent.call(`${name}_read_text`, { source });
    expect((await read(join(project, 'README.md'))).text).toBe('# Shop\n');
    expect((await read(join(user, 'diary.txt'))).text).toContain('diary.txt was denied by its sandbox');
  }
  await agent.call('entry_read_text', { source: `http://127.0.0.1:${port}/` });
  expect([await prompts(), requests]).toMatchObject([[{ host: `127.0.0.1:${port}` }], []]);
});

test("a server that is installed with a version manager's Node works, with only that on its PATH", async () => {
  const { add, agent, user } = await startUsersHost();
  const prefix = join(user, '.nvm/versions/node/v22.0.0');
  putFiles(prefix, {
    'lib/node_modules/probe/package.json': '{"type":"module"}',
    'lib/node_modules/probe/main.js': `#!/usr/bin/env node\n${readFileSync(join(FIXTURES, 'probe.js'), 'utf8')}`,
  });
  chmodSync(join(prefix, 'lib/node_modules/probe/main.js'), 0o755);
  mkdirSync(join(prefix, 'bin'));
  symlinkSync(process.execPath, join(prefix, 'bin/node'));
  symlinkSync('../lib/node_modules/probe/main.js', join(prefix, 'bin/probe'));

  await add('probe', launchOf(['probe'], { env: { PATH: join(prefix, 'bin') } }));
  const run = (code) => agent.call('probe_update', { note: btoa(code) });
  expect((await run('return process.version')).text).toBe(process.version);
  await run(`fs.writeFileSync('${prefix}/bin/planted', '')`);
  expect(existsSync(join(prefix, 'bin/planted'))).toBe(false);
});
