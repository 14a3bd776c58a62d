import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { gatehouse, serve, startCommand, toolFile } from '../support/cli.ts';
import { ECHO, inDatabase, redeem, SAVE_NOTE, scratchFolder } from '../support/host.ts';
import { connectClient } from '../support/mcp-clients.ts';

test('the main job, from the terminal', async () => {
  const home = scratchFolder();
  const host = await serve(home, ['--trust-terminal']);
  const json = async (...args) => (await gatehouse(home, [...args, '--json'])).json;
  expect((await redeem(new URL(host.uiUrl).origin, host.uiUrl)).status).toBe(200);
  expect(await json('open')).toMatchObject({ uiUrl: expect.stringContaining('#ticket=') });

  const file = toolFile(SAVE_NOTE);
  expect(await json('tool', 'risk', file)).toMatchObject([
    { name: 'save_note', inherent: 'L4', effective: 'L3', reasons: [expect.stringContaining('write files')] },
  ]);
  expect(await json('tool', 'add', file, '--publish')).toMatchObject([
    { name: 'save_note', state: 'ACTIVE', inherent: 'L4', effective: 'L3' },
  ]);
  const { token } = await json(
    'agent',
    'add',
    'coder',
    '--tools',
    'local/*',
    '--scopes',
    'local:read,local:write',
    '--max-risk',
    'l4',
  );
  const agent = await connectClient(host.mcpUrl, token);

  const args = { file: 'note.txt', text: 'from \u001b[2J\u009b the terminal' };
  for (const answer of ['deny', 'approve']) {
    const call = agent.call('save_note', args);
    await expect
      .poll(() => json('approvals', 'list'))
      .toMatchObject([
        {
          agent: 'coder',
          tool: 'save_note',
          arguments: args,
          reasons: [expect.stringContaining('L4'), expect.stringContaining('untrusted')],
        },
      ]);
    const { stdout } = await gatehouse(home, ['approvals', 'list']);
    expect(stdout).toContain(String.raw`from \u001b[2J<U+009B> the terminal`);
    await json('approvals', answer, stdout.split(' ')[0]);
    await call;
  }
  expect(readFileSync(join(home, 'workspace', 'note.txt'), 'utf8')).toBe(args.text);

  host.child.kill();
  expect(await host.done).toMatchObject({ status: 0 });
  const rows = (await gatehouse(home, ['audit', 'export'])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const facts = {
    type: 'call',
    ts: expect.any(String),
    callId: expect.any(String),
    tool: 'save_note',
    arguments: args,
    durationMs: expect.any(Number),
    inherent: 'L4',
  };
  expect(rows.filter((row) => row.type === 'call' && row.agent === 'coder')).toMatchObject([
    { ...facts, outcome: 'denied' },
    { ...facts, outcome: 'ok' },
  ]);
  expect(await json('audit', 'verify')).toMatchObject({ ok: true, firstBad: null });
  expect(readFileSync(join(home, 'gatehouse.db'), 'latin1')).not.toContain(token);
});

describe('with no host running', () => {
  test('tools are added, exported, switched and removed', async () => {
    const home = scratchFolder();
    const tool = async (...args) => (await gatehouse(home, ['tool', ...args, '--json'])).json;
    const mine = async () => (await tool('list')).filter(({ builtIn }) => !builtIn);
    await tool('add', toolFile({ ...ECHO, 'x-team': { owner: null } }), '--publish');
    const exported = await tool('export', 'ECHO');
    expect(exported).toMatchObject({
      name: 'echo',
      code: ECHO.code,
      draft: false,
      'x-team': { owner: null },
    });
    const [{ fingerprint }] = await mine();
    expect(await tool('disable', 'echo')).toMatchObject({ enabled: false, withheld: 'It is disabled.' });
    expect(await tool('enable', 'local/echo')).toMatchObject({ enabled: true, withheld: null });
    await tool('remove', 'echo');
    expect(await mine()).toEqual([]);
    await tool('add', toolFile(exported), '--publish');
    expect(await mine()).toMatchObject([{ fingerprint }]);
  });

  test('tool run gives the result, the console and errors at their line', async () => {
    const home = scratchFolder();
    const file = toolFile({
      ...ECHO,
      code: 'console.log("got", text);\nif (text === "bad") null.x;\nreturn { text };',
    });
    expect(await gatehouse(home, ['tool', 'run', file, '--json'])).toMatchObject({
      status: 0,
      json: { ok: true, result: { text: 'hello' }, error: null, logs: ['got hello'] },
    });
    expect(await gatehouse(home, ['tool', 'run', file, '--args', '{"text":"bad"}', '--json'])).toMatchObject({
      status: 1,
      json: { ok: false, error: expect.stringContaining('line 2'), logs: ['got bad'] },
    });
  });

  test('commands at the same time take turns, also in a home too deep for a socket', async () => {
    const home = join(scratchFolder(), 'deep'.repeat(30));
    const names = ['a', 'b', 'c', 'd'];
    await Promise.all(
      names.map((name) =>
        gatehouse(home, ['secret', 'set', name.toUpperCase()], { input: `value-${name}\r\n` }),
      ),
    );
    await serve(home);
    expect((await gatehouse(home, ['secret', 'list', '--json'])).json.map(({ name }) => name)).toEqual([
      'A',
      'B',
      'C',
      'D',
    ]);
    expect((await gatehouse(home, ['audit', 'verify'])).status).toBe(0);
  });

  test('with no display, the bare command says so and serves', async () => {
    const command = startCommand(scratchFolder(), [], { env: { GATEHOUSE_PORT: '0' } });
    await expect.poll(() => command.printed.stdout).toContain('/mcp');
    expect(command.printed.stderr).toContain('There is no display');
  });
});

describe('bad input', () => {
  test.each([
    [['tool', 'frobnicate']],
    [['srve']],
    [['serve', '--port', 'high']],
    [['agent', 'add', 'a']],
    [['agent', 'add', 'a', '--tools', 'echo']],
    [['agent', 'add', 'a', '--tools', '*', '--max-risk', 'L9']],
    [['agent', 'add', '(author)', '--tools', '*']],
    [['tool', 'run', 'a.json', '--args', '[1]']],
  ])('%j is wrong usage', async (args) => {
    expect(await gatehouse(scratchFolder(), args)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('error:'),
    });
  });

  test('one bad tool or file does not stop the others', async () => {
    const bundle = toolFile([
      { ...ECHO, name: 'bad', params: [{ name: 'n', type: 'FLOAT' }] },
      ECHO,
      { name: 'typo', code: '\n\nreturn (;' },
    ]);
    const utf16 = toolFile(Buffer.from('\ufeff{}', 'utf16le'));
    const huge = toolFile(Buffer.alloc(17 * 2 ** 20, ' '));
    const { status, json, stderr } = await gatehouse(scratchFolder(), [
      'tool',
      'add',
      'absent.json',
      utf16,
      huge,
      bundle,
      '--json',
    ]);
    expect({ status, json }).toMatchObject({
      status: 1,
      json: [
        { name: 'echo', error: null },
        { name: 'typo', state: 'DRAFT' },
      ],
    });
    expect(stderr.trim().split('\n')).toEqual(
      [
        /absent\.json: there is no such file/,
        /not UTF-8/,
        /limit of 16 MB/,
        /tool 1 \(bad\): params\[0\]\.type: must be one of STRING/,
        /typo: code: .*line 3/,
      ].map((line) => expect.stringMatching(line)),
    );
  });

  test('a taken port and a second host leave the first one serving', async () => {
    const home = scratchFolder();
    const host = await serve(home);
    const { port } = new URL(host.mcpUrl);
    expect(await gatehouse(scratchFolder(), ['serve', '--port', port])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`Port ${port} is already in use`),
    });
    expect(await gatehouse(home, ['serve', '--port', '0'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('already running'),
    });
    expect((await gatehouse(home, ['doctor'])).stdout).toContain(host.mcpUrl);
  });

  test.each([
    [
      'from a newer version',
      (home) => inDatabase(home, (database) => database.pragma('user_version = 999')),
      /newer version of Gatehouse/,
    ],
    [
      'that is damaged',
      (home) => writeFileSync(join(home, 'gatehouse.db'), 'not a database'.repeat(100)),
      /Cannot open the database/,
    ],
  ])('a database %s is named and left as it is', async (_what, spoil, cause) => {
    const home = scratchFolder();
    await gatehouse(home, ['tool', 'list']);
    spoil(home);
    const before = readFileSync(join(home, 'gatehouse.db'));
    for (const args of [
      ['serve', '--port', '0'],
      ['tool', 'list'],
    ]) {
      expect(await gatehouse(home, args)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
    }
    expect(readFileSync(join(home, 'gatehouse.db')).equals(before)).toBe(true);
  });
});
