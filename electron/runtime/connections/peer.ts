import { AsyncLocalStorage } from 'node:async_hooks';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import { numberOf, rounded } from '#shared/exact-json.ts';
import { isRecord } from '#shared/is-record.ts';
import { fieldsOf, UNREADABLE, type Json } from '../../base/json.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { Exchange } from './contract.ts';
import { Lost, RequestTimeout } from './failures.ts';
import type { Wire } from './wire.ts';

const MOST_OPEN_QUESTIONS = 32;

export const MAY_HAVE_RUN = 'The tool may have run, so check its effect before you call it again.';

export interface RequestOptions {
  /** Null for a stream that stays open. */
  silenceMs: number | null;
  signal?: AbortSignal | undefined;
  headers?: Record<string, string> | undefined;
  /** Absent from Gatehouse's own requests. */
  exchange?: Exchange | undefined;
  /** For a `subscriptions/listen`. */
  onAcknowledged?: (() => void) | undefined;
}

interface Pending extends RequestOptions {
  method: string;
  timer: NodeJS.Timeout | undefined;
  resolve(result: Json): void;
  reject(reason: unknown): void;
}

export interface PeerEvents {
  onNotification(method: string, params: Json): void;
  /** `owner` is the call that the server's request belongs to, if that can be told. */
  onRequest(method: string, params: Json, owner: Exchange | undefined, signal: AbortSignal): Promise<Json>;
}

/** Over Streamable HTTP, messages arrive in the context of the request whose stream carries them. */
const carrier = new AsyncLocalStorage<Exchange | undefined>();

/**
 * JSON-RPC with one server. The SDK's `Client` is made for the end of the line: it refuses a whole list or
 * result for one odd entry and rewrites error codes, where a proxy must pass on what was sent.
 */
export class Peer {
  /** A 2026 server on HTTP takes a closed stream for a cancellation. */
  cancelsByClosing = false;
  readonly #wire: Wire;
  readonly #events: PeerEvents;
  readonly #pending = new Map<unknown, Pending>();
  readonly #questions = new Map<string, AbortController>();
  #nextId = 1;
  #endedBy: string | undefined;

  constructor(wire: Wire, events: PeerEvents) {
    this.#wire = wire;
    this.#events = events;
  }

