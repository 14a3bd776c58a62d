import type { Database } from '../storage/database.ts';

const EDITED = `seq > ? AND seq <= ? AND CASE WHEN json_valid(body) THEN
  (ts, type, call_id, agent, tool, tool_id, subject, upstream, inherent, kind, ms) IS NOT (
    body ->> 'ts', body ->> 'type', body ->> 'callId', body ->> 'agent', body ->> 'tool', body ->> 'toolId',
    body ->> 'subject', body ->> 'upstream', body ->> 'inherent',
    coalesce(body ->> 'outcome', body ->> 'decision', body ->> 'signal', body ->> 'action'),
    coalesce(body ->> 'runMs', body ->> 'waitedMs')) END`;

/** Filters read the columns that SQLite made from a row's text. The key does not cover them, so they are held against it. */
export class Columns {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  firstEdited(after = -Infinity, last = Infinity): number | undefined {
    return this.#database
      .prepare<[number, number], number>(`SELECT seq FROM audit WHERE ${EDITED} ORDER BY seq LIMIT 1`)
      .pluck()
      .get(after, last);
  }

  restore(): void {
    this.#database.prepare(`UPDATE audit SET body = body WHERE ${EDITED}`).run(-Infinity, Infinity);
  }
}
