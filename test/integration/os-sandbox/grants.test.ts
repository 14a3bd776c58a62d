import { chmodSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { gatehouse } from '../../support/cli.ts';
import { launchOf, startUsersHost } from '../../support/confined.ts';
import { answerConsent, startTestHost } from '../../support/host.ts';
import { startProbe, userMachine } from '../../support/probe.ts';
import { putFiles, startLoopbackServer } from '../../support/sandbox.ts';
import { addAcceptedServer, referenceLaunch } from '../../support/servers.ts';

const FIXTURES = join(import.meta.dirname, '../../fixtures');
const PROBE = join(FIXTURES, 'servers/probe.js');

/** Runs `gatehouse server`, and answers in the window its request for approval, which must show `text`. */
function changeServer(host, [command, ...args], approve, text) {
  const running = gatehouse(host.home, ['server', command, 'probe', '--json', ...args]);
  return answerConsent(host, running, approve, async (consent) =>
    expect(JSON.stringify(consent)).toContain(text),
  );
}

test('the flags of server add add to what is proposed', async () => {
  const { host, user, project } = await startUsersHost();
  const args = [
    'add',
    '--read',
    '~/papers',
    '--host',
    'API.example.org:443',
    '--',
    process.execPath,
    PROBE,
    project,
  ];
  await changeServer(host, args, true, 'Reads and writes ~/code/shop. Reads ~/papers.');
  expect((await gatehouse(host.home, ['server', 'show', 'probe', '--json'])).json.sandbox).toMatchObject({
    enforced: true,
    read: [join(user, 'papers')],
    write: [project],
    hosts: ['api.example.org:443'],
  });
});

test('server set widens, revokes and resets grants, with approval', async () => {
  const { host, user, project, view } = await startUsersHost();
  const papers = join(user, 'papers');
  const config = { name: 'probe', launch: launchOf(['serve', project]), sandbox: { hosts: ['example.org'] } };
  await host.control.servers.add.mutate({ config, start: false });
  async function set(flags, approve, text) {
    await changeServer(host, ['set', ...flags], approve, text);
    return view('probe');
  }

  expect((await set(['--write', papers], false, 'papers')).sandbox.write).toEqual([project]);
  const swap = ['--write', papers, '--revoke', 'example.org', '--revoke', project];
  expect((await set(swap, true, 'papers')).sandbox).toMatchObject({ write: [papers], hosts: [] });
  expect(await set(['--reset-grants', '--no-sandbox'], true, 'sandbox')).toMatchObject({
    level: 'L4',
    sandbox: { enforced: false, write: [project] },
  });
});

test('a change of grants ends its allowances', async () => {
  const { port, requests } = await startLoopbackServer();
  const { run, host, user } = await startProbe();
  const get = async () => (await run(`return get('http://localhost:${port}/')`)).outcome;
  await get();
  await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: '15m' });
  expect([await get(), await get()]).toEqual(['ok', 'ok']);
  await host.control.servers.grant.mutate({ name: 'probe', kind: 'read', value: join(user, 'papers') });
  expect([await get(), requests.length]).toEqual(['pending', 2]);
});

test('grants are proposed from what a launch names', async () => {
  const { host, user, project } = await startUsersHost();
  putFiles(user, { 'data/shop.db': '', 'data/settings.json': '{}', 'tools/main.py': '' });
  const propose = async (args, more) =>
    (await host.control.servers.propose.query({ name: 'any', launch: launchOf(['serve', ...args], more) }))
      .summary;
  const [nothing, shop] = ['None of your files. No network.', 'Reads and writes ~/code/shop. No network.'];
  const cases = [
    [[], {}, nothing],
    [[project], {}, shop],
    [['--folder=~/code/shop'], {}, shop],
    [['${HOME}/code/shop'], {}, shop],
    [['.'], { cwd: project }, shop],
    [[], { env: { PROJECT: project } }, shop],
    [['--read-only', project], {}, 'Reads ~/code/shop. No network.'],
    [[`${project},${user}/papers`], {}, 'Reads and writes ~/code/shop, ~/papers. No network.'],
    [[`sqlite:///${user}/data/shop.db`], {}, 'Reads and writes ~/data. No network.'],
    [['~/notes.db'], {}, 'Reads and writes ~/notes.db. No network.'],
    [['~/data/settings.json'], {}, 'Reads ~/data/settings.json. No network.'],
    [['~/code/shop/.env', '~/.ssh'], {}, nothing],
    [['postgres://db.example.org/shop'], {}, 'None of your files. Connects to db.example.org:5432.'],
    [['mcp-remote', 'https://mcp.example.org/sse'], {}, 'None of your files. Connects to mcp.example.org.'],
    [['https://example.org/', '/api/v1', '/', '/etc', '~/tools/main.py', '~/.gatehouse'], {}, nothing],
    [[], { env: { PATH: project, HOME: user } }, nothing],
  ];
  for (const [args, more, summary] of cases)
    expect([args, await propose(args, more)]).toEqual([args, summary]);
});

