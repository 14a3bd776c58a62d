import { randomUUID } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { ElicitResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Network } from '../../../electron/runtime/connections/http/network.ts';
import { answerAll } from '../../fixtures/connection/connect.ts';
import { connectForTest, listenForTest } from '../../fixtures/connection/for-test.ts';
import { modernServer } from '../../fixtures/connection/modern-server.ts';

const over = (url, more) => ({ transport: 'http', url, ...more });
const answering = (name) => async (requests) => answerAll(requests, { action: 'accept', content: { name } });

function olderServer(state) {
  const server = new McpServer({ name: 'older', version: '1.0.0' });
  server.registerTool('count', {}, () => ({ content: [{ type: 'text', text: String(++state.calls) }] }));
  server.registerTool('hang', {}, () => new Promise(() => state.calls++));
  server.registerTool('greet', {}, async ({ sendRequest }) => {
    const params = { message: 'Name?', requestedSchema: { type: 'object', properties: {} } };
    const { content } = await sendRequest({ method: 'elicitation/create', params }, ElicitResultSchema);
    return { content: [{ type: 'text', text: content.name }] };
  });
  return server;
}

async function startSessionServer(port?: number) {
  const state = { calls: 0, sessions: new Map() };
  const server = await listenForTest(async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id) {
      const body = request.method === 'POST' ? await json(request) : undefined;
      if (body && state.refuse && !state.sessions.has(id)) return state.refuse(body, response);
      if (body?.method === 'tools/call' && state.answer) return state.answer(body, response);
      return state.sessions.get(id)?.handleRequest(request, response, body) ?? response.writeHead(404).end();
    }
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (created) => void state.sessions.set(created, transport),
    });
    await olderServer(state).connect(transport);
    return transport.handleRequest(request, response);
  }, port);
  return { ...server, state };
}

async function startModernServer() {
  const state = { tools: ['first'], cancelled: 0 };
  const handler = createMcpHandler(() => modernServer(state));
  const { origin } = await listenForTest(toNodeHandler(handler));
  return { state, handler, ...connectForTest(over(origin), { config: { roots: ['/notes'] } }) };
}

test("a 2026 server's questions are answered under its own keys and state, a bounded number of times", async () => {
  const { request, call } = await startModernServer();
  const askForInput = vi.fn(answering('Ada'));
  const forged = { name: 'greet', inputResponses: { who: { action: 'accept' } } };
  expect((await request('tools/call', forged, { askForInput })).structuredContent).toMatchObject({
    state: 'round-1',
    responses: { who: { content: { name: 'Ada' } }, where: { roots: [{ name: 'notes' }] } },
  });
  expect(Object.keys(askForInput.mock.calls[0][0])).toEqual(['who']);
  await expect(call('pester', {}, { askForInput })).rejects.toThrow('20 times');
});

test("a 2026 server's changes, updates and cancellations get through", async () => {
  const { request, call, handler, state, toolNames, seen } = await startModernServer();
  await request('resources/subscribe', { uri: 'note://1' });
  state.tools = ['second'];
  handler.notify.toolsChanged();
  handler.notify.resourceUpdated('note://1');
  await expect.poll(toolNames).toEqual(['second']);
  expect(seen.notifications).toMatchObject([{ params: { uri: 'note://1' }, principalId: null }]);

  const caller = new AbortController();
  const pending = call('hang', {}, { signal: caller.signal });
  await expect.poll(() => state.hanging).toBe(true);
  caller.abort(new Error('enough'));
  await expect(pending).rejects.toThrow('enough');
  await expect.poll(() => state.cancelled).toBe(1);
});

test('an expired session is renewed, and each call runs once', async () => {
  const { origin, state } = await startSessionServer();
  const { call, connection, seen } = connectForTest(over(origin));
  await connection.refresh();
  state.sessions.clear();
  await Promise.all([call('count'), call('count'), call('count')]);
  expect([state.calls, state.sessions.size, seen.definitions.length]).toEqual([3, 1, 2]);
});

const failing =
  (message, more = {}) =>
  (body, response) =>
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id: body.id, error: { code: -32_000, message }, ...more }));

test.for([{ message: 'Server not initialized' }, { message: 'Session not found', id: null }])(
  'after %j under HTTP 200 the session is renewed, and only a read is sent again',
  async ({ message, ...more }) => {
    const { origin, state } = await startSessionServer();
    const { call, connection, seen } = connectForTest(over(origin));
    state.refuse = failing(message, more);
    await connection.refresh();
    state.sessions.clear();
    expect((await call('count', {}, { isRead: true })).content[0].text).toBe('1');
    state.sessions.clear();
    await expect(call('count')).rejects.toThrow('not sent again');
    expect((await call('count')).content[0].text).toBe('2');
    state.sessions.clear();
    await connection.refresh();
    expect(state.sessions.size).toBe(1);
    expect(seen.states).not.toContain('failed');
  },
);

test("a tool's own error about a session is passed on, and the session is kept", async () => {
  const { origin, state } = await startSessionServer();
  const { call } = connectForTest(over(origin));
  state.answer = failing('Session not found');
  await expect(call('count', {}, { isRead: true })).rejects.toMatchObject({ code: -32_000 });
  expect(state.sessions.size).toBe(1);
});

