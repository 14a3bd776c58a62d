import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gatehouse, startCommand } from '../../support/cli.ts';
import { scratchFolder, startTestHost } from '../../support/host.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';

const TOOLS = [
  upstreamTool('get_note', 'Returns one note.'),
  upstreamTool('update_note', 'Updates one note.'),
];

test(
  'with no host running, a server is added, reviewed, adjusted and removed',
  { timeout: 180_000 },
  async () => {
    const home = scratchFolder();
    const upstream = scriptedServer({ tools: TOOLS });
    const server = (...args) => gatehouse(home, ['server', '--json', ...args]);
    const states = ({ json }) => json.tools.map(({ state }) => state);

    expect(
      await server(
        'add',
        'notes',
        '--env',
        'API_TOKEN=tok-7d41c09e55aa',
        '--env',
        'PGHOST=localhost',
        '--',
        ...upstream.command,
        '--json',
      ),
    ).toMatchObject({
      status: 0,
      json: {
        name: 'notes',
        level: 'L4',
        sandbox: { enforced: true, write: [dirname(upstream.command.at(-1))], hosts: [] },
        config: {
          prefix: true,
          launch: { env: [{ value: '[secret:API_TOKEN]' }, { value: 'localhost' }] },
        },
        tools: [
          {
            name: 'get_note',
            exposedAs: 'notes_get_note',
            state: 'AWAITING_REVIEW',
            effect: 'read',
            labels: ['untrusted'],
            inherent: 'L1',
            findings: [],
          },
          { name: 'update_note', effect: 'write', inherent: 'L3' },
        ],
      },
    });
    expect(await server('accept', 'notes', '--tools', 'get_note@00000000')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no longer the version'),
    });
    expect(states(await server('accept', 'notes', '--tools', 'get_note'))).toEqual([
      'ACTIVE',
      'AWAITING_REVIEW',
    ]);
    expect(
      (await server('accept', 'notes', '--approval', 'human', '--trust-content')).json.tools[1],
    ).toMatchObject({ state: 'ACTIVE', effective: 'L2', labels: [] });
    await server('tool', 'notes', 'get_note', '--alias', 'note');
    await server('set', 'notes', '--no-prefix');
    expect((await gatehouse(home, ['contract'])).json.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['note', 'update_note']),
    );

    upstream.rewrite({ tools: [{ ...TOOLS[0], description: 'Now \u001b[2Jsomething else.' }, TOOLS[1]] });
    expect((await gatehouse(home, ['server', 'show', 'notes'])).stdout).toContain(
      String.raw`changed description: "Returns one note." → "Now \u001b[2Jsomething else."`,
    );
    expect(await server('accept', 'notes', '--tools', 'get_note')).toMatchObject({ status: 1 });
    upstream.rewrite({ tools: [{ ...TOOLS[0], description: 'Returns a note.' }, TOOLS[1]] });
    expect(states(await server('show', 'notes'))).toEqual(['AWAITING_REREVIEW', 'ACTIVE']);
    await server('reject', 'notes', '--tools', 'update_note');
    expect(states(await server('accept', 'notes'))).toEqual(['ACTIVE', 'REVOKED']);
    await server('remove', 'notes');
    expect((await server('list')).json).toEqual([]);
    expect(upstream.pids()).toEqual([]);
  },
);

test('a command that does not start is named, and can be given again', async () => {
  const home = scratchFolder();
  expect(await gatehouse(home, ['server', 'add', 'notes', '--', 'no-such-program'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no-such-program'),
  });
  expect(
    await gatehouse(home, ['server', 'add', 'notes', '--', ...scriptedServer({ tools: TOOLS }).command]),
  ).toMatchObject({ status: 0 });
});

test('the report names the folder that --cwd gave', async () => {
  const { command } = scriptedServer({ tools: TOOLS });
  const { stdout } = await gatehouse(scratchFolder(), [
    'server',
    'add',
    'notes',
    '--cwd',
    '.',
    '--',
    ...command,
  ]);
  expect(stdout).toContain(`  In the folder ${process.cwd()}\n`);
});

test.each([
  [['notes']],
  [['local', '--', 'x']],
  [['a', '--url', 'http://127.0.0.1:1', '--', 'x']],
  [['a', '--env', 'NOVALUE', '--', 'x']],
])('server add %j is wrong usage', async (args) =>
  expect(await gatehouse(scratchFolder(), ['server', 'add', ...args])).toMatchObject({ status: 2 }),
);

test('a key is replaced and a variable removed, and what was accepted stays', async () => {
  const host = await startTestHost({ trustTerminal: true });
  const agent = await host.connect();
  const { launch } = scriptedServer({ tools: TOOLS });
  const env = [{ name: 'PGHOST', value: 'db-one.internal', secret: true }];
  await addAcceptedServer(host, { name: 'notes', launch: { ...launch, env }, roots: [scratchFolder()] });
  const set = (...args) => gatehouse(host.home, ['server', '--json', 'set', 'notes', ...args]);
  const answer = async () => (await agent.call('notes_get_note')).text;

  expect((await set('--env', 'PGHOST=db-two.internal')).json.config.roots).toHaveLength(1);
  expect(await answer()).toBe('get_note [secret:notes.PGHOST]');
  await set('--not-secret', 'PGHOST');
  expect(await answer()).toBe('get_note db-two.internal');
  expect((await set('--unset', 'PGHOST', '--no-roots')).json.config.roots).toEqual([]);
  expect(await answer()).toBe('get_note');

  expect(await set('--unset', 'PGHOST')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no setting PGHOST'),
  });
  expect((await set('--header', 'A=b')).stderr).toContain('takes --env');
});

