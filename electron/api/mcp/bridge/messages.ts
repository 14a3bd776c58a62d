import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createParser } from 'eventsource-parser';
import { fieldsOf, parseFields, type Json } from '../../../base/json.ts';
import { MOST_MESSAGE_BYTES } from '../../../runtime/connections/wire.ts';

const NEWLINE = 10;

export type Tell = (message: Json) => void;

/** The revision that a 2026 request names. A 2025 one names none. */
export function revisionOf({ params }: Json): string | undefined {
  const revision = fieldsOf(fieldsOf(params)._meta)['io.modelcontextprotocol/protocolVersion'];
  return typeof revision === 'string' ? revision : undefined;
}

export function isAnswer(message: Json): boolean {
  return 'result' in message || 'error' in message;
}

export function notification(method: string, params?: Json): Json {
  return { jsonrpc: '2.0', method: `notifications/${method}`, ...(params && { params }) };
}

export function refusal(id: unknown, code: number, message: string): Json {
  return { jsonrpc: '2.0', id, error: { code, message } };
}

/** Null for a line that is too long to keep. Not `readline`, which also ends a line at a U+2028 inside a string. */
export async function* linesOf(input: Readable): AsyncGenerator<string | null> {
  let pieces: Buffer[] = [];
  let size = 0;
  function keep(piece: Buffer): void {
    size += piece.length;
    if (size <= MOST_MESSAGE_BYTES) pieces.push(piece);
  }
  function take(): string | null {
    const line = size > MOST_MESSAGE_BYTES ? null : Buffer.concat(pieces).toString().trim();
    [pieces, size] = [[], 0];
    return line;
  }
  for await (const chunk of input as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      keep(chunk.subarray(start, end));
      yield take();
    }
    keep(chunk.subarray(start));
  }
  yield take();
}

/** Returns when the response ends, however it does: the caller knows whether it had its answer. */
export async function readMessages(response: IncomingMessage, onMessage: Tell): Promise<void> {
  function pass(json: string): void {
    const message = parseFields(json);
    if ('method' in message || isAnswer(message)) onMessage(message);
  }
  try {
    if (!response.headers['content-type']?.startsWith('text/event-stream')) return pass(await text(response));
    const parser = createParser({ onEvent: ({ data }) => pass(data) });
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) parser.feed(chunk);
  } catch {
    response.destroy();
  }
}