test('a write waits for a server that is restarting, and runs once', async () => {
  const { origin, close } = await startSessionServer();
  const { call, connection } = connectForTest(over(origin));
  await connection.refresh();
  await close();
  await connection.refresh();
  expect(connection.status().state).toBe('failed');
  const waiting = call('count');
  const { state } = await startSessionServer(Number(new URL(origin).port));
  await waiting;
  expect(state.calls).toBe(1);
});

const STALE = 'Saved, but the browser session id is stale';
test.for([
  { status: 400, answer: { error: { code: -32_000, message: STALE } } },
  { status: 404, answer: { error: { code: -32_000, message: STALE } } },
  { status: 400, answer: { error: { code: -32_000, message: STALE } }, framing: 'data: ' },
  { status: 400, answer: { result: { content: [{ type: 'text', text: STALE }] } } },
  { status: 404, answer: { result: { isError: true, content: [] } } },
])('a write that is answered as %j is not sent again', async ({ status, answer, framing = '' }) => {
  const { origin, state } = await startSessionServer();
  const { call } = connectForTest(over(origin));
  state.answer = ({ id }, response) => {
    state.calls++;
    response.writeHead(status).end(`${framing}${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n\n`);
  };
  await expect(call('count')).rejects.toThrow('not sent again');
  expect(state.calls).toBe(1);
  delete state.answer;
  expect((await call('count')).content[0].text).toBe('2');
});

test("a 2026 caller's envelope is kept from a 2025 server", async () => {
  const { request } = connectForTest(over((await startSessionServer()).origin));
  const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' };
  expect((await request('tools/call', { name: 'count', _meta })).content[0].text).toBe('1');
});

test('the proxy variables are followed, also for a name that only the proxy knows', async () => {
  const proxy = await listenForTest((request, response) => response.end(request.url));
  for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, proxy.origin);
  const network = new Network({ resolve: () => Promise.reject(new Error('not found')) });
  onTestFinished(() => network.close().finally(vi.unstubAllEnvs));
  expect(await (await network.toServer('http://mcp.example/mcp')).text()).toBe('http://mcp.example/mcp');
});

test('over HTTP, each of two agents gets its own question', async () => {
  const { call } = connectForTest(over((await startSessionServer()).origin));
  const greet = (name) => call('greet', {}, { principalId: name, askForInput: answering(name) });
  const results = await Promise.all(['ada', 'bob'].map(greet));
  expect(results.map((result) => result.content[0].text)).toEqual(['ada', 'bob']);
});

test('a server that goes away fails the call under way, and says so', async () => {
  const { origin, state, close } = await startSessionServer();
  const { call, connection } = connectForTest(over(origin));
  const pending = call('hang').catch((error) => error.message);
  await expect.poll(() => state.calls).toBe(1);
  await close();
  expect(await pending).toContain('not sent again');
  await expect.poll(() => connection.status().detail).toContain('nothing is listening there');
});

test.for(['http', 'sse'])(
  'a legacy SSE server is reached as %s, and again after its stream ends',
  async (transport) => {
    let stream;
    const { origin } = await listenForTest(async (request, response) => {
      if (request.headers['x-key'] !== 'k') return response.writeHead(403).end();
      if (request.url.startsWith('/messages')) return stream.handlePostMessage(request, response);
      if (request.method !== 'GET') return response.writeHead(405).end();
      // oxlint-disable-next-line typescript/no-deprecated -- the old transport is what is tested
      return olderServer({ calls: 0 }).connect((stream = new SSEServerTransport('/messages', response)));
    });
    const { call, seen } = connectForTest({
      transport,
      url: origin,
      headers: [{ name: 'X-Key', value: 'k', secret: true }],
    });
    expect((await call('count')).content[0].text).toBe('1');
    await stream.close();
    await expect.poll(() => seen.definitions).toHaveLength(2);
    expect((await call('count')).content[0].text).toBe('1');
  },
);

test.for(['http', 'sse'])('a redirect to another origin is not followed over %s', async (transport) => {
  const reached = vi.fn((_request, response) => response.end());
  const other = await listenForTest(reached);
  const { origin } = await listenForTest((_request, response) =>
    response.writeHead(307, { location: other.origin }).end(),
  );
  const { connection } = connectForTest({ transport, url: origin });
  await connection.refresh();
  expect(connection.status().detail).toMatch(/redirect/i);
  expect(reached).not.toHaveBeenCalled();
});

test('a refused key is a failure, told without the key', async () => {
  const { origin } = await listenForTest((request, response) =>
    response.writeHead(401).end(`bad ${request.headers.authorization}`),
  );
  const { connection, mask } = connectForTest(
    over(origin, { headers: [{ name: 'Authorization', value: 'hunter2', secret: true }] }),
  );
  mask.learn('key', 'hunter2', 'probe');
  await connection.refresh();
  expect(connection.status()).toMatchObject({
    state: 'failed',
    detail: '"probe" answered HTTP 401 Unauthorized. Check its key or token. It said: bad [secret:key]',
  });
});
