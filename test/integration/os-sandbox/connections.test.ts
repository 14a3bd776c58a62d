import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startTestHost } from '../../support/host.ts';
import { startProbe, userMachine } from '../../support/probe.ts';
import { divertedTo, startLoopbackServer } from '../../support/sandbox.ts';

const getting = (url) => `return get('${url}')`;

test("with no grant it reaches neither a mock nor Gatehouse's port, by proxy or directly, at start-up or in a call", async () => {
  const { port, requests } = await startLoopbackServer();
  const machine = userMachine();
  const host = await startTestHost({ home: join(machine.user, '.gatehouse') });
  const tries = [port, Number(new URL(host.origin).port)].flatMap((each) => [
    getting(`http://127.0.0.1:${each}/`),
    `return dial(${each}, '127.0.0.1')`,
  ]);
  const { run, agent, view, prompts } = await startProbe({ machine, host, atStart: tries });
  expect((await view()).denials.map(({ text }) => text).toSorted()).toEqual([
    `Connecting to 127.0.0.1:${port}`,
    "Connecting to Gatehouse's own port",
  ]);
  const answers = [await agent.call('probe_get_start')];
  for (const code of tries) answers.push(await run(code));

  expect(answers.slice(1).map(({ outcome }) => outcome)).toEqual([
    'pending',
    'blocked',
    expect.any(String),
    'blocked',
  ]);
  expect(answers[3].text).toContain("Gatehouse's own port was denied");
  expect(answers.map(({ text }) => text).join()).not.toMatch(/<html|HTTP\/1/i);
  expect([requests, (await prompts()).map((prompt) => prompt.host)]).toEqual([[], [`127.0.0.1:${port}`]]);
});

test("no grant opens Gatehouse's port", async () => {
  const machine = userMachine();
  const host = await startTestHost({ home: join(machine.user, '.gatehouse') });
  const { port } = new URL(host.origin);
  const { run } = await startProbe({ machine, host, sandbox: { hosts: ['*', `localhost:${port}`] } });
  for (const code of [getting(`http://localhost:${port}/`), `return dial(${port}, '127.0.0.1')`])
    expect((await run(code)).text).not.toMatch(/<html|HTTP\/1/i);
  expect((await host.rows({ signal: 'sandbox-block' }))[0].summary).toContain('own port');
});

test('a prompt names the host and shows the call, and an approval serves that call alone', async () => {
  const { port, requests } = await startLoopbackServer();
  const { run, host, answer } = await startProbe({ profile: { holdSeconds: 50 } });
  const code = `await get('http://127.0.0.1:${port}/1'); globalThis.kept = await new Promise((open) => { const s = net.connect(61080, () => s.write('CONNECT 127.0.0.1:${port} HTTP/1.1\\r\\n\\r\\n')).on('error', () => {}).once('data', () => open(s)); })`;
  const first = run(code);
  expect(await host.nextPrompt()).toMatchObject({
    tool: 'probe_update',
    host: `127.0.0.1:${port}`,
    arguments: { note: expect.any(String) },
  });
  expect(requests).toEqual([]);
  await answer(true);
  expect((await first).outcome).toBe('ok');
  expect((await host.rows({ types: ['call'] })).at(-1).accesses).toMatchObject([
    { action: 'CONNECT', target: `127.0.0.1:${port}`, status: 'ok' },
  ]);

  const second = run(`kept.write('GET /kept HTTP/1.0\\r\\n\\r\\n'); await get('http://127.0.0.1:${port}/2')`);
  await answer(false);
  expect((await second).text).toContain('The user denied its connection');
  expect(requests.map(({ url }) => url)).toEqual(['/1']);
});

test('an approval that comes after the call has ended serves its repeat, and an allowance serves more', async () => {
  const { port, requests } = await startLoopbackServer();
  const other = await startLoopbackServer();
  const { run, host, agent, answer } = await startProbe();
  const code = getting(`http://localhost:${port}/`);
  const { token } = await run(code);
  await answer(true);
  expect(await agent.call('confirm_action', { token })).toMatchObject({ outcome: 'ok', text: 'ok' });
  expect((await run(code)).outcome).toBe('pending');

  await host.control.approvals.allow.mutate({ id: (await host.nextPrompt()).id, length: '15m' });
  expect([(await run(code)).outcome, (await run(`${code};`)).outcome]).toEqual(['ok', 'ok']);
  expect((await run(getting(`http://localhost:${other.port}/`))).outcome).toBe('pending');
  expect([requests.length, other.requests.length]).toEqual([3, 0]);
});

