import { ROOT_CONTEXT, SeverityNumber, type Attributes, type LogRecord } from '@opentelemetry/api';
import type { AuditRow, CallStartEntry, CallWaitEntry, Signal } from '#shared/audit-entries.ts';
import type { AppEvent, AppLogLine } from './app-log.ts';
import { callAttributes, errorTypeOf, knownToolOf, methodOf, withValues } from './attributes.ts';
import { contextOf } from './spans.ts';

export type Happening = Exclude<AuditRow, CallStartEntry | CallWaitEntry> | AppLogLine;

const SEVERITIES = { info: SeverityNumber.INFO, warn: SeverityNumber.WARN, error: SeverityNumber.ERROR };
const ROUTINE_SIGNALS = new Set<Signal>(['server-risk', 'tool-risk', 'exposure-changed']);

interface Told extends AppEvent {
  attributes: Attributes;
}

/** Free text may quote an argument or a result, so it goes only with them. */
export function logRecordOf(happening: Happening, includeContent: boolean): LogRecord {
  const { level, event, message, detail, attributes } = tell(happening);
  return {
    timestamp: Date.parse(happening.ts),
    eventName: `gatehouse.${event}`,
    severityNumber: SEVERITIES[level],
    severityText: level.toUpperCase(),
    body: message,
    attributes: withValues({
      ...attributes,
      'gatehouse.audit.seq': happening.type === 'app' ? undefined : happening.seq,
      'gatehouse.detail': includeContent && detail ? detail : undefined,
    }),
    context: happening.type === 'call' ? contextOf(happening.traceId, happening.spanId) : ROOT_CONTEXT,
  };
}

function tell(row: Happening): Told {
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
