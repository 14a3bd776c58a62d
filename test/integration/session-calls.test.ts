import { McpServer } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { SessionTransport } from '../../electron/api/mcp/session-transport.ts';
import { listenForTest } from '../fixtures/connection/for-test.ts';
import { addPlayServer, image, says, text } from '../fixtures/proxy/play.ts';
import { ECHO, SAVE_NOTE, startedCalls, startTestHost } from '../support/host.ts';
import { call, HEADERS, poster, read, WAYS } from '../support/raw-mcp.ts';

const HELLO = call('echo', { text: 'hello' });
const SAVE = call('save_note', { file: 'note.txt', text: 'saved' });
const PING = { jsonrpc: '2.0', id: 7, method: 'ping' };
const cancel = (requestId) => ({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });

async function openSession(host, way = {}) {
  const { transport, token } = await host.connect({ era: '2025' });
  const own = { authorization: `Bearer ${token}`, 'mcp-session-id': transport.sessionId };
  return { ...poster(host.mcpUrl, () => own, way), close: () => transport.terminateSession() };
}

async function hangingCall(way) {
  const host = await startTestHost();
  const server = await addPlayServer(host, { tools: { get_nothing: { hang: true } } });
  const session = await openSession(host, way);
  const reply = session.send(call('up_get_nothing'));
  await expect.poll(() => server.heard('tools/call')).toHaveLength(1);
  return { host, server, session, reply };
}

test('both ways give the same answer to a call, however it is malformed', async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const session = await openSession(host);
  const typeOf = async (way) => (await session.respond(HELLO, way)).resume().headers['content-type'];
  expect(await typeOf(WAYS['the short way'])).toBe('application/json');
  expect(await typeOf(WAYS["the SDK's way"])).toBe('text/event-stream');

  const withParams = (more) => ({ ...HELLO, params: { ...HELLO.params, ...more } });
  const bodies = [
    `\uFEFF${JSON.stringify(HELLO)}`,
    ...[0, -1, '', '7', 1.5, 2 ** 53, null, undefined, {}].map((id) => ({ ...HELLO, id })),
    ...[{ jsonrpc: '1.0' }, { extra: 1 }, { result: {} }].map((more) => ({ ...HELLO, ...more })),
    ...[undefined, null, [], {}, 'echo'].map((params) => ({ ...HELLO, params })),
    ...[5, null, 'unknown'].map((name) => withParams({ name })),
    ...[null, [], 'text', { text: 5 }].map((args) => withParams({ arguments: args })),
    ...[null, [], 5, { progressToken: 1.5 }, { progressToken: null }].map((_meta) => withParams({ _meta })),
    withParams({ _meta: { 'io.modelcontextprotocol/related-task': 5 } }),
    ...[{ task: 5 }, { task: {} }, { requestState: 5 }, { inputResponses: 5 }].map(withParams),
  ];
  for (const body of bodies)
    expect(await session.send(body), JSON.stringify(body)).toEqual(
      await session.send(body, WAYS["the SDK's way"]),
    );
});

test.each([
  [{ accept: 'application/json' }, 406],
  [{ 'content-type': 'text/plain' }, 415],
  [{ 'content-type': 'application/json-seq' }, 415],
  [{ 'mcp-protocol-version': '2020-01-01' }, 400],
  [{ 'mcp-protocol-version': '2026-07-28' }, 400],
])('a call with the header %o does not run, and leaves its id free', async (headers, status) => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const session = await openSession(host);
  expect(await session.send(HELLO, headers)).toMatchObject({ status });
  expect(startedCalls(host.home, 'tester')).toBe(0);
  expect(await session.send(HELLO)).toMatchObject({ status: 200 });
});

test('a body that declares no length is held to the limit', async () => {
  const host = await startTestHost({ limits: { requestBytes: 2000 } });
  const session = await openSession(host);
  expect(await session.send(call('echo', { text: 'x'.repeat(2000) }))).toMatchObject({ status: 413 });
});

test('a session that has closed takes no call', async () => {
  const transport = new SessionTransport({ sessionIdGenerator: () => 'one' });
  const server = new McpServer({ name: 'closed', version: '1.0.0' });
  await server.connect(transport);
  await server.close();
  const { promise: taken, resolve } = Promise.withResolvers();
  const { origin } = await listenForTest((incoming, response) => {
    resolve(transport.tryFastPath(incoming, response, HELLO));
    response.end();
  });
  await fetch(origin, { method: 'POST', headers: HEADERS });
  expect(await taken).toBe(false);
});

describe.each(Object.entries(WAYS))('a call that takes %s', (_name, way) => {
  test('keeps its id to itself until it is cancelled, and then ends with no answer', async () => {
    const { host, server, session, reply } = await hangingCall(way);
    const refused = { status: 400, messages: [{ error: { code: -32_600 } }] };
    const other = { ...PING, id: 8 };
    for (const body of [call('up_get_nothing'), PING, [PING], [other, other]])
      expect(await session.send(body, {})).toMatchObject(refused);
    expect(await session.send({ ...PING, id: '7' })).toMatchObject({ messages: [{ id: '7', result: {} }] });

    await session.send(cancel(7));
    expect(await reply).toEqual({ status: 200, messages: [] });
    await expect.poll(() => server.heard('cancelled')).toHaveLength(1);
    expect(await host.rows({ types: ['call'], agent: 'tester' })).toMatchObject([{ outcome: 'cancelled' }]);
    expect(await session.send(PING)).toMatchObject({ status: 200 });
  });

  test('ends with no answer when its session does', async () => {
    const { host, session, reply } = await hangingCall(way);
    await session.close();
    expect(await reply).toEqual({ status: 200, messages: [] });
    expect(await session.send({ ...HELLO, id: 8 })).toMatchObject({ status: 404 });
    expect(startedCalls(host.home, 'tester')).toBe(1);
  });

  test('does not run for a caller whose connection dropped, but keeps its prompt', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const session = await openSession(host, way);
    const sent = session.start(SAVE);
    const { id } = await host.nextPrompt();
    sent.destroy();
    await expect.poll(() => host.rows({ types: ['call'], agent: 'tester' })).toHaveLength(1);
    await host.control.approvals.decide.mutate({ id, approve: true });
    expect(host.file('note.txt')).toBeUndefined();
    await session.send(SAVE);
    expect(host.file('note.txt')).toBe('saved');
  });

  test('reaches a slow reader whole and in order, and holds up no other', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const picture = image(8_000_000);
    const progress = [{ progress: 1 }, { progress: 2 }];
    await addPlayServer(host, { tools: { get_picture: { progress, ...says(picture) } } });
    const session = await openSession(host, way);
    const unread = await session.respond(call('up_get_picture', {}, { _meta: { progressToken: 'p' } }));
    await expect.poll(() => host.rows({ types: ['call'], agent: 'tester' })).toHaveLength(1);
    expect(await session.send({ ...HELLO, id: 8 })).toMatchObject({
      messages: [{ result: { content: [text('hello')] } }],
    });
    expect((await read(unread)).messages).toMatchObject([
      ...progress.map((params) => ({ params })),
      { id: 7, result: { content: [picture] } },
    ]);
  });
});
