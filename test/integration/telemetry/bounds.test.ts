import { expect, onTestFinished, test } from 'vitest';
import { telemetrySchema } from '#shared/settings/telemetry-settings.ts';
import { Pipeline } from '../../../electron/api/telemetry/pipeline.ts';
import { Mask } from '../../../electron/scanning/masking/mask.ts';
import { SOON, startReceiver } from '../../support/otlp-receiver.ts';

function pipelineWith(calls, collector) {
  const idle = { inbox: { waiting: () => [] }, servers: { all: () => [] } };
  const pipeline = new Pipeline({ ...idle, mask: new Mask(), report: () => {} });
  onTestFinished(() => pipeline.close());
  const noted = Array.from({ length: calls }, (_, seq) => ({
    collector,
    event: {
      type: 'call',
      seq,
      ts: new Date().toISOString(),
      traceId: 'a1'.repeat(16),
      spanId: 'b2'.repeat(8),
      agent: 'tester',
      tool: `tool_${seq}`,
      toolId: `id_${seq}`,
      outcome: 'ok',
      durationMs: 1,
      steps: [],
    },
  }));
  pipeline.update(noted, collector);
  return pipeline;
}

test('past the queue, spans and log records are dropped and counted, and the rest arrive', async () => {
  const receiver = await startReceiver();
  const pipeline = pipelineWith(3000, telemetrySchema.parse({ otlpEndpoint: receiver.url }));
  const queued = () => pipeline.deliveries.filter(({ signal }) => signal !== 'metrics');
  await expect.poll(() => queued().map(({ sent, dropped }) => sent + dropped), SOON).toEqual([3000, 3000]);
  for (const { signal, sent } of queued()) {
    expect(receiver[signal]).toHaveLength(sent);
    expect(sent).toBeGreaterThanOrEqual(2048);
    expect(sent).toBeLessThanOrEqual(2048 + 128);
  }
});

test('a metric has at most 2,000 series, and loses no call', async () => {
  const text = await pipelineWith(2500, null).meters.forPrometheus();
  const counts = Array.from(
    text.matchAll(/^mcp_server_operation_duration\w*_count.* (\d+)$/gm),
    ([, n]) => +n,
  );
  expect([counts.length, counts.reduce((sum, count) => sum + count)]).toEqual([2000, 2500]);
});

test.each([' http://localhost:4318/ ', 'http://localhost:4318/v1/traces', 'http://localhost:4318/v1/logs/'])(
  '%j is the same collector',
  (otlpEndpoint) =>
    expect(telemetrySchema.parse({ otlpEndpoint }).otlpEndpoint).toBe('http://localhost:4318'),
);

const header = (name, value = '${KEY}') => ({ name, value });
test.each([
  [{ otlpEndpoint: 'localhost:4318' }, 'starts with http://'],
  [{ otlpEndpoint: 'https://me:key@collector.test' }, 'password or a query'],
  [{ otlpEndpoint: 'https://collector.test?key=1' }, 'password or a query'],
  [{ otlpEndpoint: 'http://collector.test', headers: [header('a')] }, 'needs https://'],
  [{ headers: [header('a', 'Bearer plain-key')] }, 'names a secret'],
  [{ headers: [header('a b')] }, 'only letters'],
  [{ headers: [header('Content-Type')] }, 'sets that header itself'],
  [{ headers: [header('a'), header('A')] }, 'same name'],
])('%j is refused', (settings, words) => {
  expect(telemetrySchema.safeParse(settings).error.issues[0].message).toContain(words);
});