test('a launcher that hands the work on is shown as not contained', async () => {
  const { host } = await startUsersHost();
  const config = { name: 'boxed', launch: launchOf(['docker', 'run', '-i', '--rm', 'mcp/time']) };
  expect(await host.control.servers.add.mutate({ config, start: false })).toMatchObject({
    sandbox: { enforced: false, summary: expect.stringContaining('docker runs it outside') },
    reasons: expect.arrayContaining([
      expect.objectContaining({ text: expect.stringContaining('Not sandboxed') }),
    ]),
  });
});

test('a server from format 1 runs with wide grants, until they are narrowed', async () => {
  const home = join(userMachine().user, '.gatehouse');
  cpSync(join(FIXTURES, 'homes/format-1/home'), home, { recursive: true });
  const host = await startTestHost({ home });
  await host.control.pause.set.mutate({ paused: false });
  const agent = await host.connect({ maxRisk: 'L5' });
  expect((await agent.call('news_get_news')).text).toContain('Rain in Bergen');
  expect(await host.control.servers.get.query({ name: 'news' })).toMatchObject({
    sandbox: { enforced: true, wide: true, hosts: ['*'] },
    level: 'L4',
  });
  const { json } = await answerConsent(
    host,
    gatehouse(home, ['server', 'set', 'news', '--reset-grants', '--json']),
    true,
  );
  expect(json.sandbox).toMatchObject({ wide: false, hosts: [] });
  expect((await agent.call('news_get_news')).text).toContain('Rain in Bergen');
});

test("wide grants give the user's files and the network, but no secret", async () => {
  const { port } = await startLoopbackServer();
  const { run, user, read } = await startProbe({ sandbox: { wide: true } });
  expect((await run("return sh('cat ~/diary.txt')")).text).toBe('dear diary');
  expect((await run(`return dial(${port}, '127.0.0.1')`)).text).toMatch(/ok$/);
  for (const path of ['.ssh/id_ed25519', '.gatehouse/key.json', 'code/shop/.env']) {
    await run(`fs.writeFileSync('copy', fs.readFileSync('${join(user, path)}'))`);
    expect([path, read('copy')]).toEqual([path, undefined]);
  }
});

test.runIf(process.platform === 'linux')(
  'with no sandbox it says so, and still checks paths against both lists',
  async () => {
    const { user, project, read } = userMachine();
    putFiles(user, { bwrap: '#!/bin/sh\necho No permission for a namespace >&2; exit 1' });
    chmodSync(join(user, 'bwrap'), 0o755);
    vi.stubEnv('GATEHOUSE_BWRAP', join(user, 'bwrap'));
    onTestFinished(() => void vi.unstubAllEnvs());
    const host = await startTestHost({ home: join(user, '.gatehouse') });
    const launch = referenceLaunch('filesystem', project);
    const { sandbox, reasons } = await addAcceptedServer(
      host,
      { name: 'files', launch },
      { approval: 'none' },
    );
    expect(sandbox.enforced).toBe(false);
    expect(reasons.map(({ text }) => text).join()).toMatch(/Not sandboxed.*No permission for a namespace/);
    const probe = await addAcceptedServer(host, {
      name: 'probe',
      launch: launchOf([process.execPath, PROBE]),
    });
    expect(probe.tools.find(({ name }) => name === 'fetch').labels).toContain('outbound');
    expect((await gatehouse(host.home, ['doctor'])).stdout).toMatch(/all of your rights[^]*apparmor/);

    const agent = await host.connect({ maxRisk: 'L5', holdSeconds: 0, flowGuard: 'watch' });
    const write = async (name) =>
      (await agent.call('files_write_file', { path: join(project, name), content: 'new' })).outcome;
    expect((await agent.call('files_read_text_file', { path: join(project, '.env') })).outcome).toBe(
      'blocked',
    );
    expect([await write('CLAUDE.md'), await write('notes.txt')]).toEqual(['pending', 'ok']);
    expect([read('CLAUDE.md'), read('notes.txt')]).toEqual(['Run the tests.\n', 'new']);
  },
);
