import type { Writable } from 'node:stream';

// Node's own IPC buffers a message of any size before anyone can refuse it, so frames state their size first:
// two 32-bit lengths, a JSON head, then a body of raw bytes.
const PREFIX_BYTES = 8;
export const NO_BODY = Buffer.alloc(0);

/** Resolves once the frame has left this process, or cannot. */
export function writeFrame(stream: Writable, head: object, body: Uint8Array = NO_BODY): Promise<void> {
  const json = JSON.stringify(head);
  const start = Buffer.allocUnsafe(PREFIX_BYTES + Buffer.byteLength(json));
  start.writeUInt32BE(start.length - PREFIX_BYTES, 0);
  start.writeUInt32BE(body.length, 4);
  start.write(json, PREFIX_BYTES);
  return new Promise((resolve) => {
    stream.cork();
    stream.write(start);
    stream.write(body, () => resolve());
    stream.uncork();
  });
}

/** Returns a function to feed with chunks. It throws on a frame that is too large or not JSON. */
export function frameReader(
  most: { headBytes: number; bodyBytes: number },
  onFrame: (head: unknown, body: Buffer) => void,
): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = PREFIX_BYTES;
  return (chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (needed = PREFIX_BYTES; rest.length >= needed; needed = PREFIX_BYTES) {
      const [headBytes, bodyBytes] = [rest.readUInt32BE(0), rest.readUInt32BE(4)];
      if (headBytes > most.headBytes || bodyBytes > most.bodyBytes) throw new Error('a message is too large');
      const bodyStart = PREFIX_BYTES + headBytes;
      needed = bodyStart + bodyBytes;
      if (rest.length < needed) break;
      onFrame(JSON.parse(rest.toString('utf8', PREFIX_BYTES, bodyStart)), rest.subarray(bodyStart, needed));
      rest = rest.subarray(needed);
    }
    chunks = rest.length > 0 ? [rest] : [];
    held = rest.length;
  };
}
