import { ROOT_CONTEXT, SeverityNumber, type Attributes, type LogRecord } from '@opentelemetry/api';
import type { AuditRow, CallStartEntry, CallWaitEntry, Signal } from '#shared/audit-entries.ts';
import type { AppEvent, AppLogLine } from './app-log.ts';
import { callAttributes, errorTypeOf, knownToolOf, methodOf, withValues } from './attributes.ts';
import { contextOf } from './spans.ts';

export type TelemetryEvent = Exclude<AuditRow, CallStartEntry | CallWaitEntry> | AppLogLine;

const SEVERITIES = { info: SeverityNumber.INFO, warn: SeverityNumber.WARN, error: SeverityNumber.ERROR };
const ROUTINE_SIGNALS = new Set<Signal>(['server-risk', 'tool-risk', 'exposure-changed']);

interface Described extends AppEvent {
  attributes: Attributes;
}

/** Free text may quote an argument or a result, so it goes only with them. */
export function logRecordOf(row: TelemetryEvent, includeContent: boolean): LogRecord {
  const { level, event, message, detail, attributes } = describe(row);
  return {
    timestamp: Date.parse(row.ts),
    eventName: `gatehouse.${event}`,
    severityNumber: SEVERITIES[level],
    severityText: level.toUpperCase(),
    body: message,
    attributes: withValues({
      ...attributes,
      'gatehouse.audit.seq': row.type === 'app' ? undefined : row.seq,
      'gatehouse.detail': includeContent && detail ? detail : undefined,
    }),
    context: row.type === 'call' ? contextOf(row.traceId, row.spanId) : ROOT_CONTEXT,
  };
}

function describe(row: TelemetryEvent): Described {
  if (row.type === 'app') return { ...row, attributes: prefixed(row.fields ?? {}) };
  const about = { 'gatehouse.agent': row.agent, 'gen_ai.tool.name': row.tool };
  if (row.type === 'call')
    return {
      level: errorTypeOf(row) === undefined ? 'info' : 'warn',
      event: 'call',
      message: `${row.agent} called ${knownToolOf(row) ?? methodOf(row)}: ${row.outcome}`,
      attributes: { ...callAttributes(row), 'gatehouse.call.duration': row.durationMs / 1000 },
    };
  if (row.type === 'approval')
    return {
      level: 'info',
      event: 'approval',
      message: `The request of ${row.agent} for ${row.tool}: ${row.decision}`,
      detail: row.note,
      attributes: { ...about, ...prefixed({ decision: row.decision, by: row.by }) },
    };
  if (row.type === 'signal')
    return {
      level: ROUTINE_SIGNALS.has(row.signal) ? 'info' : 'warn',
      event: 'signal',
      message: `Risk event: ${row.signal}`,
      detail: row.summary,
      attributes: { ...about, ...prefixed({ signal: row.signal, 'call.id': row.callId }) },
    };
  return {
    level: 'info',
    event: 'policy',
    message: `Change of policy: ${row.action}`,
    detail: row.summary,
    attributes: { ...about, ...prefixed({ action: row.action, by: row.by }) },
  };
}

function prefixed(fields: Record<string, string | number | null | undefined>): Attributes {
  return withValues(
    Object.fromEntries(Object.entries(fields).map(([name, value]) => [`gatehouse.${name}`, value])),
  );
}
