import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { gatehouse, startCommand } from '../../support/cli.ts';
import { answerConsent, inDatabase, scratchFolder, startTestHost } from '../../support/host.ts';
import { scriptedServer, upstreamTool } from '../../support/servers.ts';
import { colleague, setUpFile } from '../../support/set-up.ts';

const TOKEN = 'k-93hf8s7d-of-the-first';
const rowCount = (home) =>
  inDatabase(home, (database) => database.prepare('SELECT count(*) FROM audit').pluck().get());

/** Its launch and its definitions both name the user's folder, and a definition repeats the token. */
function installServer({ user }, token, description = 'Gets an order.') {
  const script = join(user, 'shop/script.json');
  const tools = [
    upstreamTool('get_order', `${description} Orders are in ${user}/shop.`),
    upstreamTool('get_account', `Gets the account of ${token}.`),
  ];
  writeFileSync(script, JSON.stringify({ tools }));
  return [process.execPath, join(import.meta.dirname, '../../fixtures/servers/scripted.js'), script];
}

test('a colleague with another home and another token gets the same reviewed set-up', async () => {
  const [first, second] = [colleague(), colleague()];
  const added = await first.run([
    'server',
    'add',
    'shop',
    '--env',
    `API_TOKEN=${TOKEN}`,
    '--',
    ...installServer(first, TOKEN),
  ]);
  expect(added.stderr).not.toContain('error');
  for (const args of [
    ['server', 'accept', 'shop'],
    ['agent', 'add', 'ci', '--tools', 'shop/*'],
    ['tool', 'disable', 'time_now'],
  ])
    expect(await first.run(args)).toMatchObject({ status: 0 });
  const { stdout: text } = await first.run(['config', 'export']);
  expect(text).not.toContain(TOKEN);
  expect(text).not.toContain(first.user);
  expect(parse(text).servers.shop).toMatchObject({
    env: { API_TOKEN: '${SHOP_API_TOKEN}' },
    sandbox: { write: ['~/shop'] },
  });
  expect((await first.run(['config', 'export', '--json'])).json).toEqual(parse(text));
  const file = setUpFile(text);
  expect(await first.run(['config', 'apply', file, '--check'])).toMatchObject({ status: 0 });

  installServer(second, 'k-0a1b2c3d-of-the-second');
  expect(await second.run(['config', 'apply', file, '--check'])).toMatchObject({ status: 1 });
  const early = await second.run(['config', 'apply', file]);
  expect([early.status, early.stdout]).toEqual([
    1,
    expect.stringContaining('"gatehouse secret set SHOP_API_TOKEN"'),
  ]);
  const env = { SHOP_API_TOKEN: 'k-0a1b2c3d-of-the-second' };
  expect((await second.run(['config', 'apply', file, '--json'], { env })).json).toMatchObject({
    ok: true,
    changes: [],
  });
  const { tools } = (await second.run(['contract', '--agent', 'ci'], { env })).json;
  expect(tools.map(({ name }) => name)).toEqual(['shop_get_account', 'shop_get_order']);
  expect((await second.run(['config', 'export'])).stdout).toBe(text);

  const rows = rowCount(second.home);
  expect(await second.run(['config', 'apply', file], { env })).toMatchObject({
    status: 0,
    stdout: 'Nothing to change.\n',
  });
  expect(rowCount(second.home)).toBe(rows);

  installServer(second, env.SHOP_API_TOKEN, 'Gets any order.');
  const changed = await second.run(['config', 'apply', file], { env });
  expect([changed.status, changed.stdout]).toEqual([
    1,
    expect.stringContaining("Withheld: shop/get_order. Its definition differs from the file's pin."),
  ]);
  expect(await second.run(['config', 'apply', file, '--check'])).toMatchObject({ status: 1 });
}, 120_000);

test('with a host running, it asks once in the window, and nothing starts or changes before the yes', async () => {
  const host = await startTestHost();
  const server = scriptedServer({ tools: [upstreamTool('get_order', 'Gets an order.')] });
  const [command, ...args] = server.command;
  const file = setUpFile({
    servers: { shop: { command, args, definitions: { get_order: null } } },
    agents: { ci: { tools: ['*'], trustedStart: true } },
    rules: [{ id: 'no-prod', hosts: 'prod.example.com', decision: 'deny' }],
  });
  const denied = await answerConsent(
    host,
    gatehouse(host.home, ['config', 'apply', file]),
    false,
    ({ details }) => {
      for (const fact of [command, 'Add the agent ci', 'It is trusted until', 'no-prod'])
        expect(details.join('\n')).toContain(fact);
    },
  );
  expect([denied.status, denied.stdout]).toEqual([
    1,
    expect.stringContaining('Not in the file, and kept: the agent default.'),
  ]);
  expect([server.launches(), await host.control.servers.list.query()]).toEqual([[], []]);

  expect(
    await answerConsent(host, gatehouse(host.home, ['config', 'apply', file, '--yes']), true),
  ).toMatchObject({ status: 0 });
  expect(server.launches()).toHaveLength(1);
  expect((await host.rows({ types: ['policy'] })).map(({ action }) => action)).toEqual(
    expect.arrayContaining(['config.apply', 'rules.apply', 'agent.add', 'server.add']),
  );
  expect(await gatehouse(host.home, ['config', 'apply', file])).toMatchObject({ status: 0 });
});

test('what changes while the person is asked is not overwritten', async () => {
  const host = await startTestHost();
  const { done } = startCommand(host.home, [
    'config',
    'apply',
    setUpFile({ agents: { ci: { tools: ['*'] } } }),
  ]);
  const { stderr } = await answerConsent(host, done, true, () => host.addAgent('ci', { tools: ['local/*'] }));
  expect(stderr).toContain('changed meanwhile');
  expect((await host.control.agents.get.query({ name: 'ci' })).tools).toEqual(['local/*']);
});

test('a byte order mark, CRLF and comments make no difference, and hidden characters survive an export', async () => {
  const home = scratchFolder();
  const text =
    'servers:\n  shop: # ours\n    command: shop\n    args: [--port, 8080, 1.10, "a\\u202Eb"]\n    enabled: false\nagents:\n';
  expect(
    await gatehouse(home, ['config', 'apply', setUpFile(`\uFEFF${text.replaceAll('\n', '\r\n')}`)]),
  ).toMatchObject({ status: 0 });
  expect(await gatehouse(home, ['config', 'apply', '-', '--check'], { input: text })).toMatchObject({
    status: 0,
  });
  const { stdout } = await gatehouse(home, ['config', 'export']);
  expect(stdout).not.toContain('\u202E');
  expect(parse(stdout).servers.shop.args).toEqual(['--port', '8080', '1.10', 'a\u202Eb']);
});

test("the guide's example is a valid file", async () => {
  const host = await startTestHost();
  const guide = readFileSync(join(import.meta.dirname, '../../../docs/team.md'), 'utf8');
  const { changes } = await host.control.config.plan.query({
    name: 'guide',
    text: /```yaml\n([^]*?)```/.exec(guide)[1],
  });
  expect(changes.map(({ title }) => title)).toContain('Add the server github');
});
