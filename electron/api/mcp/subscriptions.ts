import type { McpHttpHandler } from '@modelcontextprotocol/server';
import { type Json, fieldsOf } from '../../base/json.ts';
import type { Answer } from '../../gate/call.ts';
import type { ServerFeature } from '../../tools/servers/offer.ts';
import type { Caller } from './caller.ts';
import type { ClientChannel } from './client-channel.ts';
import type { ResourceDirectory } from './resource-directory.ts';

const MOST_URIS = 100;

/** A 2025 session, or one `subscriptions/listen` stream. */
export type Subscriber = object;

interface Subscription {
  feature: ServerFeature;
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

  async add(subscriber: Subscriber, uri: string, channel: ClientChannel): Promise<Answer> {
    const principalId = this.#caller.principal()?.id;
    const { feature, answer } = await this.#directory.request('resources/subscribe', uri, channel);
    if (feature && principalId !== undefined && answer.outcome === 'ok') {
      const subscribers = this.#byUri.get(uri)?.subscribers ?? new Set();
      this.#byUri.set(uri, { feature, principalId, subscribers: subscribers.add(subscriber) });
      if (this.#gone.has(subscriber)) await this.remove(subscriber, uri);
    }
    return answer;
  }

  async remove(subscriber: Subscriber, uri: string): Promise<void> {
    const subscription = this.#byUri.get(uri);
    if (!subscription?.subscribers.delete(subscriber) || subscription.subscribers.size > 0) return;
    this.#byUri.delete(uri);
    // Whatever the server says, its updates go no further than here.
    await subscription.feature.unsubscribe(uri, subscription.principalId).catch(() => {});
  }

  removeAll(subscriber: Subscriber): void {
    this.#gone.add(subscriber);
    for (const uri of this.#byUri.keys()) void this.remove(subscriber, uri);
  }

  /** Who wants to hear of an update. They are told the URI that they gave, so none of the server's words go with it. */
  touchedBy(source: string, updated: string): { uri: string; subscribers: Set<Subscriber> }[] {
    return [...this.#byUri]
      .filter(
        ([uri, { feature }]) =>
          feature.source === source && (updated === uri || updated.startsWith(uri.replace(/\/?$/, '/'))),
      )
      .map(([uri, { subscribers }]) => ({ uri, subscribers }));
  }
}

/**
 * A 2026 client names its resources when it opens its stream, which the SDK serves without a handler.
 * So each goes through the gate first, and the stream acknowledges only those that passed.
 */
export async function subscribeForListen(
  subscriptions: Subscriptions,
  request: Request,
  body: Json,
  handler: McpHttpHandler,
): Promise<Response> {
  const params = fieldsOf(body.params);
  const filter = fieldsOf(params.notifications);
  const wanted: unknown = filter.resourceSubscriptions;
  if (!Array.isArray(wanted) || !wanted.every((uri) => typeof uri === 'string'))
    return handler.fetch(request, { parsedBody: body });

  const { signal } = request;
  const uris = [...new Set(wanted)].slice(0, MOST_URIS);
  const answers = await Promise.all(
    uris.map((uri) => subscriptions.add(request, uri, { cancelled: signal })),
  );
  const resourceSubscriptions = uris.filter((_uri, index) => answers[index]?.outcome === 'ok');
  const parsedBody = { ...body, params: { ...params, notifications: { ...filter, resourceSubscriptions } } };
  const response = await handler.fetch(request, { parsedBody });

  const leave = () => subscriptions.removeAll(request);
  const isStream = response.headers.get('content-type') === 'text/event-stream';
  if (!isStream || !response.body || signal.aborted) {
    leave();
    return response;
  }
  // The stream ends when the client leaves, and also when the agent's sessions are closed.
  const { readable, writable } = new TransformStream();
  response.body.pipeTo(writable).then(leave, leave);
  return new Response(readable, response);
}
