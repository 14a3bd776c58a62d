import type { AuditFilter, AuditPage, AuditRow } from '#shared/audit-entries.ts';
import type { Conditions, UserRule } from '#shared/user-rules.ts';
import { searchAudit } from '../../../audit/audit-search.ts';
import { REDACTED } from '../../../audit/redaction.ts';
import { conditionsKeyOf } from '../../../policy/user-rules/widenings.ts';
import type { Database } from '../../../storage/database.ts';

export const DAY_MS = 24 * 60 * 60_000;
export const HISTORY_DAYS = 30;
const MOST_ROWS = 20_000;
const PAGE_ROWS = 500;
const SUGGESTED_FROM = 3;
const MOST_SUGGESTED = 10;

/** Newest first. */
export async function* loggedRows(
  database: Database,
  filter: AuditFilter,
  most = Infinity,
): AsyncGenerator<AuditRow> {
  let cursor: number | null = null;
  for (let read = 0; read < most; read += PAGE_ROWS) {
    const page: AuditPage = await searchAudit(database, {
      filter,
      order: 'newest',
      cursor,
      limit: PAGE_ROWS,
    });
    yield* page.rows;
    cursor = page.nextCursor;
    if (cursor === null) return;
  }
}

/** From the latest calls that any rule decided. */
export async function matchCounts(
  database: Database,
): Promise<{ id: string; count: number; lastAt: string }[]> {
  const counts = new Map<string, { id: string; count: number; lastAt: string }>();
  for await (const row of loggedRows(
    database,
    { ...lately(), types: ['call'], text: 'matchedRules' },
    MOST_ROWS,
  ))
    for (const id of (row.type === 'call' && row.matchedRules) || []) {
      const { count = 0, lastAt = row.ts } = counts.get(id) ?? {};
      counts.set(id, { id, count: count + 1, lastAt });
    }
  return [...counts.values()];
}

/** Rules that would allow what a person has approved again and again, and never denied. */
export async function suggestedRules(
  database: Database,
  rules: UserRule[],
): Promise<{ conditions: Conditions; approvals: number }[]> {
  const ruledOut = new Set(rules.map(conditionsKeyOf));
  const groups = new Map<string, { conditions: Conditions; approvals: number }>();
  for await (const row of loggedRows(
    database,
    { ...lately(), decisions: ['approved', 'denied'] },
    MOST_ROWS,
  )) {
    // A client can answer its own prompts.
    if (row.type !== 'approval' || !row.conditions || row.by === 'client') continue;
    const key = conditionsKeyOf(row.conditions);
    if (key.includes(REDACTED)) continue;
    if (row.decision === 'denied') ruledOut.add(key);
    else groups.set(key, { conditions: row.conditions, approvals: (groups.get(key)?.approvals ?? 0) + 1 });
  }
  return [...groups]
    .flatMap(([key, group]) => (group.approvals >= SUGGESTED_FROM && !ruledOut.has(key) ? [group] : []))
    .toSorted((a, b) => b.approvals - a.approvals)
    .slice(0, MOST_SUGGESTED);
}

function lately(): AuditFilter {
  return { since: Date.now() - HISTORY_DAYS * DAY_MS };
}
