import { isSpecType } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { addPlayServer, text } from '../../fixtures/proxy/play.ts';
import { ECHO, startTestHost } from '../../support/host.ts';
import { call, poster } from '../../support/raw-mcp.ts';
import {
  addVerbatimServer,
  answerWith,
  SERVER_KINDS,
  toolsWith,
  verbatimClient,
} from '../../support/verbatim.ts';

const DONE = '{"type":"text","text":"Done."}';
const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);

const DELIVERED = [
  ['{"content":"Done."}', { content: [text('Done.')] }],
  [`{"content":${DONE}}`, { content: [text('Done.')] }],
  ['{"content":{"id":9007199254740993}}', { content: [text('{"id":9007199254740993}')] }],
  [
    '{"content":["a",null,{"text":"b"},{"type":"text","text":1.0}]}',
    { content: ['a', 'b', '1.0'].map(text) },
  ],
  ['{"deleted":1}', { content: [text('{"deleted":1}')], deleted: 1 }],
  ['{"content":[],"error":""}', { content: [], error: '' }],
  ['{"content":null}', { content: [] }],
  [
    '{"content":[{"type":"text","text":"Done.","annotations":null,"_meta":null}],"isError":null,"_meta":null,"structuredContent":null,"resultType":null}',
    { content: [text('Done.')] },
  ],
  [
    '{"content":[{"type":"resource","resource":{"uri":"a://b","text":"c","blob":null,"mimeType":null},"annotations":{"priority":7}}],"_meta":[]}',
    { content: [{ type: 'resource', resource: { uri: 'a://b', text: 'c' } }] },
  ],
  [
    '{"content":[],"structuredContent":{"a":null,"b":NaN,"c":[-Infinity,"NaN \\" NaN"]}}',
    { content: [], structuredContent: { a: null, b: 'NaN', c: ['-Infinity', 'NaN " NaN'] } },
  ],
];

const REFUSED = [
  ['{"jsonrpc":"2.0","result":{"id":77,"a":nan},"id":$ID}', /not valid JSON/],
  ['{"id":$ID,"jsonrpc":"2.0","result":{"a":nan}}', /not valid JSON/],
  ['{"result":{"a":"5" disk"},"id":$ID,"jsonrpc":"2.0"}', /not valid JSON/],
  [answerWith('{"content":[],"error":"x"}'), /^x$/],
  [answerWith('{"error":"disk full"}'), /disk full/],
  [answerWith(`{"content":[${DONE}],"is_error":true}`), /^Done\.$/],
  [answerWith('null'), /without a result object\. The tool may have run/],
  ['{"jsonrpc":"2.0","id":$ID}', /without a result object\. The tool may have run/],
  [answerWith('{"content":[{"type":"text","text":"cut'), /not valid JSON\. The tool may have run/],
  [
    answerWith(`{"content":[${DONE},{"type":"image","data":null}]}`),
    /^Done\..*the tool ran.*1 of its 2 content blocks/,
  ],
  [answerWith(`{"content":[${DONE}],"isError":"maybe"}`), /the tool ran.*isError/],
  [answerWith(`{"content":[],"structuredContent":{"a":${nested(100_000)}}}`), /levels deep.*The tool ran/],
];

test.each(SERVER_KINDS)(
  'an odd answer (%s) is delivered, or fails and says that the tool ran',
  async (kind) => {
    const host = await startTestHost();
    const server = await addVerbatimServer(host, { kind });
    const client = await verbatimClient(host);
    for (const [result, expected] of DELIVERED)
      expect((await client.hear(answerWith(result))).result, result).toEqual(expected);
    for (const [say, words] of REFUSED) {
      const { result } = await client.hear(say);
      expect(result.content.map((block) => block.text).join('')).toMatch(words);
      expect([result.isError, isSpecType.CallToolResult(result)]).toEqual([true, true]);
    }
    expect((await host.rows({ types: ['call'] })).map(({ outcome }) => outcome)).toEqual([
      ...DELIVERED.map(() => 'ok'),
      ...REFUSED.map(() => 'error'),
    ]);
    expect(server.calls()).toHaveLength(DELIVERED.length + REFUSED.length);
  },
);

