import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { changeProfile } from '../../support/agents.ts';
import { ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { FUZZ, mutatedJson } from '../../support/mutations.ts';
import { acceptServer, addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';
import { applySetUp, exportOf } from '../../support/set-up.ts';

const TOOLS = ['get_order', 'delete_order', 'get_stock'].map((name) => upstreamTool(name, `Does ${name}.`));
const GITHUB_TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;

async function reviewedShop(config = {}) {
  const [first, second] = [await startTestHost(), await startTestHost()];
  const server = scriptedServer({ tools: TOOLS, instructions: 'Ids are numbers.', notify: true });
  const view = await addAcceptedServer(first, { name: 'shop', launch: server.launch, ...config });
  return { first, second, server, view };
}

async function statesOf(host) {
  const { parts, tools } = await host.control.servers.get.query({ name: 'shop' });
  return Object.fromEntries([...parts, ...tools].map(({ name, state }) => [name, state]));
}

test('no secret is exported, wherever it was typed, and the export changes nothing where it was made', async () => {
  const host = await startTestHost();
  const setting = (name, value, secret = true) => ({ name, value, secret });
  await host.control.secrets.set.mutate({ name: 'STORED', value: 'value-in-the-vault-1' });
  const launches = {
    db: {
      transport: 'stdio',
      command: 'db',
      args: [
        'postgres://app:pw-in-an-argument@db.example/app',
        '--api-key',
        'key-after-a-flag-2',
        '--label=value-in-the-vault-1',
      ],
      env: [
        setting('PLAIN_NAME', 'marked-by-the-user-3'),
        setting('UNMARKED', GITHUB_TOKEN, false),
        setting('LEVEL', 'debug', false),
      ],
    },
    '1web': {
      transport: 'http',
      url: 'https://mcp.example/mcp?token=token-in-a-query-4',
      headers: [setting('Authorization', 'Bearer token-in-a-header-5')],
      oauth: { clientId: 'app', clientSecret: 'secret-of-a-client-6' },
    },
  };
  for (const [name, launch] of Object.entries(launches))
    await host.control.servers.add.mutate({ config: { name, launch }, start: false });
  await host.publish({ ...ECHO, staticVariables: [{ API_KEY: 'key-in-a-variable-7' }] });
  await host.publish({ name: 'leaky', code: `const key = '${GITHUB_TOKEN}'; return key.length;` });
  const token = await host.addAgent();

  const { file, notes } = await host.control.config.export.query();
  expect(JSON.stringify(file)).not.toMatch(
    new RegExp(`pw-in|-(?:vault-1|flag-2|user-3|query-4|header-5|client-6|variable-7)|ghp_|${token}`),
  );
  expect(file.servers.db.args).toEqual([
    'postgres://app:${DB_ARG_PASSWORD}@db.example/app',
    '--api-key',
    '${DB_ARG_API_KEY}',
    '--label=${STORED}',
  ]);
  expect(file.servers['1web'].headers).toEqual({ Authorization: 'Bearer ${SECRET_1WEB_AUTHORIZATION}' });
  expect(notes).toEqual([expect.stringContaining('leaky is left out')]);
  expect(await applySetUp(host.control, file)).toMatchObject({
    changes: [],
    missingSecrets: [],
    kept: ['the tool leaky'],
  });
});

test('a secret that was typed into a server stays when the file changes its launch', async () => {
  const host = await startTestHost();
  const server = scriptedServer({ tools: TOOLS });
  const env = [{ name: 'API_TOKEN', value: 'k-93hf8s7d-typed', secret: true }];
  await addAcceptedServer(host, { name: 'shop', launch: { ...server.launch, env } });
  const file = await exportOf(host);
  file.servers.shop.args.push('--verbose');
  const { changes, withheld, missingSecrets } = await applySetUp(host.control, file);
  expect([changes.length, withheld, missingSecrets]).toEqual([1, [], []]);
  expect(JSON.stringify(changes)).not.toContain('k-93hf8s7d');
  expect((await (await host.connect()).call('shop_get_order')).text).toContain(
    'get_order [secret:shop.API_TOKEN] --verbose',
  );
});

test("choices, rejections, exact grants, an agent's exception, rules and tools all arrive", async () => {
  const { first, second, view } = await reviewedShop({ roots: [scratchFolder()] });
  const { servers } = first.control;
  const sandbox = {
    ...view.config.sandbox,
    write: view.config.sandbox.write.slice(0, 1),
    hosts: ['api.example.com'],
  };
  await servers.update.mutate({ config: { ...view.config, sandbox } });
  const choices = {
    alias: 'order',
    description: 'One order.',
    effect: 'read',
    labels: ['untrusted'],
    approval: 'confirm',
  };
  await servers.choose.mutate({ name: 'shop', tool: 'get_order', choices });
  await servers.reject.mutate({ name: 'shop', items: ['get_stock'] });
  const { fingerprint } = view.tools.find(({ name }) => name === 'delete_order');
  const aboveCap = [{ tool: 'shop/delete_order', fingerprint, level: 'L5' }];
  await first.addAgent('ci', {
    tools: ['shop/*', 'local/echo'],
    maxRisk: 'L3',
    aboveCap,
    expiresAt: Date.UTC(2099, 0),
  });
  await first.publish(ECHO);
  await first.control.rules.replace.mutate({
    text: 'rules:\n- {id: no-prod, hosts: prod.example.com, decision: deny}',
  });

  const file = await exportOf(first);
  expect(await applySetUp(second.control, file)).toMatchObject({ withheld: [], failures: [] });
  expect(await exportOf(second)).toEqual(file);
  const [wanted, got] = await Promise.all(
    [first, second].map(({ control }) => control.agents.contract.query({ name: 'ci' })),
  );
  expect(got.tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['echo', 'order', 'shop_delete_order']),
  );
  expect(got).toEqual(wanted);
  expect((await second.control.servers.get.query({ name: 'shop' })).config.sandbox).toEqual(sandbox);
  expect((await second.control.rules.get.query()).rules).toMatchObject([{ id: 'no-prod' }]);

  const rows = await second.rows();
  expect((await applySetUp(second.control, file)).changes).toEqual([]);
  expect(await second.rows()).toEqual(rows);
  await changeProfile(second.control, 'ci', { maxRisk: 'L5' });
  expect((await applySetUp(second.control, file)).changes).toMatchObject([
    { details: ['maxRisk: "L5" → "L3"'] },
  ]);
});

test('a server that differs from its pins stays withheld until that is reviewed, also if it first starts after a restart', async () => {
  const { first, second, server } = await reviewedShop();
  const file = await exportOf(first);
  file.agents.ci = {
    tools: ['shop/*'],
    maxRisk: 'L0',
    aboveCap: TOOLS.map(({ name }) => ({ tool: `shop/${name}`, level: 'L5' })),
  };
  await first.close();
  const script = server.command[2];
  renameSync(script, `${script}.away`);
  expect((await applySetUp(second.control, file)).withheld).toMatchObject([
    { server: 'shop', definition: null },
  ]);
  expect((await exportOf(second)).servers).toEqual(file.servers);
  await second.close();

  const tools = [
    TOOLS[0],
    upstreamTool('delete_order', 'Deletes every order.'),
    upstreamTool('get_more', 'Gets more.'),
  ];
  server.rewrite({ tools, instructions: 'Ids are numbers.' });
  const later = await startTestHost({ home: second.home });
  const { withheld } = await applySetUp(later.control, file);
  expect(withheld.map(({ definition }) => definition).toSorted()).toEqual([
    ':instructions',
    'delete_order',
    'get_more',
    'get_order',
    'get_stock',
  ]);
  expect(new Set(Object.values(await statesOf(later)))).toEqual(new Set(['AWAITING_REVIEW']));
  expect((await applySetUp(later.control, file)).changes).toEqual([]);

  await later.control.servers.reject.mutate({ name: 'shop', items: ['delete_order'] });
  await expect
    .poll(() => statesOf(later))
    .toEqual({
      ':instructions': 'ACTIVE',
      get_order: 'ACTIVE',
      delete_order: 'REVOKED',
      get_more: 'AWAITING_REVIEW',
    });
  expect((await later.control.agents.contract.query({ name: 'ci' })).tools.map(({ name }) => name)).toEqual([
    'shop_get_order',
  ]);
});

test("the file's pin replaces a definition that was accepted here since", async () => {
  const { first, server } = await reviewedShop();
  const file = await exportOf(first);
  server.rewrite({
    tools: [upstreamTool('get_order', 'Gets any order.'), ...TOOLS.slice(1)],
    instructions: 'Ids are numbers.',
  });
  await first.control.servers.refresh.mutate({ name: 'shop' });
  expect(await exportOf(first)).toEqual(file);
  await acceptServer(first, 'shop');
  expect((await applySetUp(first.control, file)).withheld).toMatchObject([{ definition: 'get_order' }]);
  expect(await (await first.connect({ tools: ['shop/*'] })).names()).not.toContain('shop_get_order');
});

test('a pin holds only for the launch that it was approved or accepted with', async () => {
  const { first, second, server, view } = await reviewedShop();
  const file = await exportOf(first);
  const config = { ...view.config, launch: { ...server.launch, args: [...server.launch.args, '--other'] } };
  await first.control.servers.update.mutate({ config });
  expect(JSON.stringify(await exportOf(first))).not.toContain('sha256:');

  await applySetUp(second.control, { servers: { shop: { ...file.servers.shop, enabled: false } } });
  await second.control.servers.update.mutate({ config });
  await second.control.servers.setEnabled.mutate({ name: 'shop', enabled: true });
  expect(new Set(Object.values(await statesOf(second)))).toEqual(new Set(['AWAITING_REVIEW']));
});

test('a pin does not let in what the scanner blocks', async () => {
  const { first, second } = await reviewedShop();
  const file = await exportOf(first);
  file.servers.shop.definitions.get_order.alias = 'time_now';
  expect((await applySetUp(second.control, file)).withheld).toMatchObject([
    { definition: 'get_order', reason: expect.stringContaining('belongs to') },
  ]);
  expect((await statesOf(second)).get_order).toBe('AWAITING_REVIEW');
});

test('a tool whose secret is missing is named, and is published by the next apply', async () => {
  const host = await startTestHost();
  const file = {
    tools: {
      keyed: { codeType: 'Javascript', code: 'return 1;', staticVariables: [{ KEY: '${TEAM_KEY}' }] },
    },
  };
  expect((await applySetUp(host.control, file)).failures).toEqual([
    expect.stringContaining('gatehouse secret set TEAM_KEY'),
  ]);
  await host.control.secrets.set.mutate({ name: 'TEAM_KEY', value: 'k-93hf8s7d-team' });
  expect((await applySetUp(host.control, file)).failures).toEqual([]);
  expect((await (await host.connect()).call('keyed')).text).toBe('1');
});

test('the plan shows secret files beside wide grants, and what a rule tells an agent', async () => {
  const { control } = await startTestHost();
  const key = join(scratchFolder(), '.env');
  const text = JSON.stringify({
    servers: { wide: { command: 'never-started', sandbox: { wide: true, secretFiles: [key] } } },
    rules: [{ id: 'a', tools: '*', decision: 'deny', reason: 'Use the other server.' }],
  });
  const { changes } = await control.config.plan.query({ name: 'team.yaml', text });
  const shown = changes.flatMap(({ details }) => details).join('\n');
  expect(shown).toMatch(/Reads the secrets in \S+\.env/);
  expect(shown).toContain('Use the other server.');
});

test('each mistake names its line, and nothing changes', async () => {
  const host = await startTestHost();
  const server = scriptedServer({ tools: TOOLS });
  const start = `servers:\n  shop:\n    command: ${server.command[0]}\n    args: ${JSON.stringify(server.launch.args)}\n`;
  const rows = await host.rows();
  for (const [rest, message] of [
    ['    sandbox:\n      host: [a.example]', 'line 6: Unknown key "host"'],
    ['    headers: {A: b}', 'line 5: headers: is only for a server with "url"'],
    ['    definitions:\n      get_order: {pin: abc}', 'line 6: pin: is "sha256:"'],
    ['  Shop: {command: x}', 'line 5: Shop: is used twice'],
    ['  my shop: {command: x}', 'line 5: my shop: use up to 32 letters'],
    ['  other: {url: mcp.example.com}', 'line 5: servers.other: url: give an address'],
    ['  other: {command: x, sandbox: {write: [code]}}', 'line 5: servers.other: A folder to write is "code"'],
    ['mcpServers: {}', 'line 5: Unknown key "mcpServers"'],
    ['version: 2', 'line 5: version: is 1'],
    ['agents:\n  ci:\n    tools: [*]', 'line 7: A pattern that starts with * must be in quotes'],
    [
      'agents:\n  ci:\n    tools: []\n    aboveCap:\n      - {tool: shop/x, level: L5}',
      'line 9: agents.ci: shop/x is allowed above the cap',
    ],
    [
      'agents:\n  a: {tools: [], subjects: [s]}\n  b: {tools: [], subjects: [s]}',
      'line 7: agents.b: It shares a subject',
    ],
    ['builtInTools:\n  time_then: false', 'line 6: builtInTools.time_then: There is no such built-in tool'],
    [
      'tools:\n  mine: {codeType: Javascript, code: "return 1", colour: red}',
      'line 6: tools.mine: Unknown key "colour"',
    ],
    [
      'tools:\n  time_now: {codeType: Javascript, code: "return 1"}',
      'line 6: tools.time_now: time_now is a built-in tool',
    ],
    [
      'rules:\n  - id: a\n    tools: shop/*\n    decision: deny\n    examples:\n      - {tool: shop/x, decision: allow}',
      'line 10:',
    ],
  ]) {
    const applying = host.control.config.write.mutate({ name: 'team.yaml', text: start + rest, basis: '' });
    await expect(applying).rejects.toThrow(`team.yaml, ${message}`);
  }
  expect([await host.rows(), existsSync(`${server.command[2]}.log`)]).toEqual([rows, false]);
});

test('JSON with comments, and lone CRs, give the same plan', async () => {
  const host = await startTestHost();
  const plan = (text) => host.control.config.plan.query({ name: 'team', text });
  const clean = await plan('servers:\n  web: {url: https://mcp.example/mcp}\n');
  expect(clean.changes).toHaveLength(1);
  for (const text of [
    'version: "1"\rservers:\r  web: {url: https://mcp.example/mcp}\r',
    '{servers: {web: {url: https://mcp.example/mcp}}}',
    '\uFEFF// Ours\r\n{"servers": { /* remote */ "web": {"url": "https://mcp.example/mcp"}}}',
  ])
    expect(await plan(text)).toEqual(clean);
  await expect(plan('/* a\r\nb */\r\n{\r\n"server": {}}')).rejects.toThrow('line 4: Unknown key');
});

test('a damaged file gives a plan, or a mistake with its line', async () => {
  const host = await startTestHost();
  const definitions = { get: { pin: `sha256:${'0'.repeat(64)}`, labels: ['outbound'] } };
  const file = {
    servers: {
      shop: { command: 'shop', args: ['~/a'], env: { A: 'b' }, sandbox: { write: ['~/a'] }, definitions },
      web: { url: 'https://mcp.example/mcp', headers: { Authorization: 'Bearer k-93hf8s7d' } },
    },
    agents: { ci: { tools: ['*'], aboveCap: [{ tool: 'shop/get', level: 'L5' }] } },
    rules: [{ id: 'a', paths: ['~/a'], decision: 'deny' }],
    tools: { mine: { codeType: 'Javascript', code: 'return 1', staticVariables: [{ A: 'b' }] } },
    builtInTools: { time_now: false },
  };
  const odd = JSON.stringify(file).replace('shop/get', 'constructor/get');
  const givesPlanOrLine = async (text) => {
    const answer = await host.control.config.plan
      .query({ name: 'team', text })
      .catch(({ message }) => message);
    expect(answer.basis ?? answer).toMatch(/^(?:[\da-f]{64}$|team, line \d+: )/);
  };
  await fc.assert(fc.property(mutatedJson([file]), givesPlanOrLine), { ...FUZZ, examples: [[odd]] });
}, 60_000);
