import { describeBytes } from '#shared/limits.ts';
import { LONGEST_REQUEST, PARALLEL_FETCHES, WORKER_FRAME } from '../bounds.ts';
import type { Body, Reply } from '../guest/wire.ts';
import type { ReplyMessage } from '../protocol.ts';

type Send = (id: number, request: unknown, body: Uint8Array) => void;

/** The requests of one call that wait for the host. */
export class HostRequests {
  readonly #send: Send;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #held: (() => void)[] = [];
  #lastId = 0;
  #parallel = 0;

  constructor(send: Send) {
    this.#send = send;
  }

  ask(json: string, body: Body): Promise<Reply> {
    const bytes = typeof body === 'string' ? Buffer.from(body) : body;
    if (json.length > LONGEST_REQUEST) return tooLarge('The arguments are', LONGEST_REQUEST);
    if (bytes.length > WORKER_FRAME.bodyBytes) return tooLarge('The content is', WORKER_FRAME.bodyBytes);
    return new Promise((resolve) => {
      this.#waiting.set(++this.#lastId, resolve);
      this.#send(this.#lastId, JSON.parse(json), bytes);
    });
  }

  /** For requests that the guest does not block on, and so could make by the thousand. */
  async askInTurn(json: string, body: Body): Promise<Reply> {
    if (this.#parallel++ >= PARALLEL_FETCHES) await new Promise<void>((resume) => this.#held.push(resume));
    const reply = await this.ask(json, body);
    this.#parallel--;
    this.#held.shift()?.();
    return reply;
  }

  hear({ id, value, bodyIs, error, refused }: ReplyMessage, body: Buffer): void {
    const content = bodyIs === 'text' ? new TextDecoder().decode(body) : bodyIs && new Uint8Array(body);
    this.#waiting.get(id)?.({ value, body: content, error, refused: refused ? id : undefined });
    this.#waiting.delete(id);
  }
}

async function tooLarge(what: string, limit: number): Promise<Reply> {
  return { error: `${what} over the limit of ${describeBytes(limit)}` };
}
