// Each row that grants access has an encrypted copy in the table `seals`, and only the copy is believed. The plain row
// is there for SQLite's constraints, and for `reset-key`. An encrypted checksum of a table's copies shows a missing one.
import { createHmac } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { RESTORE_ADVICE, UserError } from '../base/user-error.ts';
import type { Database } from './database.ts';
import { seal, unseal, type HomeKeys } from './seal.ts';

export const SEALED_FACTS = [
  'first-agent-made',
  'issuer',
  'metrics-token',
  'paused',
  'rule-folders',
  'rules',
  'settings',
  'team',
];

const TABLES = {
  agents: { key: ['id'], others: ['name', 'token_hash', 'stdio_hash', 'profile', 'created_at'] },
  allowances: { key: ['id'], others: ['principal_id', 'body'] },
  built_in_switches: { key: ['name'], others: ['enabled'] },
  exposures: { key: ['principal_id', 'tool'], others: ['at', 'origin', 'passage'] },
  facts: { key: ['name'], others: ['value'] },
  sealed_chats: { key: ['id'], others: ['sealed'] },
  tools: {
    key: ['key'],
    others: ['draft', 'published_name', 'enabled', 'allowed_secrets', 'created_at', 'updated_at'],
  },
};
const TABLE_NAMES = Object.keys(TABLES) as Table[];
const CHECKSUM_ID = 'checksum';

type Table = keyof typeof TABLES;
type Row = Record<string, string | number | null>;

interface Checksum {
  sum: bigint;
  version: number;
}

export class BrokenSealsError extends UserError {}

export interface Edit {
  table: Table;
  /** Undefined for a row that was added. */
  sealed: Row | undefined;
  /** Undefined for a row that was deleted. */
  found: Row | undefined;
}

/** A connection with no keys, as after they were lost, reads and writes only the plain rows. */
const keysOf = new WeakMap<Database, HomeKeys>();

export function enableSeals(database: Database, keys: HomeKeys): void {
  keysOf.set(database, keys);
}

export function hasSeals(database: Database): boolean {
  return database.prepare('SELECT 1 FROM seals').get() !== undefined;
}

/** Takes the plain rows as they stand. */
export function sealAllRows(database: Database, keys: HomeKeys): void {
  for (const table of TABLE_NAMES) {
    storeChecksum(database, keys, table, { sum: 0n, version: 0 });
    for (const row of plainRows(database, table)) storeCopy(database, keys, table, idOf(table, row), row);
  }
}

/** Throws if a copy was changed, added or removed. */
export function readRows<Shape = Row>(database: Database, table: Table): Shape[] {
  const keys = keysOf.get(database);
  if (!keys) return plainRows(database, table) as Shape[];
  const copies = database
    .prepare<[string, string], { id: string; sealed: Buffer }>(
      'SELECT id, sealed FROM seals WHERE table_name = ? AND id != ?',
    )
    .all(table, CHECKSUM_ID);
  const sum = copies.reduce((total, { sealed }) => total ^ digestOf(keys, sealed), 0n);
  if (sum !== storedChecksum(database, keys, table).sum) throw broken(database, table);
  return copies.map(({ id, sealed }) => JSON.parse(open(database, keys, table, id, sealed)) as Shape);
}

export function requireWholeSeals(database: Database): void {
  for (const table of TABLE_NAMES) readRows(database, table);
}

/** By table, how often it has been written. A table with broken seals is left out. */
export function sealVersions(database: Database): Record<string, number> {
  const keys = keysOf.get(database);
  const versions: Record<string, number> = {};
  for (const table of TABLE_NAMES)
    try {
      if (keys) versions[table] = storedChecksum(database, keys, table).version;
    } catch (error) {
      if (!(error instanceof BrokenSealsError)) throw error;
    }
  return versions;
}

/** Throws if a table was put back, seals and all, from a copy older than `versions`. */
export function requireSealsFrom(database: Database, versions: Record<string, number>): void {
  const found = sealVersions(database);
  const older = TABLE_NAMES.find((table) => (found[table] ?? 0) < (versions[table] ?? 0));
  if (older) throw broken(database, older);
}

/** Makes a backup that a person restores newer than `versions`. */
export function renewSeals(database: Database, keys: HomeKeys, versions: Record<string, number>): void {
  for (const table of TABLE_NAMES) {
    const { sum, version } = storedChecksum(database, keys, table);
    storeChecksum(database, keys, table, { sum, version: Math.max(version, versions[table] ?? 0) + 1 });
  }
}

export function writeRow(database: Database, table: Table, given: Row): void {
  const { key, others } = TABLES[table];
  // SQLite would not give half a surrogate pair back as it was, which would look like an edit.
  const row = Object.fromEntries(
    [...key, ...others].map((column) => {
      const value = given[column] ?? null;
      return [column, typeof value === 'string' ? value.toWellFormed() : value];
    }),
  );
  const keys = keysOf.get(database);
  database.transaction(() => {
    writePlainRow(database, table, row);
    if (keys) storeCopy(database, keys, table, idOf(table, row), row);
  })();
}

