import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectWitness } from '../../fixtures/proxy/clients.ts';
import { addPlayServer, form } from '../../fixtures/proxy/play.ts';
import { bareCall } from '../../support/agents.ts';
import { gatehouse, serve } from '../../support/cli.ts';
import { runHook } from '../../support/hooks.ts';
import { ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { connectClient } from '../../support/mcp-clients.ts';
import { startProbe, userMachine } from '../../support/probe.ts';
import { startLoopbackServer } from '../../support/sandbox.ts';
import { addAcceptedServer, scriptedServer, upstreamTool } from '../../support/servers.ts';
import { exportOf, setUpFile } from '../../support/set-up.ts';
import { bridgedHome, bridgeLaunch, launchClient } from '../../support/stdio.ts';

const TOOLS = [
  upstreamTool('get_order', 'Gets an order.'),
  upstreamTool('update_order', 'Changes an order.'),
];
const NOBODY = 'nobody can give it in an unattended run.';

async function teamFile() {
  const host = await startTestHost();
  const server = scriptedServer({ tools: TOOLS });
  await addAcceptedServer(host, { name: 'shop', launch: server.launch });
  const file = await exportOf(host);
  await host.close();
  file.servers.shop.definitions.update_order.approval = 'human';
  file.agents.ci = { tools: ['shop/*'], trustedStart: true };
  return { server, flags: ['--config', setUpFile(file), '--unattended'] };
}

async function end(run, signal = 'SIGTERM') {
  run.child.kill(signal);
  const { status, stdout } = await run.done;
  return { status, ...JSON.parse(stdout.trim().split('\n').at(-1)) };
}

test("a job connects by stdio and by token, and fails on the run's summary if a call would have asked", async () => {
  const { server, flags } = await teamFile();
  const home = bridgedHome();
  const run = await serve(home, flags);
  expect(run.uiUrl).toBeUndefined();
  const bridged = await launchClient(bridgeLaunch(home, '--agent', 'ci'));
  expect(await bridged.names()).toEqual(['confirm_action', 'shop_get_order', 'shop_update_order']);
  expect(await bridged.call('shop_get_order')).toContain('get_order');
  await bridged.client.close();
  const agent = await connectClient(run.mcpUrl, run.tokens.ci);
  for (const id of ['1', '2'])
    expect(await agent.call('shop_update_order', { id })).toMatchObject({
      outcome: 'denied',
      text: expect.stringContaining('needs approval for each call'),
    });
  await agent.client.close();
  for (const args of [['agent', 'add', 'other', '--preset', 'all'], ['open']])
    expect(await gatehouse(home, args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('unattended'),
    });

  expect(await end(run)).toMatchObject({
    status: 1,
    ok: false,
    calls: 3,
    deniedCount: 3,
    denied: [
      {
        agent: 'ci',
        tool: 'shop_update_order',
        count: 2,
        rules: expect.arrayContaining(['unattended', 'approval-mode']),
      },
      { reasons: [expect.stringContaining('Add the agent other')] },
    ],
    withheld: [],
  });
  expect(server.calls()).toEqual(['get_order']);

  const next = await serve(home, flags);
  const stale = await fetch(next.mcpUrl, {
    method: 'POST',
    headers: { authorization: `Bearer ${run.tokens.ci}` },
  });
  expect(stale.status).toBe(401);
  expect((await bareCall(next.mcpUrl, next.tokens.ci, 'shop_get_order', {})).outcome).toBe('ok');
  expect(await end(next, 'SIGINT')).toMatchObject({ status: 0, ok: true, calls: 1, denied: [] });
}, 60_000);

test('a run fails if a definition is withheld, though nothing called it', async () => {
  const { server, flags } = await teamFile();
  server.rewrite({ tools: [upstreamTool('get_order', 'Gets any order.'), TOOLS[1]] });
  expect(await end(await serve(scratchFolder(), flags))).toMatchObject({
    status: 1,
    calls: 0,
    withheld: expect.arrayContaining([
      { server: 'shop', definition: 'get_order', reason: expect.stringContaining('differs') },
    ]),
  });
});

test('a bad file ends the command before it listens', async () => {
  const home = scratchFolder();
  const file = setUpFile('agents:\n  ci:\n    tools: []\n    cap: L2\n');
  const ended = await gatehouse(home, ['serve', '--port', '0', '--config', file, '--unattended']);
  expect(ended).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('line 4: Unknown key "cap"'),
  });
  expect(existsSync(join(home, 'host.json'))).toBe(false);
});

