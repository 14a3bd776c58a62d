import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { addPlayServer, MASK, prompt, SECRET, storeSecret, text } from '../../fixtures/proxy/play.ts';
import { READ_FILE } from '../../support/agents.ts';
import { answerConsent, ECHO, startTestHost } from '../../support/host.ts';
import { allSentTo, deliveryOf, exportTo, SOON, startReceiver } from '../../support/otlp-receiver.ts';

const TRACE = 'a1'.repeat(16);
const PARENT = 'b2'.repeat(8);
const KEYED = { headers: [{ name: 'Authorization', value: 'Bearer ${API_KEY}' }] };

async function setUp(settings = {}) {
  const [host, receiver] = await Promise.all([startTestHost(), startReceiver()]);
  await host.publish(ECHO);
  await exportTo(host, receiver.url, settings);
  return { host, receiver, agent: await host.connect() };
}

test("a proxied call arrives as a span in its caller's trace, a log record and metrics", async () => {
  const { host, receiver, agent } = await setUp();
  const { heard } = await addPlayServer(host, { tools: { get_thing: {} } });
  const _meta = { traceparent: `00-${TRACE}-${PARENT}-01` };
  await agent.client.callTool({ name: 'up_get_thing', arguments: {}, _meta });
  await expect.poll(() => receiver.traces, SOON).toHaveLength(1);
  const [row] = await host.rows({ types: ['call'], agent: 'tester' });
  await host.close();

  const [span] = receiver.traces;
  expect(span).toMatchObject({
    name: 'tools/call up_get_thing',
    kind: 2,
    traceId: TRACE,
    spanId: row.spanId,
    parentSpanId: PARENT,
    resource: { 'service.name': 'gatehouse' },
    attributes: {
      'mcp.method.name': 'tools/call',
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'up_get_thing',
      'mcp.protocol.version': row.protocol,
      'jsonrpc.request.id': row.requestId,
      'gatehouse.agent': 'tester',
      'gatehouse.server': 'up',
      'gatehouse.audit.seq': row.seq,
    },
  });
  expect(span.attributes).not.toHaveProperty(['error.type']);
  expect(heard('tools/call')[0]._meta.traceparent).toBe(`00-${TRACE}-${span.spanId}-01`);
  expect((span.endNs - span.startNs) / 1e6).toBeCloseTo(row.durationMs, 1);
  expect(span.endNs / 1e6).toBeCloseTo(Date.parse(row.ts), 0);
  expect(span.events.map(({ name }) => name)).toEqual(row.steps.map(({ step }) => `gatehouse.${step}`));

  expect(receiver.logs.find(({ event }) => event === 'gatehouse.call')).toMatchObject({
    traceId: TRACE,
    spanId: row.spanId,
    body: { text: 'tester called up_get_thing: ok' },
  });
  expect(receiver.logs.map(({ event }) => event)).toEqual(
    expect.arrayContaining(['gatehouse.policy', 'gatehouse.server.state', 'gatehouse.host.stop']),
  );
  for (const side of ['server', 'client'])
    expect(receiver.metrics.findLast(({ name }) => name === `mcp.${side}.operation.duration`)).toMatchObject({
      unit: 's',
      histogram: { points: [{ count: 1, attributes: { 'gen_ai.tool.name': 'up_get_thing' } }] },
    });
});

test('a span says how a call failed, and names the method of a prompt', async () => {
  const { host, receiver, agent } = await setUp();
  await addPlayServer(host, {
    tools: { get_broken: { result: { content: [text('No.')], isError: true } } },
    prompts: { greet: prompt(text('Hello.')) },
  });
  await agent.call('up_get_broken');
  await agent.call('made_up').catch(() => {});
  await agent.client.getPrompt({ name: 'up_greet' });
  await host.close();
  expect(
    receiver.traces.map(({ name, status, attributes }) => [
      name,
      status?.code ?? 0,
      attributes['error.type'],
    ]),
  ).toEqual([
    ['tools/call up_get_broken', 2, 'tool_error'],
    ['tools/call', 2, 'unreachable'],
    ['prompts/get', 0, undefined],
  ]);
});

test('arguments and results go out only after the user opts in, and then masked', async () => {
  const { host, receiver, agent } = await setUp();
  await storeSecret(host);
  await host.publish(READ_FILE);
  await agent.call('echo', { text: 'private-before' });
  await agent.call('read_file', { file: '../private-path' });
  expect(JSON.stringify(await host.rows({ signal: 'sandbox-block' }))).toContain('private-path');
  await exportTo(host, receiver.url, { includeContent: true });
  await agent.call('echo', { text: `shared ${SECRET}` });
  await host.close();

  expect(receiver.traces.filter(({ attributes }) => attributes['gatehouse.agent'] === 'tester')).toHaveLength(
    3,
  );
  expect(receiver.logs.map(({ attributes }) => attributes?.['gatehouse.signal'])).toContain('sandbox-block');
  expect(allSentTo(receiver)).not.toMatch(new RegExp(`private-|${SECRET}`));
  expect(receiver.traces.map(({ attributes }) => attributes)).toContainEqual(
    expect.objectContaining({
      'gen_ai.tool.call.arguments': JSON.stringify({ text: `shared ${MASK}` }),
      'gen_ai.tool.call.result': expect.stringContaining(`shared ${MASK}`),
    }),
  );
});

