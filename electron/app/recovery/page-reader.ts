import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { codeOf } from '../../base/user-error.ts';

// The layout is that of https://www.sqlite.org/fileformat.html.
/** SQLite's default, which Gatehouse never changes. The file's header says so too, but may be the damaged part. */
const PAGE = 4096;
const TABLE_LEAF = 0x0d;
const FILE_HEADER = 100;
const WAL_HEADER = 32;
const FRAME_HEADER = 24;
const MOST_LOCAL = PAGE - 35;
const LEAST_LOCAL = Math.floor(((PAGE - 12) * 32) / 255) - 23;
const NUMBER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

export interface FoundRecord {
  rowid: number;
  /** Undefined for a value that is not text. */
  texts: (string | undefined)[];
  /** False if its page does not list it. Then it may be a leftover, or data that only looks like a record. */
  isListed: boolean;
}

/**
 * Reads the records of all tables straight from the pages of a database and its write-ahead log, so it needs no
 * schema and no interior page. A record comes once for each version of its page. Those whose column types start
 * with the bytes `signature` are found even where a page's list of records is damaged.
 */
export function* recordsIn(path: string, signature: Buffer): Generator<FoundRecord> {
  using file = openIfPresent(path);
  using wal = openIfPresent(`${path}-wal`);
  const frames = committedFrames(wal);
  const latest = new Map(frames);
  function currentPage(number: number): Buffer {
    const at = latest.get(number);
    return at === undefined ? file.read((number - 1) * PAGE, PAGE) : wal.read(at, PAGE);
  }
  function* recordsOn(page: Buffer, number: number): Generator<FoundRecord> {
    const listed = listedCells(page, number === 1 ? FILE_HEADER : 0);
    for (const at of new Set([...listed, ...cellsWith(signature, page)])) {
      const record = unlessOutOfRange(() => readCell(page, at, currentPage));
      if (record) yield { ...record, isListed: listed.has(at) };
    }
  }

  for (let number = 1; ; number++) {
    const page = file.read((number - 1) * PAGE, PAGE);
    if (page.length === 0) break;
    yield* recordsOn(page, number);
  }
  for (const [number, at] of frames) yield* recordsOn(wal.read(at, PAGE), number);
}

type OpenFile = ReturnType<typeof openIfPresent>;

function openIfPresent(path: string) {
  const descriptor = existsSync(path) ? openSync(path, 'r') : undefined;
  return {
    /** Short at the end of the file. A bad sector reads as zeros. */
    read(at: number, length: number): Buffer {
      const bytes = Buffer.alloc(length);
      if (descriptor === undefined || at < 0) return bytes.subarray(0, 0);
      try {
        return bytes.subarray(0, readSync(descriptor, bytes, 0, length, at));
      } catch (error) {
        if (codeOf(error) === 'EIO' && at < fstatSync(descriptor).size) return bytes;
        throw error;
      }
    },
    [Symbol.dispose]() {
      if (descriptor !== undefined) closeSync(descriptor);
    },
  };
}

/** Oldest first. Checksums are ignored, or one damaged frame would cost all that follow it. */
function committedFrames(wal: OpenFile): [page: number, at: number][] {
  // A frame with another salt is left over from before the log was last reset. The first frame never is.
  const salts = [wal.read(16, 8), wal.read(WAL_HEADER + 8, 8)];
  const frames: [number, number][] = [];
  let committed = 0;
  for (let at = WAL_HEADER; ; at += FRAME_HEADER + PAGE) {
    const frame = wal.read(at, FRAME_HEADER + PAGE);
    if (frame.length < FRAME_HEADER + PAGE) return frames.slice(0, committed);
    if (!salts.some((salt) => salt.equals(frame.subarray(8, 16)))) continue;
    frames.push([frame.readUInt32BE(0), at + FRAME_HEADER]);
    if (frame.readUInt32BE(4) !== 0) committed = frames.length;
  }
}

function listedCells(page: Buffer, header: number): Set<number> {
  const cells = new Set<number>();
  if (page[header] !== TABLE_LEAF || page.length < header + 8) return cells;
  const end = Math.min(header + 8 + 2 * page.readUInt16BE(header + 3), page.length - 1);
  for (let at = header + 8; at < end; at += 2) cells.add(page.readUInt16BE(at));
  return cells;
}

/** Before the column types come the payload's size, the rowid and one byte for the size of the record's header. */
function* cellsWith(signature: Buffer, page: Buffer): Generator<number> {
  for (let found = page.indexOf(signature); found >= 0; found = page.indexOf(signature, found + 1)) {
    let lastOfSize = found - 3;
    while ((page[lastOfSize] ?? 0) >= 0x80) lastOfSize--;
    // Nothing marks where the size starts. `readCell` refuses the wrong guesses.
    for (let length = 1; length <= 4; length++) yield lastOfSize + 1 - length;
  }
}

function readCell(page: Buffer, at: number, pageAt: (number: number) => Buffer) {
  const cell = new Cursor(page, at);
  const [size, rowid] = [cell.varint(), cell.varint()];
  const header = new Cursor(page, cell.at);
  const headerSize = header.varint();
  const types = [];
  while (header.at < cell.at + headerSize) types.push(header.varint());
  const total = types.reduce((sum, type) => sum + bytesOfType(type), headerSize);
  if (total !== size || !Number.isSafeInteger(rowid)) return undefined;

  const spilled = LEAST_LOCAL + ((size - LEAST_LOCAL) % (PAGE - 4));
  const local = size <= MOST_LOCAL ? size : spilled <= MOST_LOCAL ? spilled : LEAST_LOCAL;
  const parts = [cell.bytes(local)];
  const visited = new Set<number>();
  for (let left = size - local, link = cell; left > 0; left -= PAGE - 4) {
    const number = link.bytes(4).readUInt32BE();
    if (visited.has(number)) return undefined;
    visited.add(number);
    const overflow = pageAt(number);
    parts.push(new Cursor(overflow, 4).bytes(Math.min(left, PAGE - 4)));
    link = new Cursor(overflow, 0);
  }

  const values = new Cursor(Buffer.concat(parts), headerSize);
  const texts = types.map((type) => {
    const bytes = values.bytes(bytesOfType(type));
    return type >= 13 && type % 2 === 1 ? bytes.toString() : undefined;
  });
  return { rowid, texts };
}

function bytesOfType(type: number): number {
  return NUMBER_BYTES[type] ?? Math.floor((type - 12) / 2);
}

function unlessOutOfRange<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Throws a `RangeError` past the end. */
class Cursor {
  at: number;
  readonly #buffer: Buffer;

  constructor(buffer: Buffer, at: number) {
    this.#buffer = buffer;
    this.at = at;
  }

  bytes(length: number): Buffer {
    if (this.at + length > this.#buffer.length) throw new RangeError('Past the end of the page');
    return this.#buffer.subarray(this.at, (this.at += length));
  }

  varint(): number {
    let value = 0;
    for (let count = 0; count < 8; count++) {
      const byte = this.#buffer.readUInt8(this.at++);
      value = value * 0x80 + (byte & 0x7f);
      if (byte < 0x80) return value;
    }
    return value * 0x100 + this.#buffer.readUInt8(this.at++);
  }
}
