import type { Database } from '../../storage/database.ts';
import { decodeEntry, encodeEntry, type Difference } from '../entry.ts';
import { statementsOf, type Sql } from './statements.ts';

export interface CallFilter {
  agent?: string;
  conversation?: string;
  callId?: string;
}

/** A call that could write, or an undo, which has no `callId` and no conversation. */
export interface Call {
  id: string;
  callId: string | null;
  conversation: string | null;
  agent: string;
  tool: string;
  at: number;
  folders: string[];
}

export interface FileRow extends Difference {
  call: string;
  /** Orders all changes, and is 0 while a scan is under way. A call has several if others ran beside it. */
  step: number;
  /** Made after the call had ended, by its program or by someone else. */
  isLate: boolean;
  isUndone: boolean;
}

export type RowKey = Pick<FileRow, 'call' | 'step' | 'path'>;

const CALL = 'SELECT id, call_id AS callId, conversation, agent, tool, at, folders';
const HAS_FILES = 'EXISTS (SELECT 1 FROM files WHERE call = id AND step > 0)';

type StoredCall = Omit<Call, 'folders'> & { folders: string };
type StoredRow = RowKey & { before: string | null; after: string | null; is_late: number; is_undone: number };

/** The calls, and what each one changed. */
export class History {
  readonly #sql: Sql;

  constructor(database: Database) {
    this.#sql = statementsOf(database);
  }

  open(call: Call, plan?: object): void {
    this.#sql(
      `INSERT INTO calls (id, call_id, conversation, agent, tool, at, folders, plan)
       VALUES (@id, @callId, @conversation, @agent, @tool, @at, @folders, @plan)`,
    ).run({ ...call, folders: JSON.stringify(call.folders), plan: plan ? JSON.stringify(plan) : null });
  }

  close(id: string): void {
    this.#sql('UPDATE calls SET is_open = 0, plan = NULL WHERE id = ?').run(id);
  }

  dropIfEmpty(id: string): void {
    this.#sql(`DELETE FROM calls WHERE id = ? AND NOT ${HAS_FILES}`).run(id);
  }

  /** The calls that an earlier run left open. They ended when it did. */
  interrupted(stoppedAt: number): (Call & { endedAt: number; plan: string | null })[] {
    this.#sql('UPDATE calls SET ended_at = ? WHERE is_open AND ended_at IS NULL').run(stoppedAt);
    const sql = `${CALL}, ended_at AS endedAt, plan FROM calls WHERE is_open ORDER BY rowid`;
    return this.#sql<StoredCall & { endedAt: number; plan: string | null }>(sql).all().map(decodeCall);
  }

  withPendingRows(): Call[] {
    const sql = `${CALL} FROM calls WHERE id IN (SELECT call FROM files WHERE step = 0)`;
    return this.#sql<StoredCall>(sql).all().map(decodeCall);
  }

  find(id: string): Call | undefined {
    const call = this.#sql<StoredCall>(`${CALL} FROM calls WHERE id = ? AND ${HAS_FILES}`).get(id);
    return call && decodeCall(call);
  }

  /** Those that changed something, newest first. */
  calls({ agent, conversation, callId }: CallFilter): Call[] {
    return this.#sql<StoredCall>(
      `${CALL} FROM calls WHERE (@agent IS NULL OR agent = @agent)
       AND (@conversation IS NULL OR conversation = @conversation)
       AND (@callId IS NULL OR call_id = @callId) AND ${HAS_FILES} ORDER BY rowid DESC`,
    )
      .all({ agent: agent ?? null, conversation: conversation ?? null, callId: callId ?? null })
      .map(decodeCall);
  }

  /** Oldest first. */
  rowsOf(call: string): FileRow[] {
    const sql = 'SELECT * FROM files WHERE call = ? AND step > 0 ORDER BY step, path';
    return this.#sql<StoredRow>(sql).all(call).map(decodeRow);
  }

  pendingRows(call: string): FileRow[] {
    const sql = 'SELECT * FROM files WHERE call = ? AND step = 0';
    return this.#sql<StoredRow>(sql).all(call).map(decodeRow);
  }

  addPending(call: string, { path, before, after }: Difference, isLate: boolean): void {
    this.#sql(
      `INSERT INTO files (call, step, path, before, after, is_late) VALUES (?, 0, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET after = excluded.after, is_late = max(is_late, excluded.is_late)`,
    ).run(call, path, encodeEntry(before), encodeEntry(after), Number(isLate));
  }

  /** Puts `rows` in the place of the call's pending ones, as the newest step. */
  settle(call: string, rows: (FileRow & { isOriginal: boolean; isLost: boolean })[]): void {
    const step = (this.#sql<number | null>('SELECT max(step) FROM files').pluck().get() ?? 0) + 1;
    this.#sql('DELETE FROM files WHERE call = ? AND step = 0').run(call);
    const insert = this.#sql('INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, NULL)');
    for (const { path, before, after, isLate, isOriginal, isLost } of rows)
      insert.run(
        call,
        step,
        path,
        ...[before, after].map(encodeEntry),
        ...[isLate, isOriginal, isLost].map(Number),
      );
  }

  /** Whether the conversation itself made the file that it last left at a path. */
  wasMadeIn(conversation: string, path: string): boolean {
    const sql = `SELECT after NOT NULL AND NOT is_original FROM files CROSS JOIN calls ON id = call
      WHERE path = ? AND step > 0 AND conversation = ? AND NOT is_late AND NOT is_undone
      ORDER BY step DESC LIMIT 1`;
    return this.#sql<number>(sql).pluck().get(path, conversation) === 1;
  }

  filesLostIn(conversation: string): number {
    const sql = `SELECT count(DISTINCT path) FROM calls CROSS JOIN files INDEXED BY files_lost ON call = id
      WHERE conversation = ? AND is_lost AND NOT is_late AND NOT is_undone`;
    return this.#sql<number>(sql).pluck().get(conversation) ?? 0;
  }

  markUndone({ call, step, path }: RowKey, undo: string): void {
    const sql = 'UPDATE files SET is_undone = 1, undone_by = ? WHERE call = ? AND step = ? AND path = ?';
    this.#sql(sql).run(undo, call, step, path);
    this.#markUndoneBy(call, path, false);
  }

  /** Undoing an undo brings back what it had undone, which may itself be an undo. */
  #markUndoneBy(undo: string, path: string, isUndone: boolean): void {
    const sql = 'UPDATE files SET is_undone = ? WHERE path = ? AND undone_by = ? RETURNING call';
    for (const call of new Set(this.#sql<string>(sql).pluck().all(Number(isUndone), path, undo)))
      this.#markUndoneBy(call, path, !isUndone);
  }
}

function decodeCall<Stored extends StoredCall>(call: Stored) {
  return { ...call, folders: JSON.parse(call.folders) as string[] };
}

function decodeRow({ call, step, path, before, after, is_late, is_undone }: StoredRow): FileRow {
  return {
    call,
    step,
    path,
    before: decodeEntry(before),
    after: decodeEntry(after),
    isLate: is_late === 1,
    isUndone: is_undone === 1,
  };
}