export function deleteRow(database: Database, table: Table, key: Row): void {
  const keys = keysOf.get(database);
  database.transaction(() => {
    deletePlainRow(database, table, key);
    if (keys) storeCopy(database, keys, table, idOf(table, key), undefined);
  })();
}

/** Makes the plain rows match their copies again. `report` is called in the same transaction. */
export function undoEdits(database: Database, report: (edits: Edit[]) => void): void {
  const edits = TABLE_NAMES.flatMap((table) => {
    const byId = (rows: Row[]) => new Map(rows.map((row) => [idOf(table, row), row]));
    const [sealed, found] = [byId(readRows(database, table)), byId(plainRows(database, table))];
    return [...new Set([...sealed.keys(), ...found.keys()])]
      .map((id): Edit => ({ table, sealed: sealed.get(id), found: found.get(id) }))
      .filter((edit) => !isDeepStrictEqual(edit.sealed, edit.found));
  });
  if (edits.length === 0) return;
  // Or a tool's history and a chat's messages would go with the edited row.
  database.pragma('foreign_keys = OFF');
  database.transaction(() => {
    for (const { table, found } of edits) if (found) deletePlainRow(database, table, found);
    for (const { table, sealed } of edits) if (sealed) writePlainRow(database, table, sealed);
    report(edits);
  })();
  database.pragma('foreign_keys = ON');
}

function idOf(table: Table, row: Row): string {
  return JSON.stringify(TABLES[table].key.map((column) => row[column]));
}

function plainRows(database: Database, table: Table): Row[] {
  const { key, others } = TABLES[table];
  const rows = database.prepare<[], Row>(`SELECT ${[...key, ...others].join()} FROM ${table}`).all();
  return table === 'facts' ? rows.filter(({ name }) => SEALED_FACTS.includes(String(name))) : rows;
}

function writePlainRow(database: Database, table: Table, row: Row): void {
  const { key, others } = TABLES[table];
  const columns = [...key, ...others];
  database
    .prepare(
      `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map((column) => `:${column}`).join()})
       ON CONFLICT (${key.join()}) DO UPDATE SET ${others.map((column) => `${column} = :${column}`).join()}`,
    )
    .run(row);
}

function deletePlainRow(database: Database, table: Table, row: Row): void {
  const matches = TABLES[table].key.map((column) => `${column} = :${column}`);
  database.prepare(`DELETE FROM ${table} WHERE ${matches.join(' AND ')}`).run(row);
}

/** Undefined removes it. The checksum is an XOR, so a write costs the same in a table of any size. */
function storeCopy(database: Database, keys: HomeKeys, table: Table, id: string, row: Row | undefined): void {
  const before = storedChecksum(database, keys, table);
  let { sum } = before;
  const old = database
    .prepare<[string, string], Buffer>('DELETE FROM seals WHERE table_name = ? AND id = ? RETURNING sealed')
    .pluck()
    .get(table, id);
  if (old) sum ^= digestOf(keys, old);
  if (row) sum ^= digestOf(keys, store(database, keys, table, id, JSON.stringify(row)));
  storeChecksum(database, keys, table, { sum, version: before.version + 1 });
}

function storedChecksum(database: Database, keys: HomeKeys, table: Table): Checksum {
  const sealed = database
    .prepare<[string, string], Buffer>('SELECT sealed FROM seals WHERE table_name = ? AND id = ?')
    .pluck()
    .get(table, CHECKSUM_ID);
  const [sum = '', version = 0] = open(database, keys, table, CHECKSUM_ID, sealed).split(' ');
  return { sum: BigInt(sum), version: Number(version) };
}

function storeChecksum(database: Database, keys: HomeKeys, table: Table, { sum, version }: Checksum): void {
  store(database, keys, table, CHECKSUM_ID, `${sum} ${version}`);
}

function store(database: Database, keys: HomeKeys, table: Table, id: string, text: string): Buffer {
  const sealed = seal(keys.vault, `row ${table} ${id}`, text);
  database.prepare('REPLACE INTO seals VALUES (?, ?, ?)').run(table, id, sealed);
  return sealed;
}

function open(database: Database, keys: HomeKeys, table: Table, id: string, sealed?: Buffer): string {
  const text = sealed && unseal(keys.vault, `row ${table} ${id}`, sealed);
  if (text === undefined) throw broken(database, table);
  return text;
}

function digestOf(keys: HomeKeys, sealed: Buffer): bigint {
  return BigInt(`0x${createHmac('sha256', keys.digests).update(sealed).digest('hex')}`);
}

function broken(database: Database, table: Table): BrokenSealsError {
  return new BrokenSealsError(
    `The seals of the table "${table}" in ${database.name} were changed outside Gatehouse; ${RESTORE_ADVICE}.`,
  );
}
