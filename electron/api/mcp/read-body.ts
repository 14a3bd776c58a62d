import type { IncomingMessage } from 'node:http';
import { parseExact, rounded, simplified } from '#shared/exact-json.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { isRecord } from '#shared/is-record.ts';
import { cutDeepParts, DEEPEST_MESSAGE, fieldsOf } from '../../base/json.ts';

export const TOO_LARGE = Symbol('too large');
export const TOO_DEEP = Symbol('too deep');

const decoder = new TextDecoder();

/** A request's JSON, or null if it is none. Past the limit, no more of it is read. */
export function readBody(request: IncomingMessage, limit: number): Promise<unknown> {
  if (Number(request.headers['content-length']) > limit) return Promise.resolve(TOO_LARGE);
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= limit) return void chunks.push(chunk);
      request.pause();
      resolve(TOO_LARGE);
    });
    request.on('end', () => resolve(parsed(Buffer.concat(chunks))));
    request.on('error', reject);
  });
}

function parsed(bytes: Buffer): unknown {
  let body: unknown;
  try {
    body = parseExact(cutDeepParts(decoder.decode(bytes)));
  } catch {
    return null;
  }
  // The gate refuses deep arguments itself, so that it can record them.
  const isCall = fieldsOf(body).method === 'tools/call';
  const rest = isCall
    ? { ...fieldsOf(body), params: { ...fieldsOf(fieldsOf(body).params), arguments: null } }
    : body;
  if (isDeeperThan(rest, DEEPEST_MESSAGE)) return TOO_DEEP;
  return Array.isArray(body) ? body.map(forSdk) : forSdk(body);
}

/** The SDK's schemas want plain numbers in the protocol's own fields. What goes on to a server stays exact. */
function forSdk(message: unknown): unknown {
  if (!isRecord(message)) return rounded(message);
  const { id, result, params, ...frame } = message;
  const { arguments: args, inputResponses, ...fields } = fieldsOf(params);
  const exact = (value: unknown) => (isRecord(value) ? value : rounded(value));
  return {
    ...rounded(frame),
    ...(id !== undefined && { id: simplified(id) }),
    ...(result !== undefined && { result: exact(result) }),
    ...(params !== undefined && {
      params: isRecord(params)
        ? {
            ...rounded(fields),
            ...(args !== undefined && { arguments: exact(args) }),
            ...(inputResponses !== undefined && { inputResponses: exact(inputResponses) }),
          }
        : rounded(params),
    }),
  };
}