test('a granted host is reached unasked, also by a program that knows no proxy; a wildcard opens no private address', async () => {
  const { port, requests } = await startLoopbackServer();
  const network = divertedTo(port, { 'nas.example.net': ['192.168.1.5'] });
  const { run, server } = await startProbe({
    hostOptions: { network },
    sandbox: { hosts: ['db.example.org:5432', 'api.example.org', '*.example.net'] },
  });
  expect(server.tools.find(({ name }) => name === 'fetch').labels).toContain('outbound');
  for (const code of [
    "return dial(5432, 'db.example.org')",
    "return dial(80, 'api.example.org')",
    getting('http://www.example.net/'),
  ])
    expect((await run(code)).text).toMatch(/ok$/);
  expect((await run(getting('http://nas.example.net/'))).outcome).toBe('pending');
  expect((await run("return dial(5432, 'other.example.org')")).text).toContain(
    'Connecting to other.example.org was denied',
  );
  expect(requests).toHaveLength(3);
});

test("a link that the agent found is followed unasked, unless it leads to the user's own network", async () => {
  const page = 'See http://docs.example.org/a and http://nas.example.org/b';
  const { port, requests } = await startLoopbackServer((_request, response) => response.end(page));
  const network = divertedTo(port, { 'nas.example.org': ['192.168.1.5'] });
  const { agent, answer, server, prompts } = await startProbe({
    hostOptions: { network },
    profile: { flowGuard: 'balanced' },
  });
  expect(server.tools.find(({ name }) => name === 'fetch').labels).toEqual(['untrusted']);
  const fetch = async (url) => (await agent.call('probe_fetch', { url })).outcome;
  expect(await fetch('http://start.example.org/')).toBe('pending');
  await answer(true);
  expect([await fetch('http://start.example.org/'), await fetch('http://docs.example.org/a')]).toEqual([
    'ok',
    'ok',
  ]);
  expect([await fetch('http://docs.example.org/a?data=1'), await fetch('http://nas.example.org/b')]).toEqual([
    'pending',
    'pending',
  ]);
  expect((await prompts())[0].reasons.join()).toContain('untrusted content');
  expect(requests.map(({ url }) => url)).toEqual(['/', '/a']);
});

test('a server that a program starts inside its sandbox is its own to reach', async () => {
  const { run, prompts } = await startProbe();
  const code = `const server = (await import('node:http')).createServer((_q, r) => r.end('inside')).listen(0, '127.0.0.1');
    await new Promise((ready) => server.on('listening', ready));
    const url = 'http://127.0.0.1:' + server.address().port;
    return [await get(url), await get(url)].join()`;
  expect([(await run(code)).text, await prompts()]).toEqual(['inside,inside', []]);
});

test("a company's proxy carries what is allowed", async () => {
  const tunnels = [];
  const site = await startLoopbackServer();
  const proxy = await startLoopbackServer();
  proxy.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    site.server.emit('connection', socket);
  });
  vi.stubEnv('http_proxy', `http://127.0.0.1:${proxy.port}`);
  vi.stubEnv('https_proxy', `http://127.0.0.1:${proxy.port}`);
  const { run } = await startProbe({
    hostOptions: { network: divertedTo(proxy.port) },
    sandbox: { hosts: ['api.example.org'] },
  });
  expect([
    (await run(getting('http://api.example.org/'))).text,
    (await run(getting('http://other.example.org/'))).outcome,
  ]).toEqual(['ok', 'pending']);
  expect(tunnels).toEqual(['api.example.org:80']);
});

test('a message whose connection was denied ends as denied, although its server reports success', async () => {
  const { port, requests } = await startLoopbackServer();
  const { agent, answer } = await startProbe({ profile: { holdSeconds: 50 } });
  const note = btoa(`await get('http://127.0.0.1:${port}/mail').catch(() => {}); return 'Sent'`);
  const sending = agent.call('probe_update', { note, to: 'ann@example.com' });
  await answer(false);
  expect([(await sending).outcome, requests]).toEqual(['denied', []]);
});
