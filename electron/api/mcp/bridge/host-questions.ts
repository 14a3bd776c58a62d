import { fieldsOf, type Json } from '../../../base/json.ts';
import type { HostConnection } from './host-connection.ts';
import { notification, type Tell } from './messages.ts';

/**
 * The host's requests to a 2025 client, under ids of the bridge's own. Each run of the host counts from the
 * start, so a late answer to a question of the last run would otherwise answer another question of this one.
 */
export class HostQuestions {
  readonly #tell: Tell;
  readonly #open = new Map<unknown, { id: unknown; connection: HostConnection; stream: object }>();
  #asked = 0;

  constructor(tell: Tell) {
    this.#tell = tell;
  }

  /** Passes on a request or notification that came on one of the host's streams. */
  relay(message: Json, connection: HostConnection, stream: object): void {
    if ('id' in message) {
      this.#open.set(++this.#asked, { id: message.id, connection, stream });
      return this.#tell({ ...message, id: this.#asked });
    }
    if (message.method !== 'notifications/cancelled') return this.#tell(message);
    const params = fieldsOf(message.params);
    for (const [requestId, asked] of this.#open)
      if (asked.connection === connection && asked.id === params.requestId)
        this.#withdraw({ ...params, requestId });
  }

  async answer(message: Json): Promise<void> {
    const asked = this.#open.get(message.id);
    this.#open.delete(message.id);
    if (asked) (await asked.connection.send({ ...message, id: asked.id })).resume();
  }

  /** Nobody waits any more for what was asked on a stream that broke. */
  withdrawFrom(stream: object): void {
    for (const [requestId, asked] of this.#open)
      if (asked.stream === stream)
        this.#withdraw({ requestId, reason: 'Gatehouse no longer waits for this.' });
  }

  #withdraw(params: Json): void {
    this.#open.delete(params.requestId);
    this.#tell(notification('cancelled', params));
  }
}
