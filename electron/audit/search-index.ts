import { setImmediate } from 'node:timers/promises';
import type { Database } from '../storage/database.ts';
import {
  eachSlotOfKey,
  eachSlotOfText,
  foldCase,
  markerOf,
  FILTER_BYTES,
  SLOT_BYTES,
} from './bloom-filter.ts';
import { ID_FIELDS, type RowQuery } from './row-query.ts';

/**
 * Rows are indexed a full segment at a time, between calls, so an append maintains no index. SQLite's FTS5 would take
 * four times the CPU and over twice the space, and is slow to erase the text of rows that retention removes.
 */
export const BLOCK_ROWS = 128;
export const SEGMENT_BLOCKS = 32;
export const SEGMENT_ROWS = BLOCK_ROWS * SEGMENT_BLOCKS;
export const EVERY_BLOCK = ~0;

/** SQLite reads a whole value to give any of it, so a segment's filter is stored in parts. */
const PART_BYTES = 8192;
const PARTS = FILTER_BYTES / PART_BYTES;
const GROUP_COLUMNS = 'type, kind, agent, tool, inherent, subject, upstream';

interface IndexedRow {
  /** A JSON list. */
  ids: string;
  body: string | null;
  /** A JSON list. */
  grouping: string;
  ts: string;
}

export async function indexFullSegments(database: Database, goOn: () => boolean): Promise<void> {
  const selectNext = database
    .prepare<[], number>(
      `SELECT segment FROM (SELECT min(seq) / ${SEGMENT_ROWS} AS segment FROM audit
         WHERE seq >= (SELECT coalesce(max(segment) + 1, 0) FROM audit_segments) * ${SEGMENT_ROWS})
       WHERE segment < (SELECT max(seq) FROM audit) / ${SEGMENT_ROWS}`,
    )
    .pluck();
  for (let next = selectNext.get(); next !== undefined && goOn(); next = selectNext.get())
    await indexSegment(database, next);
}

async function indexSegment(database: Database, segment: number): Promise<void> {
  const selectBlock = database.prepare<[number, number], IndexedRow>(
    `SELECT json_extract(body, ${ID_FIELDS.map((field) => `'$.${field}'`).join()}) AS ids,
       iif(type IN ('call-start', 'call-wait'), NULL, body) AS body, json_array(${GROUP_COLUMNS}) AS grouping, coalesce(ts, '') AS ts
     FROM audit WHERE seq >= ? AND seq < ?`,
  );
  const filter = Buffer.alloc(FILTER_BYTES);
  const groups = new Map<string, number>();
  const times: string[] = [];
  for (let block = 0; block < SEGMENT_BLOCKS; block++) {
    const mark = markerOf(filter, block);
    const first = segment * SEGMENT_ROWS + block * BLOCK_ROWS;
    for (const { ids, body, grouping, ts } of selectBlock.all(first, first + BLOCK_ROWS)) {
      for (const id of JSON.parse(ids) as unknown[]) if (typeof id === 'string') eachSlotOfKey(id, mark);
      times.push(ts);
      if (body === null) continue;
      eachSlotOfText(foldCase(body), mark);
      groups.set(grouping, (groups.get(grouping) ?? 0) | (1 << block));
    }
    await setImmediate();
  }

  times.sort();
  const insertGroup = database.prepare(
    `INSERT INTO audit_groups (segment, blocks, ${GROUP_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  );
  const insertPart = database.prepare('REPLACE INTO audit_sketches VALUES (?, ?)');
  database.transaction(() => {
    const { changes } = database
      .prepare('INSERT OR IGNORE INTO audit_segments VALUES (?, ?, ?)')
      .run(segment, times[0] ?? '', times.at(-1) ?? '');
    if (changes === 0) return;
    for (const [grouping, blocks] of groups) insertGroup.run(segment, blocks, JSON.parse(grouping));
    for (let part = 0; part < PARTS; part++)
      insertPart.run(segment * PARTS + part, filter.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
  })();
}

/** Returns what tells, with a bit for each, which blocks of a segment can hold a match. */
export function blockFinder(database: Database, query: RowQuery): (segment: number) => number {
  const { since, until, groups, slots } = query;
  const selectTimes = database.prepare<[number], { earliest: string; latest: string }>(
    'SELECT earliest, latest FROM audit_segments WHERE segment = ?',
  );
  const selectSlot = database
    .prepare<[number, number], Buffer>(
      `SELECT substr(slots, ?, ${SLOT_BYTES}) FROM audit_sketches WHERE part = ?`,
    )
    .pluck();
  const selectGroups = database
    .prepare<unknown[], number>(
      `SELECT blocks FROM audit_groups WHERE segment = ? AND ${groups?.sql ?? 'true'}`,
    )
    .pluck();

  function blocksWith(all: number[], segment: number, among: number): number {
    let blocks = among;
    for (const at of all.map((slot) => slot * SLOT_BYTES)) {
      if (blocks === 0) break;
      const slot = selectSlot.get((at % PART_BYTES) + 1, segment * PARTS + Math.floor(at / PART_BYTES));
      blocks &= slot?.readInt32LE() ?? EVERY_BLOCK;
    }
    return blocks;
  }

  return (segment) => {
    const times = selectTimes.get(segment);
    if (!times) return EVERY_BLOCK;
    if ((since !== undefined && times.latest < since) || (until !== undefined && times.earliest >= until))
      return 0;
    let blocks = EVERY_BLOCK;
    for (const choices of slots) {
      const among = blocks;
      blocks = 0;
      for (const choice of choices) blocks |= blocksWith(choice, segment, among & ~blocks);
      if (blocks === 0) return 0;
    }
    return groups
      ? blocks & selectGroups.all(segment, groups.values).reduce((all, each) => all | each, 0)
      : blocks;
  };
}

/** Drops the index of each segment that has no row after `seq`. */
export function forgetSegmentsUpTo(database: Database, seq: number): void {
  const firstKept = Math.floor((seq + 1) / SEGMENT_ROWS);
  database.prepare('DELETE FROM audit_segments WHERE segment < ?').run(firstKept);
  database.prepare('DELETE FROM audit_groups WHERE segment < ?').run(firstKept);
  database.prepare('DELETE FROM audit_sketches WHERE part < ?').run(firstKept * PARTS);
}
