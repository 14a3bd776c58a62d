import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { parseExact, simplified } from '#shared/exact-json.ts';
import { describeBytes } from '#shared/limits.ts';
import { cutDeepParts, fieldsOf, type Json } from '../../../base/json.ts';
import { UserError } from '../../../base/user-error.ts';
import { MOST_MESSAGE_BYTES } from '../../../runtime/connections/wire.ts';
import { PARSE_ERROR, SERVER_ERROR } from '../rpc-error.ts';
import type { HostConnection } from './host-connection.ts';
import { HostLink, type HostAccess } from './host-link.ts';
import { HostQuestions } from './host-questions.ts';
import { isAnswer, linesOf, notification, readMessages, refusal, revisionOf, type Tell } from './messages.ts';
import { followListen, followSession } from './notification-streams.ts';
import { RequestHeaders } from './request-headers.ts';
import { Session } from './session.ts';

const INVALID_REQUEST = -32_600;
const LAST_ANSWERS_MS = 2000;
const FAREWELL_MS = 1000;
const HEAD_START_MS = 250;
const INTERRUPTED =
  'The connection to Gatehouse ended during this request: it stopped, or the credential was withdrawn. ' +
  'The request was not sent again, because it may have run. Check its effect before you repeat it.';

interface OpenRequest {
  message: Json;
  stop: AbortController;
  sent?: { connection: HostConnection; at: number };
}

/** Carries one client's messages, of either era, between stdio and the host's `/mcp`. */
export class Bridge {
  readonly #tell: Tell;
  readonly #link: HostLink;
  readonly #questions: HostQuestions;
  readonly #session = new Session();
  readonly #headers = new RequestHeaders();
  readonly #open = new Map<unknown, OpenRequest>();
  readonly #unanswered = new Set<Promise<void>>();
  readonly #closed = new AbortController();
  /** A script may write its requests without waiting for the answer to `initialize`. */
  #handshake: Promise<void> | undefined;

  constructor(access: HostAccess, tell: Tell) {
    this.#tell = tell;
    this.#link = new HostLink(access, (connection) => this.#session.restore(connection));
    this.#questions = new HostQuestions(tell);
  }

  /** Returns when the input has ended, and what was asked last has had a moment to be answered. */
  async serve(input: Readable): Promise<void> {
    for await (const line of linesOf(input)) if (line !== '') this.#receiveLine(line);
    const answered = () => Promise.race([Promise.all(this.#unanswered), delay(LAST_ANSWERS_MS)]);
    await answered();
    await this.#link.starting?.then(answered, answered);
  }

  /** Ends the session and every request, so that nothing waits for a person on behalf of a client that left. */
  async close(): Promise<void> {
    this.#closed.abort();
    const cancelled = [...this.#open.keys()].map((requestId) =>
      this.#cancel(notification('cancelled', { requestId })),
    );
    const { connection } = this.#link;
    const farewell = Promise.allSettled(cancelled).then(
      () => connection?.session && connection.send(null, { method: 'DELETE' }),
    );
    await Promise.race([farewell.catch(() => {}), delay(FAREWELL_MS)]);
  }

  #receiveLine(line: string | null): void {
    if (line === null) {
      const limit = describeBytes(MOST_MESSAGE_BYTES);
      return this.#tell(refusal(null, INVALID_REQUEST, `A message is over the limit of ${limit}.`));
    }
    let parsed: unknown;
    try {
      parsed = parseExact(cutDeepParts(line));
    } catch {
      return this.#tell(refusal(null, PARSE_ERROR, 'A line is not JSON. Send one JSON-RPC message a line.'));
    }
    // A notification or an answer that finds no host has nobody to tell.
    for (const message of [parsed].flat().map(fieldsOf))
      this.#receive('id' in message ? { ...message, id: simplified(message.id) } : message).catch(() => {});
  }

  async #receive(message: Json): Promise<void> {
    const { id, method } = message;
    if (isAnswer(message)) return this.#questions.answer(message);
    if (typeof method !== 'string')
      return this.#tell(refusal(id ?? null, INVALID_REQUEST, 'The line is not a JSON-RPC message.'));
    if (method === 'notifications/cancelled') return this.#cancel(message);
    if (id === undefined) {
      await this.#handshake;
      return void (await this.#link.connection?.send(message, this.#headers.of(message)))?.resume();
    }
    // Clients ping by the clock, which is no reason to start a host that the user quit.
    if (method === 'ping' && revisionOf(message) === undefined)
      return this.#tell({ jsonrpc: '2.0', id, result: {} });

    const request = { message, stop: new AbortController() };
    this.#open.set(id, request);
    const done = this.#request(request);
    if (method === 'initialize') this.#handshake = done;
    if (method !== 'subscriptions/listen') this.#unanswered.add(done);
    await done;
    this.#unanswered.delete(done);
  }

  async #request(request: OpenRequest): Promise<void> {
    const { message, stop } = request;
    const { signal } = stop;
    const parts = { link: this.#link, session: this.#session, questions: this.#questions, tell: this.#tell };
    let problem = INTERRUPTED;
    await this.#handshake;
    const wasOpen = this.#session.isOpen;
    try {
      if (message.method === 'subscriptions/listen')
        return await followListen(parts, message, { ...this.#headers.of(message), signal });
      await this.#link.withHost((connection) => this.#exchange(request, connection), signal);
    } catch (error) {
      if (error instanceof UserError) problem = error.message;
    }
    this.#answer(request, refusal(message.id, SERVER_ERROR, problem));
    if (message.method === 'initialize' && !wasOpen && this.#session.isOpen)
      void followSession(parts, this.#closed.signal);
  }

  async #exchange(request: OpenRequest, connection: HostConnection): Promise<void> {
    const { message, stop } = request;
    stop.signal.throwIfAborted();
    const response = await connection.send(message, {
      ...this.#headers.of(message),
      signal: stop.signal,
      onSent: () => (request.sent = { connection, at: performance.now() }),
    });
    await readMessages(response, (received) => {
      if (!isAnswer(received)) return this.#questions.relay(received, connection, response);
      if ('result' in received) this.#session.note(message, received, connection, response);
      this.#headers.note(message, received);
      // A refusal at the HTTP level names no request.
      this.#answer(request, { ...received, id: message.id });
    });
    this.#questions.withdrawFrom(response);
  }

  /** Only the first answer counts, and none after a cancellation. */
  #answer(request: OpenRequest, answer: Json): void {
    if (this.#open.get(answer.id) !== request) return;
    this.#open.delete(answer.id);
    this.#tell(answer);
  }

  /** In 2026, to hang up is to cancel. A 2025 session has to be told. */
  async #cancel(notice: Json): Promise<void> {
    const { requestId } = simplified(fieldsOf(notice.params));
    const request = this.#open.get(requestId);
    if (!request) return;
    this.#open.delete(requestId);
    try {
      const { sent } = request;
      if (!sent?.connection.session || revisionOf(request.message) !== undefined) return;
      // It takes another connection, and must not overtake the request.
      await delay(Math.max(0, sent.at + HEAD_START_MS - performance.now()));
      (await sent.connection.send(notice)).resume();
    } finally {
      request.stop.abort();
    }
  }
}
