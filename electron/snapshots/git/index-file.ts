import { createHash } from 'node:crypto';
import { MB } from '#shared/limits.ts';
import { createYielder } from '../../base/yielder.ts';
import type { Entry } from '../entry.ts';
import type { Contents } from '../store/contents.ts';

// The format is in gitformat-index(5).
const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const [MTIME_AT, MODE_AT, SIZE_AT] = [8, 24, 36];
const EXTENDED = 0x4000;
const LARGEST_READ = 256 * MB;

type Algorithm = 'sha1' | 'sha256';

interface Staged {
  /** What is staged, without the file's times, which any `git status` may refresh. */
  meaning: string;
  /** Each entry up to its name. A path with a merge conflict has several. */
  heads: Buffer[];
}

interface Index {
  algorithm: Algorithm;
  /** By path, as Latin-1. */
  paths: Map<string, Staged>;
}

/** No file counts as an empty index. False also where either cannot be read. */
export async function stagesTheSame(contents: Contents, one?: Entry, other?: Entry): Promise<boolean> {
  const [first, second] = [await parse(contents, one), await parse(contents, other)];
  if (!first || first.paths.size !== second?.paths.size) return false;
  return first.paths.entries().every(([path, { meaning }]) => second.paths.get(path)?.meaning === meaning);
}

/** Takes the change from `before` to `after` out of `now`. Undefined if the same path was staged again since. */
export async function revertIndex(
  contents: Contents,
  ...sides: [before?: Entry, after?: Entry, now?: Entry]
) {
  const [before, after, now] = await Promise.all(sides.map((side) => parse(contents, side)));
  if (!before || !after || !now) return undefined;
  for (const path of new Set([...before.paths.keys(), ...after.paths.keys()])) {
    const [was, became, is] = [before, after, now].map(({ paths }) => paths.get(path));
    if (was?.meaning === became?.meaning || was?.meaning === is?.meaning) continue;
    if (became?.meaning !== is?.meaning) return undefined;
    if (was) now.paths.set(path, was);
    else now.paths.delete(path);
  }
  if (now.paths.keys().some((path) => liesInAFile(path, now))) return undefined;
  const bytes = serialize({ paths: now.paths, algorithm: (sides[2] ? now : before).algorithm });
  return { bytes, isEmpty: now.paths.size === 0 };
}

function liesInAFile(path: string, { paths }: Index): boolean {
  return path.matchAll(/\//g).some(({ index }) => paths.has(path.slice(0, index)));
}

/** Undefined for a damaged index, and for a split or sparse one. */
async function parse(contents: Contents, file: Entry | undefined): Promise<Index | undefined> {
  if (!file) return { algorithm: 'sha1', paths: new Map() };
  const bytes = contents.read(file, LARGEST_READ);
  try {
    return bytes && (await parseOrThrow(bytes));
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

async function parseOrThrow(bytes: Buffer): Promise<Index | undefined> {
  const version = bytes.readUInt32BE(4);
  if (bytes.toString('latin1', 0, 4) !== 'DIRC' || version < 2 || version > 4) return undefined;
  const isSha256 = digest('sha256', bytes.subarray(0, -32)).equals(bytes.subarray(-32));
  const idBytes = isSha256 ? 32 : 20;
  const paths = new Map<string, Staged>();
  const rest = createYielder();
  let [at, path, newest] = [HEADER_BYTES, '', 0];
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const start = at;
    at += STAT_BYTES + idBytes;
    at += (bytes.readUInt16BE(at) & EXTENDED) === 0 ? 2 : 4;
    const head = Buffer.from(bytes.subarray(start, at));
    let dropped = path.length;
    if (version === 4) {
      dropped = bytes.readUInt8(at) & 0x7f;
      while (bytes.readUInt8(at++) >= 0x80) dropped = (dropped + 1) * 128 + (bytes.readUInt8(at) & 0x7f);
    }
    const end = bytes.indexOf(0, at);
    if (end < 0) return undefined;
    path = path.slice(0, path.length - dropped) + bytes.toString('latin1', at, end);
    at = version === 4 ? end + 1 : end + paddingAfter(end - start);

    const { meaning = '', heads = [] } = paths.get(path) ?? {};
    const own = `${head.readUInt32BE(MODE_AT)} ${head.toString('latin1', STAT_BYTES)}`;
    paths.set(path, { meaning: meaning + own, heads: [...heads, head] });
    newest = Math.max(newest, head.readUInt32BE(MTIME_AT));
    if (left % 256 === 0) await rest();
  }
  // An extension with a name in lower case changes what the entries mean.
  for (; at < bytes.length - idBytes; at += 8 + bytes.readUInt32BE(at + 4))
    if (!/[A-Z]/.test(bytes.toString('latin1', at, at + 1))) return undefined;

  // Git distrusts entries as new as the index file. In a newer file, a size of 0 has that effect.
  for (const { heads } of paths.values())
    for (const head of heads) if (head.readUInt32BE(MTIME_AT) === newest) head.writeUInt32BE(0, SIZE_AT);
  return { algorithm: isSha256 ? 'sha256' : 'sha1', paths };
}

function serialize({ algorithm, paths }: Index): Buffer {
  const entries = [...paths.keys()]
    .toSorted()
    .flatMap((path) =>
      (paths.get(path)?.heads ?? []).map((head) =>
        Buffer.concat([
          head,
          Buffer.from(path, 'latin1'),
          Buffer.alloc(paddingAfter(head.length + path.length)),
        ]),
      ),
    );
  const hasExtendedFlags = paths.values().some(({ heads }) => heads.some(({ length }) => length % 4 === 0));
  const header = Buffer.alloc(HEADER_BYTES, 'DIRC');
  header.writeUInt32BE(hasExtendedFlags ? 3 : 2, 4);
  header.writeUInt32BE(entries.length, 8);
  const body = Buffer.concat([header, ...entries]);
  return Buffer.concat([body, digest(algorithm, body)]);
}

function paddingAfter(length: number): number {
  return 8 - (length % 8);
}

function digest(algorithm: Algorithm, bytes: Buffer): Buffer {
  return createHash(algorithm).update(bytes).digest();
}
