import { randomBytes } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { ExportResultCode, type ExportResult } from '@opentelemetry/core';
import {
  ProtobufLogsSerializer,
  ProtobufMetricsSerializer,
  ProtobufTraceSerializer,
} from '@opentelemetry/otlp-transformer';
import { BatchLogRecordProcessor, LoggerProvider, type ReadableLogRecord } from '@opentelemetry/sdk-logs';
import { BatchSpanProcessor, type ReadableSpan } from '@opentelemetry/sdk-trace';
import type { Delivery } from '#shared/telemetry-views.ts';
import { VERSION } from '../../base/installation.ts';
import { Collector, type Batch, type CollectorParts, type CollectorSettings } from './collector.ts';
import { logRecordOf, type TelemetryEvent } from './log-records.ts';
import type { Meters } from './meters.ts';
import { Spans } from './spans.ts';

const BATCHES = {
  maxQueueSize: 2048,
  maxExportBatchSize: 128,
  scheduledDelayMillis: 1000,
  // Longer than all of the collector's tries, so that batches never overlap.
  exportTimeoutMillis: 300_000,
};
const LONGEST_VALUE = 4096;
const METRICS_EVERY_MS = 30_000;
const LAST_FLUSH_MS = 500;

/** Sends all three signals to one collector, under one set of settings. */
export class OtlpExport {
  readonly settings: CollectorSettings;
  readonly #collector: Collector;
  readonly #meters: Meters;
  readonly #retries: boolean;
  readonly #processors;
  readonly #spans: Spans;
  readonly #logger;
  readonly #metricsTimer;
  /** The SDK drops from a full queue without telling, so its length is followed here. */
  readonly #queued = { traces: 0, logs: 0 };
  readonly #underWay = new Set<Promise<void>>();

  constructor(settings: CollectorSettings, meters: Meters, parts: CollectorParts, { retries = true } = {}) {
    this.settings = settings;
    this.#collector = new Collector(settings, parts);
    this.#meters = meters;
    this.#retries = retries;
    const { resource } = meters;
    const traces = new BatchSpanProcessor({ ...BATCHES, exporter: this.#exporter('traces', spanBatch) });
    const logs = new BatchLogRecordProcessor({ ...BATCHES, exporter: this.#exporter('logs', logBatch) });
    this.#processors = [traces, logs];
    this.#spans = new Spans(resource, traces, LONGEST_VALUE);
    this.#logger = new LoggerProvider({
      resource,
      processors: [logs],
      logRecordLimits: { attributeValueLengthLimit: LONGEST_VALUE },
    }).getLogger('gatehouse', VERSION);
    this.#metricsTimer = setInterval(() => void this.#sendMetrics(), METRICS_EVERY_MS).unref();
  }

  get deliveries(): Delivery[] {
    return Object.values(this.#collector.deliveries);
  }

  add(event: TelemetryEvent): void {
    const { includeContent } = this.settings;
    if (event.type === 'call' && this.#reserveQueueSlot('traces')) this.#spans.addCall(event, includeContent);
    if (this.#reserveQueueSlot('logs')) this.#logger.emit(logRecordOf(event, includeContent));
  }

  /** Sends one of each signal and waits for the answers. Returns the id of the trace. */
  async sendTest(): Promise<string> {
    const traceId = randomBytes(16).toString('hex');
    if (this.#reserveQueueSlot('traces'))
      this.#spans.addTest({ traceId, spanId: randomBytes(8).toString('hex') });
    this.#addEvent('test', 'A test from Gatehouse.');
    await this.#flush();
    return traceId;
  }

  /** What is left gets a moment, unless the collector is known to be away. */
  async close(): Promise<void> {
    // Otherwise the collector could not tell an export that was turned off from a quiet day.
    this.#addEvent('export.stop', 'The export under these settings ends.');
    const failing = this.deliveries.some(({ problem }) => problem !== null);
    const working = this.deliveries.some(({ problem, sent }) => problem === null && sent > 0);
    if (working || !failing)
      await Promise.race([this.#flush(), setTimeout(LAST_FLUSH_MS, null, { ref: false })]);
    await this.abandon();
  }

  async abandon(): Promise<void> {
    clearInterval(this.#metricsTimer);
    await this.#collector.close();
    // A lookup of the collector's name cannot be stopped, so this is not waited for.
    for (const processor of this.#processors) processor.shutdown().catch(() => {});
  }

  #addEvent(event: string, message: string): void {
    this.add({ type: 'app', ts: new Date().toISOString(), level: 'info', event, message });
  }

  async #flush(): Promise<void> {
    await Promise.allSettled([this.#sendMetrics(), ...this.#processors.map((one) => one.forceFlush())]);
    await Promise.all(this.#underWay);
  }

  #reserveQueueSlot(signal: 'traces' | 'logs'): boolean {
    const hasRoom = this.#queued[signal] < BATCHES.maxQueueSize;
    if (hasRoom) this.#queued[signal] += 1;
    else this.#collector.deliveries[signal].dropped += 1;
    return hasRoom;
  }

  #exporter<Item>(signal: 'traces' | 'logs', batchOf: (items: Item[]) => Batch) {
    return {
      export: (items: Item[], done: (result: ExportResult) => void) => {
        this.#queued[signal] -= items.length;
        const sending = this.#collector.send(signal, batchOf(items), this.#retries).finally(() => {
          this.#underWay.delete(sending);
          // The collector keeps the outcome; the SDK only needs to know that the batch is over.
          done({ code: ExportResultCode.SUCCESS });
        });
        this.#underWay.add(sending);
      },
      forceFlush: async () => {},
      shutdown: async () => {},
    };
  }

  /** Not retried: the next totals hold all that these do. */
  async #sendMetrics(): Promise<void> {
    const totals = await this.#meters.collect();
    const metrics = totals.scopeMetrics.flatMap((scope) => scope.metrics);
    const batch: Batch = {
      body: ProtobufMetricsSerializer.serializeRequest(totals),
      count: metrics.reduce((sum, { dataPoints }) => sum + dataPoints.length, 0),
      rejectedBy: (answer) =>
        ProtobufMetricsSerializer.deserializeResponse(answer).partialSuccess?.rejectedDataPoints,
    };
    await this.#collector.send('metrics', batch, false);
  }
}

function spanBatch(spans: ReadableSpan[]): Batch {
  return {
    body: ProtobufTraceSerializer.serializeRequest(spans),
    count: spans.length,
    rejectedBy: (answer) => ProtobufTraceSerializer.deserializeResponse(answer).partialSuccess?.rejectedSpans,
  };
}

function logBatch(records: ReadableLogRecord[]): Batch {
  return {
    body: ProtobufLogsSerializer.serializeRequest(records),
    count: records.length,
    rejectedBy: (answer) =>
      ProtobufLogsSerializer.deserializeResponse(answer).partialSuccess?.rejectedLogRecords,
  };
}