test('a new address and turning off apply without a restart, and the collector is told', async () => {
  const { host, receiver, agent } = await setUp();
  const second = await startReceiver();
  await agent.call('echo', { text: 'one' });
  await exportTo(host, `${second.url}/v1/traces`);
  await agent.call('echo', { text: 'two' });
  await exportTo(host, null);
  await agent.call('echo', { text: 'three' });
  expect((await host.control.telemetry.status.query()).deliveries).toEqual([]);
  const rows = await host.rows({ types: ['call'], agent: 'tester' });
  await host.close();

  expect([receiver, second].map(({ traces }) => traces.map(({ spanId }) => spanId))).toEqual([
    [rows[0].spanId],
    [rows[1].spanId],
  ]);
  expect(second.logs.at(-1).event).toBe('gatehouse.export.stop');
});

test("the environment neither turns the export on nor lends it another program's key", async ({
  onTestFinished,
}) => {
  const receiver = await startReceiver();
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', receiver.url);
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'x-other=key');
  onTestFinished(() => void vi.unstubAllEnvs());
  const off = await startTestHost();
  await off.publish(ECHO);
  await expect(off.control.telemetry.sendTest.mutate()).rejects.toThrow('No collector is set up');
  await off.close();
  expect(receiver.requests).toEqual([]);

  const host = await startTestHost({ home: off.home });
  await exportTo(host, receiver.url);
  const { traceId, deliveries } = await host.control.telemetry.sendTest.mutate();
  expect(deliveries.map(({ problem }) => problem)).toEqual([null, null, null]);
  expect(receiver.traces).toMatchObject([{ name: 'gatehouse.test', traceId }]);
  expect(receiver.requests.filter(({ headers }) => 'x-other' in headers)).toEqual([]);
});

test("a header's secret goes to the collector and nowhere else, and nothing goes without it", async () => {
  const { host, receiver } = await setUp(KEYED);
  const sendTest = () => host.control.telemetry.sendTest.mutate();
  expect((await sendTest()).deliveries[0].problem).toContain('The secret API_KEY has no value');
  expect(receiver.requests).toEqual([]);

  await host.control.secrets.set.mutate({ name: 'API_KEY', value: 'two\nlines' });
  expect((await sendTest()).deliveries[0].problem).toContain('cannot go in a header');

  await host.control.secrets.set.mutate({ name: 'API_KEY', value: `${SECRET}\r\n` });
  receiver.answer = 401;
  const refused = await sendTest();
  expect(refused.deliveries[0].problem).toContain('answered 401. Check the key');
  expect(receiver.requests.at(-1).headers.authorization).toBe(`Bearer ${SECRET}`);
  const shown = [refused, await host.rows(), await host.control.settings.get.query()];
  expect(JSON.stringify(shown)).not.toContain(SECRET);
});

test('a terminal cannot silence the export by removing its secret', async () => {
  const { host } = await setUp(KEYED);
  await storeSecret(host);
  const removing = (await connectToHost(host.home)).secrets.remove.mutate({ name: 'API_KEY' });
  await expect(answerConsent(host, removing, false)).rejects.toThrow('denied');
  expect(await host.control.secrets.list.query()).toContainEqual(
    expect.objectContaining({ name: 'API_KEY', source: 'vault', usedByTelemetry: true }),
  );
});

test('a redirect is not followed, and what a collector rejects counts as dropped', async () => {
  const { host, receiver } = await setUp();
  receiver.answer = 307;
  expect((await host.control.telemetry.sendTest.mutate()).deliveries[0].problem).toContain('not followed');
  expect(receiver.requests.map(({ path }) => path)).not.toContain('/moved');
  receiver.answer = 'reject-one';
  expect((await host.control.telemetry.sendTest.mutate()).deliveries[0]).toMatchObject({
    sent: 0,
    dropped: 1,
    problem: expect.stringContaining('rejected'),
  });
});

test('a collector that was busy gets the span once it is back', async () => {
  const { host, receiver, agent } = await setUp();
  receiver.answer = 503;
  await agent.call('echo', { text: 'hello' });
  await expect.poll(async () => (await deliveryOf(host, 'traces')).problem, SOON).toContain('answered 503');
  receiver.answer = 200;
  await expect
    .poll(() => deliveryOf(host, 'traces'), SOON)
    .toMatchObject({ sent: 1, dropped: 0, problem: null });
  expect(receiver.traces).toHaveLength(1);
});

test('calls go on with a dead collector, and the status says so', async () => {
  const { host, receiver, agent } = await setUp();
  receiver.close();
  expect((await agent.call('echo', { text: 'hello' })).text).toBe('hello');
  await expect
    .poll(async () => (await deliveryOf(host, 'traces')).problem, SOON)
    .toContain('nothing is listening');
});

test('calls and the shutdown end while a collector hangs', async () => {
  const { host, receiver, agent } = await setUp();
  receiver.answer = 'hang';
  await expect.poll(() => receiver.requests, SOON).not.toEqual([]);
  const [first] = receiver.requests;
  expect((await agent.call('echo', { text: 'hello' })).text).toBe('hello');
  expect(first.open).toBe(true);
  await host.close();
  await expect.poll(() => receiver.requests.filter(({ open }) => open)).toEqual([]);
  // Had the shutdown waited for the request to time out, the log would tell of that.
  expect(readFileSync(join(host.home, 'logs', 'gatehouse.jsonl'), 'utf8')).not.toContain('export.state');
});
