import { TEST_RUN_AGENT, UNLISTED_TYPES, type AuditFilter } from '#shared/audit-entries.ts';
import { eachSlotOfKey, eachSlotOfText, foldCase } from './bloom-filter.ts';

/** Fields with too many values to group by. The Bloom filter finds them. */
export const ID_FIELDS = ['callId', 'traceId', 'sessionId', 'conversation', 'approvalId'] as const;
const MOST_SLOTS = 64;

export interface Where {
  sql: string;
  values: string[];
}

/** A filter, in the forms that the index and the rows are asked in. */
export interface RowQuery {
  since: string | undefined;
  until: string | undefined;
  /** On the columns that `audit` and `audit_groups` share. Undefined if every group passes. */
  groups: Where | undefined;
  /** Of the Bloom filter. In a block that holds a match, each entry has one list whose slots are all set. */
  slots: number[][][];
  rows: Where;
  /** A row's JSON, folded, holds one text of each list. */
  terms: string[][];
}

type Condition = [sql: string, value: string | undefined];

export function queryOf(filter: AuditFilter, { withStarts = false } = {}): RowQuery {
  const [since, until] = [isoOf(filter.since), isoOf(filter.until)];
  const text = JSON.stringify(filter.text?.trim() ?? '').slice(1, -1);
  const terms = [...(text === '' ? [] : [[text]]), ...(filter.terms ?? [])].map((texts) =>
    texts.map(foldCase),
  );
  const kinds = [
    ...(filter.outcomes ?? []).map((outcome) => `call ${outcome}`),
    ...[filter.signal ?? [], filter.signals ?? []].flat().map((signal) => `signal ${signal}`),
    ...(filter.decisions ?? []).map((decision) => `approval ${decision}`),
  ];
  const grouped: Condition[] = [
    ['type IN (SELECT value FROM json_each(?))', listOf(filter.types)],
    // Implied by the next, but this one can use an index.
    [
      'kind IN (SELECT value FROM json_each(?))',
      listOf(kinds.map((kind) => kind.slice(kind.indexOf(' ') + 1))),
    ],
    ["type || ' ' || kind IN (SELECT value FROM json_each(?))", listOf(kinds)],
    ['inherent = ?', filter.inherent],
    ['agent = ?', filter.agent],
    ['tool = ?', filter.tool],
    ['subject = ?', filter.subject],
    ['upstream = ?', filter.upstream],
    ['agent IS NOT ?', filter.agentsOnly === true ? TEST_RUN_AGENT : undefined],
  ];
  const slots = [
    ...ID_FIELDS.flatMap((field) => filter[field] ?? []).map((id) => [slotsOf(id, eachSlotOfKey)]),
    ...terms.map((texts) => texts.map((one) => slotsOf(one, eachSlotOfText))),
  ];

  const groups = whereOf(grouped);
  const rows = whereOf([
    ...UNLISTED_TYPES.map((type): Condition => ['type != ?', withStarts ? undefined : type]),
    ['ts >= ?', since],
    ['ts < ?', until],
    ...grouped,
    ...ID_FIELDS.map((field): Condition => [`body ->> '${field}' = ?`, filter[field]]),
  ]);
  return {
    since,
    until,
    groups: groups.values.length > 0 ? groups : undefined,
    slots,
    rows,
    terms,
  };
}

function slotsOf(sought: string, eachSlot: typeof eachSlotOfText): number[] {
  const slots = new Set<number>();
  eachSlot(sought, (slot) => slots.add(slot));
  return [...slots].slice(0, MOST_SLOTS);
}

function whereOf(conditions: Condition[]): Where {
  const used = conditions.flatMap(([sql, value]) => (value === undefined ? [] : [{ sql, value }]));
  return {
    sql: ['true', ...used.map(({ sql }) => sql)].join(' AND '),
    values: used.map(({ value }) => value),
  };
}

function isoOf(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}

function listOf(values: string[] | undefined): string | undefined {
  return values && values.length > 0 ? JSON.stringify(values) : undefined;
}