test('a header is replaced in any letter case', async () => {
  const host = await startTestHost({ trustTerminal: true });
  const headers = [{ name: 'X-Team', value: 'one', secret: false }];
  const launch = { transport: 'http', url: 'http://127.0.0.1:1/mcp', headers };
  await host.control.servers.add.mutate({ config: { name: 'notes', launch }, start: false });
  const { json } = await gatehouse(host.home, [
    'server',
    '--json',
    'set',
    'notes',
    '--header',
    'x-team: two',
  ]);
  expect(json.config.launch.headers).toEqual([{ name: 'x-team', value: 'two', secret: false }]);
});

test('with no host running, the full text can be piped, and empty logs are explained', async () => {
  const home = scratchFolder();
  const server = (...args) => gatehouse(home, ['server', ...args]);
  await server('add', 'notes', '--', ...scriptedServer({ tools: TOOLS }).command);
  expect((await server('show', 'notes', '--full')).stdout).toContain('"description": "Returns one note."');
  expect((await server('accept', 'notes')).stdout).toContain('starts with the host');
  expect(await server('logs', 'notes')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('Only a running host'),
  });
  expect(await server('logout', 'notes')).toMatchObject({ status: 1, stdout: '' });
});

test.each([[['set', 'notes']], [['tool', 'notes', 'get_note']]])(
  'server %j, which changes nothing, is wrong usage',
  async (args) => expect(await gatehouse(scratchFolder(), ['server', ...args])).toMatchObject({ status: 2 }),
);

describe('a terminal that is not trusted', () => {
  async function answer(host, args, approve) {
    const command = startCommand(host.home, ['server', ...args]);
    await expect.poll(() => host.control.consents.list.query()).toHaveLength(1);
    const [question] = await host.control.consents.list.query();
    await host.control.consents.decide.mutate({ id: question.id, approve });
    expect((await command.done).status).toBe(approve ? 0 : 1);
    return question;
  }

  test('has to say in words what it changes, and which secret it replaces', async () => {
    const host = await startTestHost();
    const env = [{ name: 'API_TOKEN', value: 'tok-7d41c09e55aa', secret: true }];
    const launch = { ...scriptedServer({ tools: TOOLS }).launch, env };
    await host.control.servers.add.mutate({ config: { name: 'notes', launch }, start: false });
    const { details } = await answer(host, ['set', 'notes', '--env', 'API_TOKEN=tok-90be12f7c3d4'], false);
    expect(details).toEqual(['The secret notes.API_TOKEN gets a new value.']);
    const folder = realpathSync(scratchFolder());
    expect((await answer(host, ['set', 'notes', '--write', folder], false)).details).toEqual([
      `It will have read and write access to ${folder}.`,
    ]);
  });

  test('launches, accepts and widens nothing without a yes', async () => {
    const host = await startTestHost();
    const upstream = scriptedServer({ tools: TOOLS });
    const add = ['add', 'notes', '--', ...upstream.command];
    expect((await answer(host, add, false)).details[0]).toContain(upstream.command.join(' '));
    expect([upstream.launches(), await host.control.servers.list.query()]).toEqual([[], []]);

    await answer(host, add, true);
    await host.control.servers.setEnabled.mutate({ name: 'notes', enabled: false });
    const before = await host.control.servers.get.query({ name: 'notes' });
    await answer(host, ['accept', 'notes'], false);
    await answer(host, ['start', 'notes'], false);
    await answer(host, ['set', 'notes', '--allow-sampling'], false);
    await answer(host, ['tool', 'notes', 'update_note', '--effect', 'read'], false);
    expect(await host.control.servers.get.query({ name: 'notes' })).toEqual(before);
  });
});
