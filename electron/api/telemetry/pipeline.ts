import { isDeepStrictEqual } from 'node:util';
import type { Delivery } from '#shared/telemetry-views.ts';
import type { CollectorParts, CollectorSettings } from './collector.ts';
import type { TelemetryEvent } from './log-records.ts';
import { Meters } from './meters.ts';
import { OtlpExport } from './otlp-export.ts';

type PipelineParts = CollectorParts & ConstructorParameters<typeof Meters>[0];

export interface QueuedEvent {
  event: TelemetryEvent;
  collector: CollectorSettings | null;
}

/** All that needs the OpenTelemetry SDK. It is loaded only once telemetry is set up. */
export class Pipeline {
  readonly meters: Meters;
  readonly #parts: PipelineParts;
  #export: OtlpExport | undefined;
  #ending = Promise.resolve();

  constructor(parts: PipelineParts) {
    this.#parts = parts;
    this.meters = new Meters(parts);
  }

  get deliveries(): Delivery[] {
    return this.#export?.deliveries ?? [];
  }

  /** A row goes out only under the settings that were in force when it was written. */
  update(queued: QueuedEvent[], settings: CollectorSettings | null): void {
    for (const { event, collector } of queued) {
      this.meters.count(event);
      this.#exportTo(collector);
      this.#export?.add(event);
    }
    this.#exportTo(settings);
  }

  async close(): Promise<void> {
    this.#exportTo(null);
    await this.#ending;
  }

  /** With an exporter of its own, so that it waits behind no queue and no retry. */
  async sendTest(settings: CollectorSettings): Promise<{ traceId: string; deliveries: Delivery[] }> {
    const parts = { ...this.#parts, report: () => {} };
    const once = new OtlpExport(settings, this.meters, parts, { retries: false });
    const traceId = await once.sendTest().finally(() => once.abandon());
    return { traceId, deliveries: once.deliveries };
  }

  #exportTo(settings: CollectorSettings | null): void {
    const before = this.#export;
    if (isDeepStrictEqual(settings, before?.settings ?? null)) return;
    this.#export = settings ? new OtlpExport(settings, this.meters, this.#parts) : undefined;
    this.#ending = Promise.allSettled([this.#ending, before?.close()]).then(() => {});
  }
}