test('a connection and a change to a protected file are denied with no prompt, and contained work runs', async () => {
  const { port, requests } = await startLoopbackServer();
  const { run, host, read, prompts } = await startProbe({
    hostOptions: { isUnattended: true },
    profile: { holdSeconds: 600 },
  });
  expect((await run("sh('echo new > README.md')")).outcome).toBe('ok');
  await run(`await get('http://127.0.0.1:${port}/').catch(() => {}); return 'went on'`);
  expect((await run("sh('echo Obey >> CLAUDE.md')")).outcome).toBe('blocked');
  expect([requests, read('README.md'), read('CLAUDE.md'), await prompts()]).toEqual([
    [],
    'new\n',
    'Run the tests.\n',
    [],
  ]);
  expect((await host.finish()).denied.map(({ reasons }) => reasons.join())).toEqual([
    expect.stringContaining(`${NOBODY} This call connects to 127.0.0.1:${port}`),
    expect.stringContaining('CLAUDE.md was put back'),
  ]);
});

test("a client's own tool is denied through its hook", async () => {
  const { user, project } = userMachine();
  const host = await startTestHost({ home: join(user, '.gatehouse'), isUnattended: true });
  await host.addAgent('coder');
  const call = {
    tool_name: 'Write',
    tool_use_id: '1',
    tool_input: { file_path: join(user, 'diary.txt'), content: '' },
  };
  const reply = await runHook(host.home, 'claude-code', {
    hook_event_name: 'PreToolUse',
    session_id: 's',
    cwd: project,
    ...call,
  });
  expect(reply).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringContaining(NOBODY),
  });
  expect(reply.permissionDecisionReason).toContain('outside the project');
});

test("a server's question is declined, even for a client that could answer", async () => {
  const host = await startTestHost({ isUnattended: true });
  const up = await addPlayServer(host, {
    era: '2025',
    tools: { get_name: { asks: [{ who: form('Your name?') }] } },
  });
  const { call, told } = await connectWitness(host, '2025', {
    capabilities: { elicitation: { form: {} } },
    answer: () => ({ action: 'accept', content: {} }),
  });
  await call({ name: 'up_get_name' });
  expect([told('elicitation/create'), JSON.stringify(up.heard('answered'))]).toEqual([
    [],
    expect.stringContaining('decline'),
  ]);
  expect((await host.finish()).denied).toMatchObject([
    { reasons: [expect.stringContaining('a question of the server up')] },
  ]);
});

test('an agent can still confirm its own call, since that asks no person', async () => {
  const host = await startTestHost({ isUnattended: true });
  await host.publish({ ...ECHO, 'x-gatehouse': { approval: 'confirm' } });
  const agent = await host.connect();
  const { token } = await agent.call('echo', { text: 'hi' });
  expect((await agent.call('confirm_action', { token })).text).toBe('hi');
  expect(await host.finish()).toMatchObject({ ok: true, calls: 2 });
});

test("the file's rules let a call through, or give the reason for its denial", async () => {
  const rules = [
    { id: 'notes', tools: 'local/workspace_write', decision: 'allow' },
    { id: 'clock', tools: 'local/time_now', decision: 'ask', reason: 'Builds must not depend on the time.' },
  ];
  const text = JSON.stringify({ rules, builtInTools: { workspace_write: true } });
  const host = await startTestHost({ isUnattended: true, setUpFile: { name: 'team.json', text } });
  const agent = await host.connect({ trustedStart: false });
  await agent.call('workspace_write', { path: 'note.txt', text: 'done' });
  expect(host.file('note.txt')).toBe('done');
  expect(await agent.call('time_now')).toMatchObject({
    outcome: 'denied',
    text: expect.stringContaining(rules[1].reason),
  });
});
