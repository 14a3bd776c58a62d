import { expect, test, vi } from 'vitest';
import { gatehouse, toolFile } from '../../support/cli.ts';
import { startTestHost } from '../../support/host.ts';
import { startChat } from '../../support/providers.ts';
import { addVerbatimServer, answerWith, toolsWith, verbatimClient } from '../../support/verbatim.ts';

const ledger = vi.hoisted(() => ({ scheme: undefined }));
vi.mock('../../../electron/tools/ledger/fingerprint.ts', async (original) => {
  const real = await original();
  return {
    ...real,
    get FINGERPRINT_SCHEME() {
      return ledger.scheme ?? real.FINGERPRINT_SCHEME;
    },
  };
});

const BIG = '{"id":9007199254740993}';
const NEIGHBOUR = '{"id":9007199254740992}';
const withMaximum = (maximum) =>
  toolsWith(`"inputSchema":{"type":"object","properties":{"id":{"type":"integer","maximum":${maximum}}}}`);
const DOUBLE = {
  name: 'double',
  description: 'Doubles a number.',
  params: [
    { name: 'n', type: 'NUMBER', required: true, testValue: '1.0' },
    { name: 'more', type: 'OBJECT', required: false },
  ],
  code: 'return 2 * n + (more?.n ?? 0);',
};

async function stateAfterListing(host, server, tools) {
  server.list(tools);
  await host.control.servers.restart.mutate({ name: 'up' });
  return (await host.control.servers.get.query({ name: 'up' })).tools[0].state;
}

test('a big id is shown, approved and logged as written, and its neighbour needs its own approval', async () => {
  const host = await startTestHost();
  const server = await addVerbatimServer(host, { approval: 'human' });
  const client = await verbatimClient(host);
  const big = client.call('up_delete_row', BIG);
  const prompt = await host.nextPrompt();
  expect(JSON.stringify(prompt.arguments)).toBe(BIG);
  expect((await gatehouse(host.home, ['approvals', 'list'])).stdout).toContain('9007199254740993');
  const neighbours = [NEIGHBOUR, '{"id":9007199254740992.5}'].map((args) =>
    client.call('up_delete_row', args),
  );
  await expect.poll(() => host.control.approvals.list.query()).toHaveLength(3);
  for (const { id } of await host.control.approvals.list.query())
    await host.control.approvals.decide.mutate({ id, approve: id === prompt.id });
  await Promise.all([big, ...neighbours]);
  expect(server.calls()).toEqual([expect.stringContaining(BIG)]);
  const { stdout } = await gatehouse(host.home, ['audit', 'export']);
  const ran = stdout.split('\n').filter((line) => line.includes('"outcome":"ok"'));
  expect(ran).toEqual([expect.stringContaining(`"arguments":${BIG}`)]);
  expect((await gatehouse(host.home, ['audit', 'verify'])).status).toBe(0);
});

test('a definition that changes by one in a big number is withheld, and one that does not outlasts a restart', async () => {
  const first = await startTestHost();
  const server = await addVerbatimServer(first, { tools: withMaximum('9223372036854775807') });
  await first.close();
  const host = await startTestHost({ home: first.home });
  expect(await (await verbatimClient(host)).request('tools/list')).toContain('9223372036854775807');
  expect(await stateAfterListing(host, server, withMaximum('9223372036854775806'))).toBe('AWAITING_REREVIEW');
  expect((await gatehouse(host.home, ['server', 'show', 'up'])).stdout).toMatch(
    /9223372036854775807[^]*9223372036854775806/,
  );
});

test.each([
  ['9223372036854776000', '9223372036854775807', '9223372036854775806'],
  ['9007199254740992', '9007199254740992', '9007199254740993'],
  ['null', '1e400', '1e401'],
])(
  'a definition that was pinned with %s still matches %s, and then no other',
  async (stored, written, other) => {
    ledger.scheme = 1;
    const first = await startTestHost();
    const server = await addVerbatimServer(first, { tools: withMaximum(stored) });
    await first.close();
    ledger.scheme = undefined;
    server.list(withMaximum(written));
    const host = await startTestHost({ home: first.home });
    expect(await stateAfterListing(host, server, withMaximum(written))).toBe('ACTIVE');
    expect(await (await verbatimClient(host)).request('tools/list')).toContain(`"maximum":${written}`);
    expect(await host.rows({ signal: 'ledger-mismatch' })).toEqual([]);
    expect(await stateAfterListing(host, server, withMaximum(other))).toBe('AWAITING_REREVIEW');
  },
);

test('a sandboxed tool gets the number that was sent, or does not run', async () => {
  const host = await startTestHost();
  await host.publish(DOUBLE);
  const client = await verbatimClient(host);
  expect(await client.call('double', '{"n":1.50,"more":{"n":1e1}}')).toContain('"text":"13"');
  for (const args of ['{"n":9007199254740993}', `{"n":1,"more":${BIG}}`])
    expect(await client.call('double', args)).toContain('would change 9007199254740993 to 9007199254740992');
  const run = (args) => gatehouse(host.home, ['tool', 'run', toolFile(DOUBLE), '--args', args]);
  expect((await run('{"n":2.0,}')).stdout).toBe('4\n');
  expect((await run('{"n":1e400}')).stderr).toContain('would change 1e400 to Infinity');
});

test.each(['openai', 'responses', 'anthropic'])(
  "a Playground model's numbers (%s) pass as written",
  async (api) => {
    const args = `{"id":9007199254740993,"say":${JSON.stringify(answerWith('{"structuredContent":{"left":1e400}}'))}}`;
    const { host, chat } = await startChat({
      api,
      script: [{ calls: [['up_delete_row', args]] }, { text: 'Done.' }],
    });
    const server = await addVerbatimServer(host, { tools: withMaximum('9223372036854775807') });
    await host.control.playground.configure.mutate({
      id: chat.id,
      setup: { tools: ['up/delete_row'], maxRisk: 'L5' },
    });
    expect(await chat.say('Delete it.')).toMatchObject({ text: 'Done.' });
    expect(server.calls()).toEqual([expect.stringContaining(args)]);
    expect((await chat.calls())[0].end.result).toBe('{"left":1e400}');
  },
);

test.each(['2025 bridge', '2026'])(
  "a server's question and the answer (%s) keep their numbers",
  async (kind) => {
    const host = await startTestHost();
    const server = await addVerbatimServer(host, { kind: '2026 over HTTP' });
    const schema = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}';
    const question = `{"method":"elicitation/create","params":{"message":"Which?","requestedSchema":${schema}}}`;
    const say = answerWith(`{"resultType":"input_required","inputRequests":{"q":${question}}}`);
    const answer = `{"action":"accept","content":${BIG}}`;
    const client = await verbatimClient(host, kind);
    const args = JSON.stringify({ say });
    const asked = await client.call('up_delete_row', args);
    expect(asked).toContain(schema);
    const { id, result } = JSON.parse(asked);
    if (kind === '2026') {
      const fields = [`"requestState":"${result.requestState}"`, `"inputResponses":{"q":${answer}}`];
      await client.request(
        'tools/call',
        ['"name":"up_delete_row"', `"arguments":${args}`, ...fields],
        'up_delete_row',
      );
    } else await client.send(`{"jsonrpc":"2.0","id":${id},"result":${answer}}`);
    expect(server.calls()[1]).toContain(answer);
  },
);