  async request(method: string, params: Json, options: RequestOptions): Promise<Json> {
    const { signal, exchange, silenceMs, headers } = options;
    signal?.throwIfAborted();
    if (this.#endedBy !== undefined) throw new Lost(this.#endedBy, { mayHaveRun: false });
    const id = this.#nextId++;
    const { promise, resolve, reject } = Promise.withResolvers<Json>();
    const stream = this.#wire.kind === 'http' ? new AbortController() : undefined;
    const cancel = (reason: unknown) => {
      reject(reason);
      stream?.abort();
      if (this.cancelsByClosing || method === 'initialize') return;
      this.notify('notifications/cancelled', { requestId: id }).catch(() => undefined);
    };
    const onAbort = () => cancel(signal?.reason);
    const onSilence = () => {
      // A server that waits for a person, or does one thing at a time, is not dead.
      if (exchange ? this.#questions.size > 0 : this.#calls().length > 0) timer?.refresh();
      else cancel(new RequestTimeout(`did not answer ${method} within ${(silenceMs ?? 0) / 1000} s.`));
    };
    const onStreamEnd = () => {
      if (this.#pending.has(id))
        reject(new Lost('closed the connection before it answered.', { mayHaveRun: true }));
    };
    const timer = silenceMs === null ? undefined : setTimeout(onSilence, silenceMs);
    this.#pending.set(id, { ...options, method, timer, resolve, reject });
    signal?.addEventListener('abort', onAbort);

    // Progress is always asked for, as a sign of life.
    const sent = exchange
      ? {
          ...params,
          _meta: { ...fieldsOf(params._meta), progressToken: id, traceparent: exchange.traceparent },
        }
      : params;
    const send = () =>
      this.#wire.send(
        { jsonrpc: '2.0', id, method, params: sent },
        { headers, signal: stream?.signal, onStreamEnd },
      );
    try {
      (stream ? carrier.run(exchange, send) : send()).catch(reject);
      return await promise;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
      this.#pending.delete(id);
    }
  }

  notify(method: string, params?: Json): Promise<void> {
    return carrier.run(undefined, () =>
      this.#wire.send({ jsonrpc: '2.0', method, ...(params && { params }) }),
    );
  }

  receive(message: Json): void {
    const { id, method } = message;
    const params = fieldsOf(message.params);
    if (typeof method !== 'string') this.#settle(message);
    else if (id === undefined || id === null) this.#receive(method, params);
    else void this.#answer(id, method, params);
  }

  end(reason: string): void {
    this.#endedBy ??= reason;
    for (const pending of this.#pending.values()) pending.reject(new Lost(reason, { mayHaveRun: true }));
    for (const question of this.#questions.values()) question.abort();
  }

  #settle(message: Json): void {
    const id = ownIdOf(message.id);
    const pending = this.#pending.get(id);
    if (!pending) return;
    const { result, error } = message;
    const isCall = pending.method === 'tools/call';
    this.#pending.delete(id);
    if (error) pending.reject(protocolErrorOf(error));
    else if (result === UNREADABLE)
      pending.reject(
        new UserError(`sent an answer that is not valid JSON.${isCall ? ` ${MAY_HAVE_RUN}` : ''}`),
      );
    else if (isCall && !isRecord(result))
      pending.reject(new UserError(`answered without a result object. ${MAY_HAVE_RUN}`));
    else pending.resolve(fieldsOf(result));
  }

  #receive(method: string, params: Json): void {
    if (method === 'notifications/progress') {
      const { progressToken, progress, total, message } = rounded(params);
      const pending = this.#pending.get(ownIdOf(progressToken));
      if (!pending?.exchange || typeof progress !== 'number') return;
      pending.timer?.refresh();
      pending.exchange.onProgress?.({
        progress,
        ...(typeof total === 'number' && { total }),
        ...(typeof message === 'string' && { message }),
      });
    } else if (method === 'notifications/message') {
      this.#owner()?.onLog?.(params);
    } else if (method === 'notifications/cancelled') {
      this.#questions.get(JSON.stringify(params.requestId))?.abort();
      const pending = this.#pending.get(rounded(params.requestId));
      if (pending?.onAcknowledged) pending.resolve({});
    } else if (method === 'notifications/subscriptions/acknowledged') {
      const id = fieldsOf(params._meta)['io.modelcontextprotocol/subscriptionId'];
      this.#pending.get(ownIdOf(id))?.onAcknowledged?.();
    } else {
      this.#events.onNotification(method, params);
    }
  }

  async #answer(id: unknown, method: string, params: Json): Promise<void> {
    const key = JSON.stringify(id);
    if (this.#questions.has(key)) return;
    const question = new AbortController();
    let reply: Json;
    try {
      if (this.#questions.size >= MOST_OPEN_QUESTIONS) throw new Error('Too many requests are waiting.');
      this.#questions.set(key, question);
      reply = { result: await this.#events.onRequest(method, params, this.#owner(), question.signal) };
    } catch (error) {
      const { code, data } =
        error instanceof ProtocolError ? error : { code: ProtocolErrorCode.InternalError, data: undefined };
      reply = { error: { code, message: messageOf(error), data } };
    }
    this.#questions.delete(key);
    if (method !== 'ping') for (const call of this.#calls()) call.timer?.refresh();
    if (!question.signal.aborted)
      await this.#wire.send({ jsonrpc: '2.0', id, ...reply }).catch(() => undefined);
  }

  #calls(): Pending[] {
    return [...this.#pending.values()].filter((pending) => pending.exchange);
  }

  #owner(): Exchange | undefined {
    const calls = this.#calls().map((call) => call.exchange);
    const carried = this.#wire.kind === 'http' ? carrier.getStore() : undefined;
    if (carried) return calls.includes(carried) ? carried : undefined;
    return new Set(calls.map((call) => call?.principalId)).size === 1 ? calls.at(-1) : undefined;
  }
}

/** Some servers send our ids back as `"7"` or `7.0`. */
function ownIdOf(id: unknown): number | undefined {
  return typeof id === 'string' ? Number(id) : numberOf(id);
}

export function protocolErrorOf(error: unknown): ProtocolError {
  const { code, message, data } = fieldsOf(error);
  return new ProtocolError(
    numberOf(code) ?? ProtocolErrorCode.InternalError,
    typeof message === 'string' ? message : 'The server gave no reason.',
    data,
  );
}
