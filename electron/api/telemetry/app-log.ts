import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { createStream } from 'rotating-file-stream';
import { KB } from '#shared/limits.ts';
import { cutText } from '../../audit/abridge.ts';
import { logFailure } from '../../base/user-error.ts';
import { maskCredentials } from '../../scanning/credentials.ts';
import type { Mask } from '../../scanning/masking/mask.ts';

const FILE_NAME = 'gatehouse.jsonl';
const OLDER_FILES = 4;
const LONGEST_TEXT = 2000;
const MOST_UNWRITTEN_BYTES = 1024 * KB;

export interface AppEvent {
  level: 'info' | 'warn' | 'error';
  /** `host.start`, `server.state`. */
  event: string;
  message: string;
  /** An error's own words, which may quote anything. */
  detail?: string | undefined;
  fields?: Record<string, string | number>;
}

export type AppLogLine = AppEvent & { type: 'app'; ts: string };

export function logFileIn(home: string): string {
  return join(home, 'logs', FILE_NAME);
}

/** What the host itself did, as JSON Lines. What agents did is in the audit log. */
export class AppLog {
  readonly #file;
  readonly #mask: Mask;

  constructor(home: string, mask: Mask) {
    this.#mask = mask;
    const path = join(home, 'logs');
    this.#file = createStream(FILE_NAME, { path, size: '2M', rotate: OLDER_FILES, mode: 0o600 });
    this.#file.on('error', (error) => logFailure(`write its log in ${path}`, error));
  }

  /** Returns the line, masked. A disk that is full or stalled loses it, and holds up nothing. */
  write({ level, event, message, detail, fields }: AppEvent): AppLogLine {
    const kept = (text: string) => cutText(maskCredentials(this.#mask.text(text)), LONGEST_TEXT);
    const ts = new Date().toISOString();
    const line = { ts, level, event, message: kept(message), detail: detail && kept(detail) };
    if (this.#file.writable && this.#file.writableLength < MOST_UNWRITTEN_BYTES)
      this.#file.write(`${JSON.stringify({ ...line, ...fields })}\n`);
    return { type: 'app', ...line, ...(fields && { fields }) };
  }

  async close(): Promise<void> {
    // A failure was reported when it happened.
    await finished(this.#file.end()).catch(() => {});
  }
}
