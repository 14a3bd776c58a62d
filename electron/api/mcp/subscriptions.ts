import type { Answer } from '../../gate/call.ts';
import type { OfferedPart } from '../../tools/servers/offer.ts';
import type { Caller, WayBack } from './caller.ts';
import type { ResourceDirectory } from './resource-directory.ts';

/** A 2025 session, or one `subscriptions/listen` stream. */
export type Subscriber = object;

interface Subscription {
  part: OfferedPart;
  principalId: string;
  subscribers: Set<Subscriber>;
}

/** One agent's resource subscriptions. Its server hears of the end of one when the last of the agent's clients leaves. */
export class Subscriptions {
  readonly #caller: Caller;
  readonly #directory: ResourceDirectory;
  readonly #byUri = new Map<string, Subscription>();
  /** One may leave while its request is still with the server. */
  readonly #gone = new WeakSet<Subscriber>();

  constructor(caller: Caller, directory: ResourceDirectory) {
    this.#caller = caller;
    this.#directory = directory;
  }

  async add(subscriber: Subscriber, uri: string, wayBack: WayBack): Promise<Answer> {
    const principalId = this.#caller.principal()?.id;
    const { part, answer } = await this.#directory.request('resources/subscribe', uri, wayBack);
    if (part && principalId !== undefined && answer.outcome === 'ok') {
      const subscribers = this.#byUri.get(uri)?.subscribers ?? new Set();
      this.#byUri.set(uri, { part, principalId, subscribers: subscribers.add(subscriber) });
      if (this.#gone.has(subscriber)) await this.remove(subscriber, uri);
    }
    return answer;
  }

  async remove(subscriber: Subscriber, uri: string): Promise<void> {
    const subscription = this.#byUri.get(uri);
    if (!subscription?.subscribers.delete(subscriber) || subscription.subscribers.size > 0) return;
    this.#byUri.delete(uri);
    // Whatever the server says, its updates go no further than here.
    await subscription.part.unsubscribe(uri, subscription.principalId).catch(() => {});
  }

  removeAll(subscriber: Subscriber): void {
    this.#gone.add(subscriber);
    for (const uri of this.#byUri.keys()) void this.remove(subscriber, uri);
  }

  /** Who wants to hear of an update. They are told the URI that they gave, so none of the server's words go with it. */
  touchedBy(source: string, updated: string): { uri: string; subscribers: Set<Subscriber> }[] {
    return [...this.#byUri]
      .filter(
        ([uri, { part }]) =>
          part.source === source && (updated === uri || updated.startsWith(uri.replace(/\/?$/, '/'))),
      )
      .map(([uri, { subscribers }]) => ({ uri, subscribers }));
  }
}
