import { describe, expect, onTestFinished, test } from 'vitest';
import { openHome } from '../../electron/app/open-home.ts';
import { listen } from '../fixtures/connection/listen.ts';
import { addPlayServer, says, text } from '../fixtures/proxy/play.ts';
import { ECHO, SAVE_NOTE, startedCalls, startTestHost } from '../support/host.ts';
import { call, poster, WAYS } from '../support/raw-mcp.ts';

const envelope = (more = {}) => ({
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': { name: 'raw', version: '1' },
  ...more,
});
const modernCall = (name, args = {}, meta = {}) => call(name, args, { _meta: envelope(meta) });
const HELLO = modernCall('echo', { text: 'hello' });

async function connect(host, way = {}) {
  const { token } = await host.connect();
  const headersOf = (body) => ({
    authorization: `Bearer ${token}`,
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': 'tools/call',
    'mcp-name': body.params?.name ?? 'echo',
  });
  return poster(host.mcpUrl, headersOf, way);
}

test('both ways give the same answer to a 2026 call, however it is malformed', async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const client = await connect(host);
  const lengthOf = async (way) => (await client.respond(HELLO, way)).resume().headers['content-length'];
  expect(await lengthOf(WAYS['the short way'])).toBeDefined();
  expect(await lengthOf(WAYS["the SDK's way"])).toBeUndefined();

  const withParams = (more) => ({ ...HELLO, params: { ...HELLO.params, ...more } });
  const wrongMeta = [
    { progressToken: 1.5 },
    { 'io.modelcontextprotocol/protocolVersion': '2027-01-01' },
    { 'io.modelcontextprotocol/clientCapabilities': 5 },
    { 'io.modelcontextprotocol/clientInfo': 5 },
    { 'io.modelcontextprotocol/logLevel': 'loud' },
  ];
  const bodies = [
    ...[0, -1, '', '7', 1.5, 2 ** 53, null, undefined, {}].map((id) => ({ ...HELLO, id })),
    ...[{ jsonrpc: '1.0' }, { extra: 1 }, { method: 'tools/list' }].map((more) => ({ ...HELLO, ...more })),
    ...[5, null, 'unknown', '=?base64?ZWNobw==?='].map((name) => withParams({ name })),
    ...[null, [], 'text', { text: 5 }].map((args) => withParams({ arguments: args })),
    ...[undefined, null, {}, ...wrongMeta.map(envelope)].map((_meta) => withParams({ _meta })),
    ...[{ task: {} }, { requestState: 5 }, { requestState: 'x' }, { inputResponses: 5 }].map(withParams),
  ];
  for (const body of bodies)
    expect(await client.send(body), JSON.stringify(body)).toEqual(
      await client.send(body, WAYS["the SDK's way"]),
    );
});

test.each([
  [{ 'content-type': 'text/plain' }, 415],
  [{ 'mcp-name': 'other' }, 400],
  [{ 'mcp-name': undefined }, 400],
  [{ 'mcp-method': 'tools/list' }, 400],
  [{ 'mcp-protocol-version': '2025-11-25' }, 400],
])('a 2026 call with the header %o does not run', async (headers, status) => {
  const host = await startTestHost();
  await host.publish(ECHO);
  expect(await (await connect(host)).send(HELLO, headers)).toMatchObject({ status });
  expect(startedCalls(host.home, 'tester')).toBe(0);
});

describe.each(Object.entries(WAYS))('a 2026 call that takes %s', (_name, way) => {
  test('gets its own answer and is recorded with its own claims, among many with one id', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const client = await connect(host, way);
    const words = Array.from({ length: 20 }, (_, number) => `word-${number}`);
    async function say(word) {
      const meta = { 'io.modelcontextprotocol/clientInfo': { name: word, version: '1' } };
      return (await client.send(modernCall('echo', { text: word }, meta))).messages;
    }
    const answers = words.map((word) => [{ id: 7, result: { content: [text(word)] } }]);
    expect(await Promise.all(words.map(say))).toMatchObject(answers);
    expect(await Promise.all(words.map(say))).toMatchObject(answers);
    const rows = await host.rows({ types: ['call'], agent: 'tester' });
    expect(rows.filter((row) => row.client === `${row.result} 1` && row.requestId === '7')).toHaveLength(40);
  });

  test('is cancelled when its connection drops, and the next call hears only its own progress', async () => {
    const host = await startTestHost();
    const tools = {
      get_nothing: { hang: true },
      get_word: { progress: [{ progress: 1 }], ...says(text('word')) },
    };
    const server = await addPlayServer(host, { tools });
    const client = await connect(host, way);
    const sent = client.start(modernCall('up_get_nothing', {}, { progressToken: 'first' }));
    await expect.poll(() => server.heard('tools/call')).toHaveLength(1);
    sent.destroy();
    await expect.poll(() => server.heard('cancelled')).toHaveLength(1);
    expect(await client.send(modernCall('up_get_word', {}, { progressToken: 'second' }))).toMatchObject({
      messages: [{ params: { progressToken: 'second' } }, { result: { content: [text('word')] } }],
    });
  });

  // A host that is stopping listens until its servers have ended.
  test('does not run once the endpoint has closed', async () => {
    const host = await startTestHost();
    await host.publish(ECHO);
    const token = await host.addAgent();
    await host.close();
    await using opened = await openHome({ home: host.home, nodePath: process.execPath }, () => null);
    const endpoint = opened.createEndpoint();
    const door = await listen((request, response) => void endpoint.handle(request, response));
    onTestFinished(door.close);
    const client = await connect({ mcpUrl: `${door.origin}/mcp`, connect: () => ({ token }) }, way);
    expect(await client.send(HELLO)).toMatchObject({ status: 200 });
    await endpoint.close();
    expect(await client.send(HELLO)).toMatchObject({ status: 503 });
    expect(startedCalls(host.home, 'tester')).toBe(1);
  });

  test('ends, and does not run, when its agent is removed while it waits', async () => {
    const host = await startTestHost();
    await host.publish(SAVE_NOTE);
    const client = await connect(host, way);
    const reply = client.send(modernCall('save_note', { file: 'note.txt', text: 'saved' }));
    await host.nextPrompt();
    await host.control.agents.remove.mutate({ name: 'tester' });
    expect(await reply).toEqual({ status: 499, messages: [] });
    expect(host.file('note.txt')).toBeUndefined();
  });
});
