import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { frameReader, writeFrame } from '../../../electron/runtime/frames.ts';

test('frames survive any chunking', async () => {
  const property = fc.property(
    fc.array(fc.tuple(fc.string(), fc.uint8Array())),
    fc.integer({ min: 1, max: 60 }),
    async (frames, size) => {
      const stream = new PassThrough();
      for (const [text, body] of frames) void writeFrame(stream, { text }, body);
      const bytes = await buffer(stream.end());
      const heard: unknown[] = [];
      const read = frameReader({ headBytes: 1000, bodyBytes: 1000 }, (head: any, body) =>
        heard.push([head.text, [...body]]),
      );
      for (let at = 0; at < bytes.length; at += size) read(bytes.subarray(at, at + size));
      expect(heard).toEqual(frames.map(([text, body]) => [text, [...body]]));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