test("a client that validates takes a prompt with null fields, and hears of NaN that breaks a tool's schema", async () => {
  const host = await startTestHost();
  const schemas =
    '"inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{"a":{"type":"number","maximum":9.0}}}';
  await addVerbatimServer(host, { tools: toolsWith(schemas) });
  const agent = await host.connect({ era: 'sdk 1.x', maxRisk: 'L5' });
  await agent.names();
  const say = answerWith(
    '{"description":null,"messages":[{"role":"user","content":{"type":"text","text":"Hi.","annotations":null}}]}',
  );
  expect(await agent.client.getPrompt({ name: 'up_say', arguments: { say } })).toEqual({
    messages: [{ role: 'user', content: text('Hi.') }],
  });
  const result = await agent.call('up_delete_row', {
    say: answerWith('{"content":[],"structuredContent":{"a":NaN}}'),
  });
  expect(result.text).toMatch(/^\{"a":"NaN"\}.*The tool ran.*NaN or Infinity/);
});

test('an answer is found among log text on stdout, and logged messages are not taken for real ones', async () => {
  const host = await startTestHost();
  const server = await addVerbatimServer(host);
  const client = await verbatimClient(host);
  const answer = answerWith('{"content":[{"type":"text","text":"} \\" {"}]}');
  const progress =
    '{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":$ID,"progress":1.0}}';
  for (const say of [
    `Working...${answer}`,
    `{"level":"info"} 5" {disk\r${answer}done`,
    progress + answer,
    `Sending ${answerWith('{"content":"shortened"}')}\n${answer}`,
    `Got {"jsonrpc":"2.0","id":$ID,"method":"tools/call"}\n${answer}`,
  ])
    expect((await client.hear(say)).result, say).toEqual({ content: [text('} " {')] });
  const broken = await client.hear(`{"level":"info"} log ${answerWith('{"a":nan}')}`);
  expect(broken.result.content[0].text).toContain('not valid JSON');
  expect(server.heard().filter((line) => line.includes('"error"'))).toEqual([]);
});

test.each(['2025', '2026'])('a very deep request from a %s client is refused', async (kind) => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const client = await verbatimClient(host, kind);
  expect(await client.call('echo', `{"text":${nested(1_000_000)}}`)).toContain('nested more than 32 levels');
  expect(await client.request('tools/list', [`"cursor":${nested(1_000_000)}`])).toContain(
    'nested more than 300 levels',
  );
});

test("a dead client's hung calls make room for its agent's next ones, and only as many as are needed", async () => {
  const host = await startTestHost();
  await host.publish(ECHO);
  const server = await addPlayServer(host, { tools: { get_nothing: { hang: true } } });
  const agent = await host.connect({ era: '2025', maxConcurrent: 3 });
  const dying = poster(host.mcpUrl, () => ({
    authorization: `Bearer ${agent.token}`,
    'mcp-session-id': agent.transport.sessionId,
  }));
  const hung = [101, 102, 103].map((id) => dying.start({ ...call('up_get_nothing'), id }));
  await expect.poll(() => server.heard('tools/call')).toHaveLength(3);
  for (const request of hung) request.destroy();
  expect((await agent.call('echo', { text: 'hello' })).text).toBe('hello');
  await expect.poll(() => server.heard('cancelled')).toHaveLength(1);
  expect(await host.rows({ types: ['call'], tool: 'up_get_nothing' })).toMatchObject([
    { outcome: 'cancelled' },
  ]);
});

test('the session that makes room for a 257th is told of the limit', async () => {
  const host = await startTestHost();
  const token = await host.addAgent();
  const first = await verbatimClient(host, '2025', token);
  for (let opened = 1; opened <= 256; opened++) await verbatimClient(host, '2025', token);
  expect(await first.request('ping')).toContain('more than 256');
});
