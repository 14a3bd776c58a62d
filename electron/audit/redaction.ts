import type { RE2JS } from 're2js';
import type { AuditEntry } from '#shared/audit-entries.ts';
import { mapReasonText } from '#shared/decision.ts';
import { isExactNumber } from '#shared/exact-json.ts';
import { compilePattern } from '#shared/settings/redaction-pattern.ts';
import type { SettingValues } from '#shared/settings/settings.ts';
import { percentDecoded, placesBeforeDecoding } from '../scanning/masking/percent-decoded.ts';
import { FieldNames, type Span } from './field-names.ts';

const PATTERNS_MS = 100;
export const REDACTED = '[redacted]';
const OUT_OF_TIME = '[redacted: the patterns took too long]';
/** A shorter value turns up in other text by chance. */
const SHORTEST_ECHO = 4;
const MOST_ECHOES = 100;

/** What a caller, a tool or a person wrote, beside a call's arguments, result and accesses. */
const FREE_FIELDS = [
  'summary',
  'note',
  'diff',
  'conditions',
  'host',
  'before',
  'after',
  'client',
  'protocol',
  'sessionId',
  'requestId',
  'conversation',
];

export type Redact = (entry: AuditEntry) => AuditEntry;

export function redactorOf({ fields, patterns }: SettingValues['redaction']): Redact {
  const names = new FieldNames(fields);
  const compiled = patterns.map(compilePattern);
  // A call's start and end carry the same arguments.
  const done = new WeakMap<object, unknown>();
  /** The arguments of the calls under way, which their risk events may quote. */
  const running = new Map<string | undefined, unknown>();

  return (entry) => {
    const redaction = new RowRedaction(names, compiled);
    const row: Record<string, unknown> = { ...entry };
    if ('arguments' in entry) {
      const args = entry.arguments;
      const reusable = typeof args === 'object' && args !== null;
      row.arguments = (reusable ? done.get(args) : undefined) ?? redaction.data(args);
      if (reusable) done.set(args, row.arguments);
    }
    for (const field of FREE_FIELDS) if (row[field] !== undefined) row[field] = redaction.data(row[field]);
    // The name of a tool that was not found is the caller's own text.
    if ('callId' in entry && !('toolId' in entry && entry.toolId !== null))
      row.tool = redaction.data(entry.tool);
    if (entry.type === 'call-start') running.set(entry.callId, entry.arguments);
    if (entry.type === 'signal' && running.has(entry.callId))
      row.summary = redaction.text(entry.summary, echoesOf(running.get(entry.callId), names));
    if (entry.type === 'call') {
      running.delete(entry.callId);
      // Not sought in the other arguments, or a caller could hide one by repeating it as a password.
      const echoes = echoesOf(entry.arguments, names);
      row.result = redaction.text(entry.result, echoes);
      row.policy = entry.policy && {
        ...entry.policy,
        reasons: entry.policy.reasons.map((reason) =>
          mapReasonText(reason, (text) => redaction.text(text, echoes)),
        ),
      };
      row.accesses = entry.accesses.map((access) => ({
        ...access,
        target: redaction.text(access.target, echoes),
        detail: redaction.text(access.detail, echoes),
      }));
    }
    return row as unknown as AuditEntry;
  };
}

function echoesOf(args: unknown, names: FieldNames): string[] {
  return [...new Set(namedValues(args, names).slice(0, MOST_ECHOES).flatMap(formsOf))];
}

function namedValues(value: unknown, names: FieldNames, named = false): string[] {
  if (isExactNumber(value)) return namedValues(value.rawJSON, names, named);
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, field]) =>
      namedValues(field, names, named || names.has(key)),
    );
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  return named && text.length >= SHORTEST_ECHO ? [text] : [];
}

/** As a tool might repeat it: bare, in JSON or in a URL. */
function formsOf(text: string): string[] {
  return [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text.toWellFormed())];
}

class RowRedaction {
  readonly #names: FieldNames;
  readonly #patterns: RE2JS[];
  #deadline: number | undefined;

  constructor(names: FieldNames, patterns: RE2JS[]) {
    this.#names = names;
    this.#patterns = patterns;
  }

  data(value: unknown): unknown {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number' || isExactNumber(value)) {
      const digits = JSON.stringify(value);
      const kept = this.text(digits);
      return kept === digits ? value : kept;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.data(item));
    const fields = new Map<string, unknown>();
    for (const [key, field] of Object.entries(value)) {
      // Two keys may be redacted to the same text.
      const name = this.text(key);
      const kept = this.#names.has(key) ? REDACTED : this.data(field);
      fields.set(fields.has(name) ? `${name} ${fields.size + 1}` : name, kept);
    }
    return Object.fromEntries(fields);
  }

  /** Every rule reads the same text, so that one cannot spoil another's match. */
  text(text: string, echoes: string[] = []): string {
    const spans = findInEachReading(
      text,
      (reading) => this.#matchesIn(reading)?.concat(this.#names.valuesIn(reading)) ?? null,
    );
    if (!spans) return OUT_OF_TIME;
    for (const echo of echoes)
      for (let at = text.indexOf(echo); at >= 0; at = text.indexOf(echo, at + echo.length))
        spans.push([at, at + echo.length]);
    if (spans.length === 0) return text;
    let kept = '';
    let reached = 0;
    for (const [start, end] of spans.toSorted(([one], [other]) => one - other)) {
      if (start >= reached) kept += text.slice(reached, start) + REDACTED;
      reached = Math.max(reached, end);
    }
    return kept + text.slice(reached);
  }

  /** Null once the row's time is up. */
  #matchesIn(text: string): Span[] | null {
    const spans: Span[] = [];
    for (const pattern of this.#patterns) {
      this.#deadline ??= performance.now() + PATTERNS_MS;
      if (performance.now() > this.#deadline) return null;
      if (!pattern.test(text)) continue;
      for (const matcher = pattern.matcher(text); matcher.find();) {
        if (performance.now() > this.#deadline) return null;
        if (matcher.end() > matcher.start()) spans.push([matcher.start(), matcher.end()]);
      }
    }
    return spans;
  }
}

/** Each stands for two characters, so that no place moves. */
const UNESCAPED: Record<string, string> = { '\\n': '\n\n', '\\r': '\n\n', '\\t': '\t\t' };

/**
 * What `find` finds in a text as it is written, and as it reads inside JSON or a URL: in `\n123` no word starts at the
 * number, and `a%40b.org` has no `@`. Null if `find` gives up.
 */
function findInEachReading(text: string, find: (reading: string) => Span[] | null): Span[] | null {
  const asWritten = find(text);
  if (!asWritten || !/[\\%]/.test(text)) return asWritten;
  const unescaped = text.replaceAll(/\\[nrt]/g, (escape) => UNESCAPED[escape] ?? escape);
  const decoded = percentDecoded(text);
  const inJson = unescaped === text ? [] : find(unescaped);
  const inUrl = decoded === text ? [] : find(decoded);
  if (!inJson || !inUrl) return null;
  const places = placesBeforeDecoding(text, inUrl.flat());
  const encoded = inUrl.map(([start, end]): Span => [places.get(start) ?? 0, places.get(end) ?? text.length]);
  return [...asWritten, ...inJson, ...encoded];
}
