import { randomUUID } from 'node:crypto';
import { PrometheusSerializer } from '@opentelemetry/exporter-prometheus';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { MeterProvider, MetricReader, type ResourceMetrics } from '@opentelemetry/sdk-metrics';
import { TEST_RUN_AGENT, type CallEntry } from '#shared/audit-entries.ts';
import { chatOfAgent } from '#shared/playground-agent.ts';
import { VERSION } from '../../base/installation.ts';
import type { Inbox } from '../../state/approvals/inbox.ts';
import type { Servers } from '../../tools/servers/servers.ts';
import { operationLabels } from './attributes.ts';
import type { TelemetryEvent } from './log-records.ts';

/** The buckets that the MCP conventions advise. */
const SECONDS = {
  unit: 's',
  advice: { explicitBucketBoundaries: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300] },
};
/** For each metric. Any more are added up in one series. */
const MOST_SERIES = 2000;

/** Prometheus and the collector each read the same running totals when they want them. */
class ReaderOnDemand extends MetricReader {
  protected override async onShutdown(): Promise<void> {}
  protected override async onForceFlush(): Promise<void> {}
}

export class Meters {
  /** The totals start at nothing, so to a backend this is a new instance. */
  readonly resource = resourceFromAttributes({
    'service.name': 'gatehouse',
    'service.version': VERSION,
    'service.instance.id': randomUUID(),
  });
  readonly #reader = new ReaderOnDemand({ cardinalitySelector: () => MOST_SERIES });
  readonly #meter = new MeterProvider({ resource: this.resource, readers: [this.#reader] }).getMeter(
    'gatehouse',
    VERSION,
  );
  readonly #served = this.#meter.createHistogram('mcp.server.operation.duration', {
    description: "From an agent's request to its answer, with any wait for a person.",
    ...SECONDS,
  });
  readonly #forwarded = this.#meter.createHistogram('mcp.client.operation.duration', {
    description: 'How long a proxied server took.',
    ...SECONDS,
  });
  readonly #waited = this.#meter.createHistogram('gatehouse.approval.duration', {
    description: 'How long a request waited for a person.',
    ...SECONDS,
  });
  readonly #calls = this.#meter.createCounter('gatehouse.calls', {
    description: 'Calls by agent, outcome and inherent level.',
  });
  readonly #signals = this.#meter.createCounter('gatehouse.signals', { description: 'Risk events.' });

  constructor({ inbox, servers }: { inbox: Inbox; servers: Servers }) {
    this.#meter
      .createObservableGauge('gatehouse.approvals.waiting', {
        description: 'Requests that wait for a person.',
      })
      .addCallback((gauge) => gauge.observe(inbox.waiting().length));
    this.#meter
      .createObservableGauge('gatehouse.servers', { description: 'Proxied servers by state.' })
      .addCallback((gauge) => {
        const states = servers.all().map((server) => server.status().state);
        for (const state of ['stopped', 'connecting', 'connected', 'unresponsive', 'needs-sign-in', 'failed'])
          gauge.observe(states.filter((one) => one === state).length, { 'gatehouse.state': state });
      });
  }

  count(row: TelemetryEvent): void {
    // Test runs are left out, as they are of the Safety figures.
    if (row.type === 'app' || row.agent === TEST_RUN_AGENT) return;
    if (row.type === 'call') this.#countCall(row);
    if (row.type === 'signal') this.#signals.add(1, { 'gatehouse.signal': row.signal });
    if (row.type === 'approval')
      this.#waited.record(row.waitedMs / 1000, { 'gatehouse.decision': row.decision });
  }

  async collect(): Promise<ResourceMetrics> {
    return (await this.#reader.collect()).resourceMetrics;
  }

  async forPrometheus(): Promise<string> {
    return new PrometheusSerializer().serialize(await this.collect());
  }

  #countCall(call: CallEntry): void {
    const labels = operationLabels(call);
    this.#served.record(call.durationMs / 1000, labels);
    if (call.origin === 'upstream' && call.runMs !== null) this.#forwarded.record(call.runMs / 1000, labels);
    this.#calls.add(1, {
      // A series for each chat would never stop growing.
      'gatehouse.agent': chatOfAgent(call.agent) === undefined ? call.agent : '(playground)',
      'gatehouse.outcome': call.outcome,
      'gatehouse.level.inherent': call.inherent ?? 'none',
    });
  }
}
