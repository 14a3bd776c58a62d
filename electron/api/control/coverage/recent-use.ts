import type { Agent } from '../../../state/agents/agents.ts';
import type { Database } from '../../../storage/database.ts';
import { DAY_MS } from './standing.ts';

// Each question reads a bounded number of the newest rows, so it takes no longer on a long log.
const MOST_CALLS = 1000;
const MOST_SIGNALS = 5000;
const WEEK_MS = 7 * DAY_MS;

/** The tool of each of an agent's latest calls that ran, within a week. */
export function recentToolIdsOf(database: Database, { name, createdAt }: Agent): string[] {
  // A removed agent may have had the same name.
  const since = new Date(Math.max(createdAt, Date.now() - WEEK_MS)).toISOString();
  return database
    .prepare<[string, string], string>(
      `SELECT tool_id FROM (
         SELECT tool_id, ts, ms FROM audit INDEXED BY audit_by_agent
         WHERE type = 'call' AND agent = ? ORDER BY seq DESC LIMIT ${MOST_CALLS}
       ) WHERE ts >= ? AND ms IS NOT NULL`,
    )
    .pluck()
    .all(name, since);
}

/** When, within a week, a result for each agent last held a credential. */
export function agentsGivenCredentials(database: Database): Map<string, number> {
  const found = database
    .prepare<[string], [agent: string, ts: string]>(
      `SELECT agent, max(ts) FROM (
         SELECT agent, kind, ts FROM audit INDEXED BY audit_signals_by_time
         WHERE type = 'signal' AND ts >= ? ORDER BY ts DESC LIMIT ${MOST_SIGNALS}
       ) WHERE kind = 'credential' GROUP BY agent`,
    )
    .raw()
    .all(new Date(Date.now() - WEEK_MS).toISOString());
  return new Map(found.map(([agent, ts]) => [agent, Date.parse(ts)]));
}
