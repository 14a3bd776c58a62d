import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace, TraceFlags, type Context } from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import { AlwaysOnSampler, TracerProvider, type SpanProcessor } from '@opentelemetry/sdk-trace';
import type { AuditRow, CallEntry } from '#shared/audit-entries.ts';
import { VERSION } from '../../base/installation.ts';
import { callAttributes, contentAttributes, errorTypeOf, knownToolOf, methodOf } from './attributes.ts';

export function contextOf(traceId: string, spanId: string | undefined): Context {
  if (spanId === undefined) return ROOT_CONTEXT;
  const traceFlags = TraceFlags.SAMPLED;
  return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags, isRemote: true });
}

/** Makes a finished call's span under the ids that its row has, which are those that a server was sent. */
export class Spans {
  readonly #tracer;
  #ids = { traceId: '', spanId: '' };

  constructor(resource: Resource, processor: SpanProcessor, longestValue: number) {
    this.#tracer = new TracerProvider({
      resource,
      sampler: new AlwaysOnSampler(),
      idGenerator: { generateTraceId: () => this.#ids.traceId, generateSpanId: () => this.#ids.spanId },
      spanLimits: { attributeValueLengthLimit: longestValue },
      spanProcessors: [processor],
    }).getTracer('gatehouse', VERSION);
  }

  addCall(call: AuditRow<CallEntry>, includeContent: boolean): void {
    this.#ids = { traceId: call.traceId, spanId: call.spanId };
    const endTime = Date.parse(call.ts);
    let time = endTime - call.durationMs;
    const attributes = {
      ...callAttributes(call),
      ...(includeContent && contentAttributes(call)),
      'gatehouse.audit.seq': call.seq,
    };
    const span = this.#tracer.startSpan(
      `${methodOf(call)} ${knownToolOf(call) ?? ''}`.trim(),
      { kind: SpanKind.SERVER, startTime: time, attributes },
      contextOf(call.traceId, call.parentSpanId),
    );
    for (const { step, ms } of call.steps) {
      span.addEvent(`gatehouse.${step}`, { 'gatehouse.step.duration': ms / 1000 }, time);
      time += ms;
    }
    if (errorTypeOf(call) !== undefined) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(endTime);
  }

  addTest(ids: { traceId: string; spanId: string }): void {
    this.#ids = ids;
    this.#tracer.startSpan('gatehouse.test', {}, ROOT_CONTEXT).end();
  }
}
