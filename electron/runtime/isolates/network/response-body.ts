import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip, createZstdDecompress } from 'node:zlib';
import { describeBytes } from '#shared/limits.ts';
import { AccessDenied } from '../../../base/access-denied.ts';

// Flushing at the end lets an empty body, as HEAD and 304 have, carry an encoding.
const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map<string, () => Transform>([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', () => createZstdDecompress()],
]);

interface Window {
  startIndex: number;
  /** 0 for the whole body. */
  maxLength: number;
  mostBytes: number;
}

/** Decompresses as it reads, and stops at the end of the window or at the limit, whichever is first. */
export async function readBody(
  body: Readable,
  headers: Record<string, string>,
  { startIndex, maxLength, mostBytes }: Window,
): Promise<{ bytes: Buffer; truncated: boolean }> {
  const decoder = DECODERS.get(headers['content-encoding']?.trim().toLowerCase() ?? '');
  // An error reaches the loop below through the last stream.
  const stream: AsyncIterable<Buffer> = decoder ? pipeline(body, decoder(), () => undefined) : body;
  const end = maxLength > 0 ? startIndex + maxLength : Infinity;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (Math.min(size, end) > mostBytes) {
      throw new AccessDenied(
        `The response is over the limit of ${describeBytes(mostBytes)}. Set maxLength to read its start.`,
      );
    }
    if (size > end) break;
  }
  const whole = Buffer.concat(chunks);
  if (size <= end) return { bytes: whole.subarray(startIndex), truncated: false };
  const isText = /^text\/|json|xml/i.test(headers['content-type'] ?? '');
  return {
    bytes: whole.subarray(startIndex, isText ? characterStart(whole, startIndex, end) : end),
    truncated: true,
  };
}

/** Steps back over UTF-8 continuation bytes, so that pages of text join up. */
function characterStart(bytes: Buffer, start: number, end: number): number {
  const cuts = [end, end - 1, end - 2, end - 3];
  return cuts.find((cut) => cut > start && ((bytes[cut] ?? 0) & 0xc0) !== 0x80) ?? end;
}
