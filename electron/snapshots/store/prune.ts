import { createYielder } from '../../base/yielder.ts';
import { decodeEntry } from '../entry.ts';
import { covers } from '../folder-locks.ts';
import { chunkIdsOf } from './contents.ts';
import { rangeBelow } from './statements.ts';
import type { Store } from './store.ts';

const DAY_MS = 24 * 60 * 60_000;
const BATCH = 500;

interface Bounds {
  days: number;
  mostBytes: number;
  /** The folders of calls that are running or about to. */
  inUse: string[];
  onForget: (root: string) => void;
}

/**
 * Applies the retention, then makes room: first at the cost of idle folders, which can be read again, then of the
 * oldest changes. Those of the last day stay, or a program could push its own traces out with large files.
 */
export async function prune(store: Store, { days, mostBytes, inUse, onForget }: Bounds): Promise<void> {
  const forgetRootsBefore = async (time: number) => {
    for (const { path, usedAt } of store.mirror.roots()) {
      if (usedAt >= time || inUse.includes(path)) continue;
      onForget(path);
      await forgetRoot(store, path);
    }
  };
  const forgetCallsBefore = (time: number) => {
    store.database.prepare('DELETE FROM calls WHERE at < ? AND NOT is_open').run(time);
    store.database.exec(
      'DELETE FROM removed_objects WHERE removed_at < (SELECT coalesce(min(at), 1e15) FROM calls)',
    );
  };
  const now = Date.now();
  await forgetRootsBefore(now - days * DAY_MS);
  forgetCallsBefore(now - days * DAY_MS);
  await dropUnusedChunks(store);
  if (store.bytes <= mostBytes) return;

  await forgetRootsBefore(Infinity);
  await dropUnusedChunks(store);
  for (let age = days; age > 1 && store.bytes > mostBytes;) {
    age = Math.max(1, age / 2);
    forgetCallsBefore(now - age * DAY_MS);
    await dropUnusedChunks(store);
  }
}

async function forgetRoot({ database, mirror }: Store, root: string): Promise<void> {
  const others = mirror.roots().flatMap(({ path }) => (path === root ? [] : [path]));
  const folders = database
    .prepare<string[], string>(
      'SELECT DISTINCT folder FROM entries WHERE folder = ? OR folder > ? AND folder < ?',
    )
    .pluck()
    .all(root, ...rangeBelow(root));
  const drop = database.prepare('DELETE FROM entries WHERE folder = ?');
  const rest = createYielder();
  // From the inside out, so that no row is ever left without its folder's.
  for (const folder of folders.toReversed()) {
    if (!covers(others, folder)) drop.run(folder);
    await rest();
  }
  if (!covers(others, root)) mirror.set(root, undefined, '');
  mirror.forgetRoot(root);
}

async function dropUnusedChunks(store: Store): Promise<void> {
  const { database } = store;
  const rest = createYielder();
  const unused = new Set<string>();
  async function eachRow(sql: string, start: unknown[], visit: (value: string | null) => void) {
    const page = database.prepare<unknown[], unknown[]>(`${sql} LIMIT ${BATCH}`).raw();
    for (let rows = page.all(...start); rows.length > 0; await rest()) {
      for (const [value] of rows) visit(value as string | null);
      rows = page.all(...(rows.at(-1) ?? []).slice(1));
    }
  }
  const keep = (entry: string | null) => chunkIdsOf(decodeEntry(entry)).forEach((id) => unused.delete(id));
  await eachRow('SELECT id, id FROM chunks WHERE id > ? ORDER BY id', [''], (id) => unused.add(id ?? ''));
  await eachRow(
    'SELECT entry, folder, name FROM entries WHERE (folder, name) > (?, ?) ORDER BY 2, 3',
    ['', ''],
    keep,
  );
  await eachRow('SELECT entry, rowid FROM removed_objects WHERE rowid > ? ORDER BY 2', [0], keep);
  for (const side of ['before', 'after'])
    await eachRow(`SELECT ${side}, rowid FROM files WHERE rowid > ? ORDER BY 2`, [0], keep);

  const drop = database.prepare('DELETE FROM chunks WHERE id = ?');
  for (const id of unused) {
    drop.run(id);
    await rest();
  }
  for (let free = Number(database.pragma('freelist_count', { simple: true })); free > 0; free -= BATCH) {
    database.exec(`PRAGMA incremental_vacuum(${BATCH})`);
    await rest();
  }
}
