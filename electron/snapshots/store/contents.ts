import { createHmac, hkdfSync } from 'node:crypto';
import { KB } from '#shared/limits.ts';
import { UserError } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';
import { seal, unsealBytes } from '../../storage/seal.ts';
import type { Entry, FileEntry } from '../entry.ts';
import { statementsOf, type Sql } from './statements.ts';

/** A small change to a large file stores only the chunks that differ. */
export const CHUNK_BYTES = 256 * KB;
/** Starts the key of a file of which there is no copy. */
export const NOT_STORED = '?';
const ID_LENGTH = 24;

/** Files' bytes, encrypted, each chunk stored once. A file's key is its chunks' ids in a row. */
export class Contents {
  readonly #sql: Sql;
  readonly #idKey: Buffer;
  readonly #cipherKey: Buffer;

  constructor(database: Database, key: Buffer) {
    const derive = (use: string) => Buffer.from(hkdfSync('sha256', key, '', `snapshot ${use}`, 32));
    this.#sql = statementsOf(database);
    this.#idKey = derive('ids');
    this.#cipherKey = derive('chunks');
  }

  idOf(chunk: Buffer): string {
    return createHmac('sha256', this.#idKey).update(chunk).digest('base64url').slice(0, ID_LENGTH);
  }

  has(id: string): boolean {
    return this.#sql('SELECT 1 FROM chunks WHERE id = ?').get(id) !== undefined;
  }

  putChunk(id: string, chunk: Buffer): void {
    this.#sql('INSERT OR IGNORE INTO chunks VALUES (?, ?)').run(id, seal(this.#cipherKey, id, chunk));
  }

  put(bytes: Buffer, mode = 0o644): FileEntry {
    let content = '';
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      const chunk = bytes.subarray(at, at + CHUNK_BYTES);
      const id = this.idOf(chunk);
      if (!this.has(id)) this.putChunk(id, chunk);
      content += id;
    }
    return { kind: 'file', mode, size: bytes.length, content };
  }

  *chunks(file: FileEntry): Generator<Buffer> {
    if (!isStored(file)) throw new UserError('there is no copy of it');
    for (const id of chunkIdsOf(file)) {
      const sealed = this.#sql<Buffer>('SELECT sealed FROM chunks WHERE id = ?').pluck().get(id);
      const chunk = sealed && unsealBytes(this.#cipherKey, id, sealed);
      if (!chunk) throw new UserError('its copy is missing or damaged');
      yield chunk;
    }
  }

  /** Undefined for anything but a stored file of at most that size. */
  read(entry: Entry | undefined, mostBytes = Infinity): Buffer | undefined {
    if (entry?.kind !== 'file' || !isStored(entry) || entry.size > mostBytes) return undefined;
    return Buffer.concat([...this.chunks(entry)]);
  }
}

export function isStored({ content }: FileEntry): boolean {
  return !content.startsWith(NOT_STORED);
}

export function chunkIdsOf(entry: Entry | undefined): string[] {
  if (entry?.kind !== 'file' || !isStored(entry)) return [];
  return Array.from({ length: entry.content.length / ID_LENGTH }, (_, index) =>
    entry.content.slice(index * ID_LENGTH, (index + 1) * ID_LENGTH),
  );
}
