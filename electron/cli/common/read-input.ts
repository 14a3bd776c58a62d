import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { DEFAULT_LIMITS, describeBytes } from '#shared/limits.ts';
import { codeOf, messageOf, UserError } from '../../base/user-error.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'is a folder, not a file',
  EACCES: 'you may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
};

/** A file named on the command line, or standard input for `-`. */
export function readInputFile(path: string): Promise<string> {
  const limit = DEFAULT_LIMITS.importBytes;
  return path === '-'
    ? readText(process.stdin, 'standard input', limit)
    : readText(createReadStream(path), path, limit);
}

export async function readSetUpFile(path: string): Promise<{ name: string; text: string }> {
  return { name: path === '-' ? 'standard input' : path, text: await readInputFile(path) };
}

export async function readText(stream: Readable, name: string, limit: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit) throw new Error(`is over the limit of ${describeBytes(limit)}`);
      chunks.push(chunk);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw unreadableInput(name, error);
  }
}

export function unreadableInput(name: string, error: unknown): UserError {
  return new UserError(`${name}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`);
}
