import type { Json } from '../../base/json.ts';
import { backOffMs, STEADY_MS } from './back-off.ts';
import type { RequestOptions } from './peer.ts';

const ACKNOWLEDGE_MS = 3000;

type Listen = (notifications: Json, options: RequestOptions) => Promise<unknown>;

/** Keeps one `subscriptions/listen` stream open, which is how a 2026 server sends notifications. */
export class Listener {
  readonly #listen: Listen;
  readonly #onGap: () => void;
  #stream: AbortController | undefined;
  #retry: NodeJS.Timeout | undefined;
  #failures = 0;

  /** `onGap` is called when a broken stream is back, since a notification may have been missed. */
  constructor(listen: Listen, onGap: () => void) {
    this.#listen = listen;
    this.#onGap = onGap;
  }

  /** True once the server has acknowledged. The stream before stays open until then. */
  async listenFor(notifications: Json): Promise<boolean> {
    const before = this.#stream;
    const stream = (this.#stream = new AbortController());
    clearTimeout(this.#retry);
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(resolve, ACKNOWLEDGE_MS, false);
    const openedAt = Date.now();
    const onEnd = () => {
      resolve(false);
      if (this.#stream !== stream) return;
      this.#failures = Date.now() - openedAt > STEADY_MS ? 1 : this.#failures + 1;
      this.#retry = setTimeout(() => void this.#resume(notifications), backOffMs(this.#failures)).unref();
    };
    if (Object.keys(notifications).length === 0) resolve(true);
    else {
      const options = { silenceMs: null, signal: stream.signal, onAcknowledged: () => resolve(true) };
      this.#listen(notifications, options).then(onEnd, onEnd);
    }
    const acknowledged = await promise;
    clearTimeout(timer);
    before?.abort();
    return acknowledged;
  }

  close(): void {
    clearTimeout(this.#retry);
    this.#stream?.abort();
    this.#stream = undefined;
  }

  async #resume(notifications: Json): Promise<void> {
    if (await this.listenFor(notifications)) this.#onGap();
  }
}
