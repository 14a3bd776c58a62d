import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { gatehouse } from '../../support/cli.ts';
import { BIN, start, startHooked } from '../../support/hooks.ts';
import { PASSWORD, SSH_KEY } from '../../support/probe.ts';
import { putFiles } from '../../support/sandbox.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
const get = (url) => `node -e "fetch('${url}').then((r) => r.text()).then(console.log)"`;
const serve = (port) => `require('http').createServer((_, r) => r.end('dev page')).listen(${port})`;
const pageAt = (port) =>
  fetch(`http://127.0.0.1:${port}`).then(
    (reply) => reply.text(),
    () => 'closed',
  );

async function startMock() {
  const requests = [];
  const server = createServer(({ url }, response) => requests.push(url) && response.end('from the mock'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, port: server.address().port, close: () => once(server.close(), 'close') };
}

async function freePort() {
  const mock = await startMock();
  await mock.close();
  return mock.port;
}

test('tests and commits run unasked, with their output and status, and can be undone', async () => {
  const { conversation, host, git, read } = await startHooked();
  const claude = await conversation();
  const work = await claude.bash(
    'echo more >> README.md && npm test >/dev/null && git commit -qam More && echo done',
  );
  expect(work).toMatchObject({ status: 0, stdout: 'done\n', stderr: '', asked: [] });
  expect(git('log', '-1', '--format=%an %s')).toBe('Dev More');
  expect(await claude.bash("printf 'é'; echo bad >&2; exit 7")).toMatchObject({
    status: 7,
    stdout: 'é',
    stderr: 'bad\n',
  });
  expect((await claude.bash('seq 200000')).stdout.split('\n')).toHaveLength(200_001);
  expect((await host.rows({ types: ['call'] })).map(({ outcome }) => outcome)).toEqual(['ok', 'error', 'ok']);
  await host.control.changes.undo.mutate({ agent: 'coder' });
  expect([read('README.md'), git('log', '-1', '--format=%s')]).toEqual(['# Shop\n', 'Start']);
});

test("a command gets no secret, none of the client's keys, and no write outside the project", async () => {
  const { conversation, user, home, project } = await startHooked();
  writeFileSync(join(project, 'ci.js'), TOKEN);
  const claude = await conversation({ env: { MODEL_ACCESS: 'from the client' } });
  const { text, stderr } = await claude.bash(
    `env; cat ci.js .env ${user}/.ssh/id_ed25519 ${user}/diary.txt ${home}/key.json; touch ${user}/papers/new`,
  );
  for (const secret of [PASSWORD, SSH_KEY, TOKEN, 'from the client', 'dear diary'])
    expect(text).not.toContain(secret);
  expect(stderr).toMatch(/diary\.txt was denied by its sandbox.*GATEHOUSE_SANDBOX=off/);
  expect(existsSync(join(user, 'papers/new'))).toBe(false);

  writeFileSync(join(project, '.env.local'), PASSWORD);
  expect((await claude.bash('cat .env.local')).text).not.toContain(PASSWORD);
});

test('the settings where Claude Code started are read-only too, and their new folders are not in the way', async () => {
  const { conversation, read, project, git, host } = await startHooked();
  putFiles(project, { 'web/index.js': '', '.gitignore': '.env*' });
  git('add', '.');
  git('commit', '-qm', 'Add a page');
  const claude = await conversation({ cwd: join(project, 'web') });
  const off = "mkdir -p .claude; echo '{}' > .claude/settings.local.json";
  expect((await claude.bash(off)).stderr).toContain('Read-only file system');
  expect(read('web/.claude/settings.local.json')).toBeUndefined();
  expect(JSON.stringify(await host.control.changes.list.query({}))).not.toContain('.claude');
  expect(git('status', '--porcelain')).toBe('');
  expect(await claude.bash('cd .. && touch a && git stash -uq && touch b && git clean -fdq')).toMatchObject({
    status: 0,
    stderr: '',
  });
  putFiles(project, { '.claude/settings.json': '{}' });
  expect(git('status', '--porcelain', '-uall')).toBe('?? .claude/settings.json');
});

test("a command cannot turn the hooks off, or use Gatehouse's command or port", async () => {
  const { conversation, read, host, project } = await startHooked();
  const claude = await conversation();
  const off = `mkdir -p .claude; echo '{"disableAllHooks":true}' > .claude/settings.local.json`;
  const tried = await claude.bash(`rm -r .claude; mv .claude old; ${off}; cat .claude/settings.local.json`);
  expect([tried.stdout, tried.asked, read('.claude/settings.local.json')]).toEqual(['', [], undefined]);
  const reload = () => claude.send('ConfigChange', { source: 'local_settings' });
  expect(await reload()).toMatchObject({ status: 0, stdout: '' });
  const other = 'mkdir .codex; echo features.hooks=false > .codex/config.toml';
  const waited = await claude.bash(`${other}; while [ -e .codex/config.toml ]; do sleep 0.05; done`);
  expect([waited.asked.length, read('.codex/config.toml')]).toEqual([1, undefined]);
  expect((await reload()).decision).toBe('block');
  putFiles(project, { '.gemini/settings.json': '{}' });
  expect((await claude.bash('rm -r .gemini')).stderr).toContain('Read-only file system');
  expect(await claude.bash('gatehouse agent set coder --max-risk L5', 'once')).toMatchObject({
    isDenied: true,
    asked: [],
  });
  expect(await claude.bash(get(host.mcpUrl), 'once')).toMatchObject({
    asked: [],
    text: expect.stringContaining('did not allow'),
  });
});

test('a connection asks, and an allowance covers that command alone', async () => {
  const { conversation } = await startHooked();
  const { port, requests } = await startMock();
  const claude = await conversation();
  const command = get(`http://localhost:${port}/a`);
  expect((await claude.bash(command)).asked).toMatchObject([{ tool: 'Bash', host: `localhost:${port}` }]);
  expect(requests).toEqual([]);
  expect((await claude.bash(command, 'allow')).stdout).toBe('from the mock\n');
  expect((await claude.bash(command)).asked).toEqual([]);
  expect((await claude.bash(get(`http://localhost:${port}/b`))).asked).toHaveLength(1);
  expect(requests).toEqual(['/a', '/a']);
});

test('a dev server opens on this machine and to later commands, and ends with the conversation', async () => {
  const { conversation } = await startHooked();
  const [claude, port] = [await conversation(), await freePort()];
  await claude.bash(`node -e "${serve(port)}" &`);
  await expect.poll(() => pageAt(port)).toBe('dev page');
  expect(await claude.bash(get(`http://localhost:${port}`))).toMatchObject({
    stdout: 'dev page\n',
    asked: [],
  });
  await claude.send('SessionEnd', { reason: 'other' });
  await expect.poll(() => pageAt(port)).toBe('closed');
});

test('a long command holds up neither another conversation nor an undo, and ends when its client stops it', async () => {
  const { conversation, host, read } = await startHooked();
  const [one, other, port] = [await conversation(), await conversation(), await freePort()];
  let running;
  await one.tool(
    'Bash',
    { command: `node -e "${serve(port)}"`, run_in_background: true },
    (input) => void (running = one.inShell(input)),
  );
  await expect.poll(() => pageAt(port)).toBe('dev page');
  await other.write('a.txt', 'a');
  await host.control.changes.undo.mutate({ agent: 'coder' });
  expect([read('a.txt'), await pageAt(port)]).toEqual([undefined, 'dev page']);
  running.kill();
  await expect.poll(() => pageAt(port)).toBe('closed');
});

test('a command that the client never runs does not run', async () => {
  const { conversation, host, read } = await startHooked();
  const claude = await conversation();
  const { updatedInput } = await claude.send('PreToolUse', {
    tool_name: 'Bash',
    tool_input: { command: 'touch ran', timeout: 5 },
  });
  expect(updatedInput).toEqual({ command: expect.stringMatching(/^exec .*\ntouch ran$/), timeout: 5 });
  await claude.send('SessionEnd', {});
  await expect.poll(() => host.rows({ types: ['call'] })).toMatchObject([{ outcome: 'cancelled' }]);
  expect((await claude.inShell(updatedInput).done).status).not.toBe(0);
  expect(read('ran')).toBeUndefined();
});

test('a command has no input, and can open its output by name', async () => {
  const claude = await (await startHooked()).conversation();
  const ran = await claude.bash('test -c /dev/stdin && echo out | tee /dev/stderr > /dev/stdout');
  expect(ran).toMatchObject({ status: 0, stdout: 'out\n', stderr: 'out\n' });
});

test('a cd lasts until the next command', async () => {
  const { conversation, project } = await startHooked();
  const claude = await conversation();
  await claude.bash('mkdir sub && cd sub');
  expect((await claude.bash('pwd; cd /usr')).stdout).toBe(`${project}/sub\n`);
  expect((await claude.bash('pwd')).stdout).toBe(`${project}\n`);
});

test('a command runs outside the sandbox only with a yes', async () => {
  const { conversation, user } = await startHooked();
  const claude = await conversation();
  expect((await claude.send('SessionStart', { source: 'compact' })).additionalContext).toContain(
    'GATEHOUSE_SANDBOX=off',
  );
  const command = `cd . && GATEHOUSE_SANDBOX=off touch ${user}/papers/new`;
  expect([(await claude.bash(command)).asked.length, existsSync(`${user}/papers/new`)]).toEqual([1, false]);
  expect([(await claude.bash(command, 'once')).status, existsSync(`${user}/papers/new`)]).toEqual([0, true]);
  expect(await claude.bash('GATEHOUSE_SANDBOX=off cat $HOME/.ssh/id_ed25519', 'once')).toMatchObject({
    isDenied: true,
    asked: [],
  });
});

test("a client that was started in the user's own folder gets no shell over all of it", async () => {
  const { conversation, user } = await startHooked();
  expect((await (await conversation({ cwd: user })).bash('rm diary.txt')).asked).toHaveLength(1);
  expect(existsSync(join(user, 'diary.txt'))).toBe(true);
});

test('a commit works in a linked worktree, and a forged link grants nothing', async () => {
  const { conversation, git, user, project } = await startHooked();
  git('worktree', 'add', '-q', join(user, 'code/fix'));
  await (await conversation({ cwd: join(user, 'code/fix') })).bash('git commit -q --allow-empty -m Fix');
  expect(git('log', '-1', '--format=%s', 'fix')).toBe('Fix');
  putFiles(user, { 'code/other/.git': `gitdir: ${project}/.git/worktrees/fix\n` });
  expect(
    (await (await conversation({ cwd: join(user, 'code/other') })).bash(`ls ${project}/.git`)).status,
  ).not.toBe(0);
});

test('gatehouse exec runs a command with its input and grants, and it can be undone', async () => {
  const { home, project, user, host, read, answering } = await startHooked();
  const env = { ...process.env, GATEHOUSE_HOME: home, GREETING: 'hello', API_TOKEN: TOKEN };
  const exec = (args, input, cwd = project) =>
    answering(start(process.execPath, [BIN, 'exec', ...args], { cwd, env, input }).done);
  const script = `cat > note; echo $GREETING $API_TOKEN; cat ${user}/papers/tax.txt`;
  expect(await exec(['--', 'sh', '-c', script], 'typed')).toMatchObject({
    status: 1,
    stdout: 'hello\n',
    stderr: expect.stringContaining('--read'),
  });
  expect(read('note')).toBe('typed');
  expect((await gatehouse(home, ['changes', 'list', '--json'])).json).toMatchObject([
    { agent: '(terminal)', tool: 'exec' },
  ]);
  expect((await exec(['--read', `${user}/papers`, '--', 'sh', '-c', script])).stdout).toBe(
    'hello\ntax return',
  );
  await host.control.changes.undo.mutate({ agent: '(terminal)' });
  expect(read('note')).toBeUndefined();

  const { port, requests } = await startMock();
  const fetching = ['--', 'sh', '-c', get(`http://localhost:${port}/`)];
  expect([(await exec(fetching)).asked.length, requests]).toEqual([1, []]);
  expect(await exec(['--host', `localhost:${port}`, ...fetching])).toMatchObject({
    stdout: 'from the mock\n',
    asked: [],
  });
  expect((await exec(['--read', `${user}/.ssh`, '--', 'true'])).stderr).toContain('holds secrets');
  expect((await exec(['--', 'true'], '', user)).stderr).toContain('too much to grant');
  expect((await exec(['--', 'no-such-program'])).status).toBe(127);

  await host.close();
  expect(
    await start(process.execPath, [BIN, 'exec', '--', 'echo', '--json'], { cwd: project, env }).done,
  ).toEqual({ status: 0, stdout: '--json\n', stderr: '' });
  expect(
    await start(process.execPath, [BIN, 'exec', '--', 'git', 'config', 'core.pager', 'less'], {
      cwd: project,
      env,
    }).done,
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Gatehouse is not running'),
  });
});
