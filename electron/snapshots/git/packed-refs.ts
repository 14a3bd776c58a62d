import { MB } from '#shared/limits.ts';
import type { Entry } from '../entry.ts';
import type { Contents } from '../store/contents.ts';

const LARGEST_READ = 64 * MB;
const LINE = /^([0-9a-f]{40,64}) (refs\/\S+)\n(?:\^[0-9a-f]+\n)?/gm;
/** A name becomes a path, and a program wrote it. */
const UNSAFE_NAME = /\.\.|\\|\/\/|\/\.|\/$|\p{Cc}/u;

/** Object ids by the names of their refs. */
export function readPackedRefs(contents: Contents, file: Entry | undefined): Map<string, string> {
  const lines = (contents.read(file, LARGEST_READ)?.toString() ?? '').matchAll(LINE);
  return new Map(
    lines.map(([, id = '', name = '']) => [name, id] as const).filter(([name]) => !UNSAFE_NAME.test(name)),
  );
}

export function withoutRefs(packed: Buffer, names: Set<string>): Buffer {
  return Buffer.from(
    packed.toString().replace(LINE, (line, _id, name: string) => (names.has(name) ? '' : line)),
  );
}

/** A packed ref as the file that it would be if it were loose. */
export function asLooseRef(contents: Contents, id: string | undefined): Entry | undefined {
  return id === undefined ? undefined : contents.put(Buffer.from(`${id}\n`));
}
