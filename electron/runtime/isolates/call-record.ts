import { MB } from '#shared/limits.ts';
import type { Access, ConsoleLine, SandboxReport } from '#shared/sandbox-report.ts';
import type { HttpReply } from '#shared/tool-fixtures.ts';
import { AccessDenied } from '../../base/access-denied.ts';
import { messageOf } from '../../base/user-error.ts';
import { cutText } from './bounds.ts';
import type { Answer } from './requests.ts';

const MOST_ACCESSES = 500;
const MOST_REFUSALS = 100;
const MOST_TEXT = 4 * MB;

export type Attempt = Pick<Access, 'kind' | 'action' | 'target'>;

/** The console lines and accesses of one call, bounded in number and size. */
export class CallRecord {
  readonly #mostLines: number;
  readonly #logs: ConsoleLine[] = [];
  #logText = 0;
  #logsCut = false;
  readonly #accesses = new Set<Access>();
  #accessText = 0;
  #listedRefusals = 0;
  readonly #unlisted = new Map<string, { access: Access; count: number }>();

  readonly #replies: HttpReply[] | undefined;

  constructor(mostLines: number, keepsReplies = false) {
    this.#mostLines = mostLines;
    this.#replies = keepsReplies ? [] : undefined;
  }

  keepReply(reply: () => HttpReply): void {
    this.#replies?.push(reply());
  }

  log(line: ConsoleLine): void {
    if (this.#logsCut) return;
    this.#logText += line.text.length;
    this.#logsCut = this.#logs.length >= this.#mostLines || this.#logText > MOST_TEXT;
    const text = `Further lines were dropped: the console keeps ${this.#mostLines} lines and ${MOST_TEXT / MB} MB.`;
    this.#logs.push(this.#logsCut ? { level: 'warn', text } : line);
  }

  /** Written down before it starts, so that an access which the call's end cuts short is still there. */
  async track<T extends Pick<Answer, 'detail'>>(attempt: Attempt, perform: () => Promise<T>): Promise<T> {
    const target = cutText(attempt.target);
    const access: Access = { ...attempt, target, status: 'failed', detail: 'The call ended first' };
    this.#accesses.add(access);
    try {
      const answer = await perform();
      Object.assign(access, { status: 'ok', detail: cutText(answer.detail) });
      return answer;
    } catch (error) {
      access.detail = cutText(messageOf(error));
      if (error instanceof AccessDenied)
        Object.assign(access, { status: 'blocked' }, error.fix && { fix: error.fix });
      throw error;
    } finally {
      this.#keepOrCount(access);
    }
  }

  snapshot(): Pick<SandboxReport, 'logs' | 'accesses' | 'replies'> {
    const counts = [...this.#unlisted.values()].map(({ access: { kind, status }, count }) => ({
      kind,
      status,
      action: 'more',
      target: `${count} not listed`,
      detail: 'The call made too many accesses to list each',
    }));
    return {
      ...(this.#replies && { replies: this.#replies }),
      logs: this.#logs,
      accesses: [...[...this.#accesses].map((access) => ({ ...access })), ...counts],
    };
  }

  /** Refusals have room of their own, so a flood of allowed accesses cannot push one out. */
  #keepOrCount(access: Access): void {
    this.#accessText += access.target.length + access.detail.length;
    if (this.#accesses.size <= MOST_ACCESSES && this.#accessText <= MOST_TEXT) return;
    if (access.status === 'blocked' && this.#listedRefusals++ < MOST_REFUSALS) return;
    this.#accesses.delete(access);
    const key = `${access.kind} ${access.status}`;
    this.#unlisted.set(key, { access, count: (this.#unlisted.get(key)?.count ?? 0) + 1 });
  }
}
