import type { McpHttpHandler } from '@modelcontextprotocol/server';
import { fieldsOf, type Json } from '../../base/json.ts';
import type { Subscriptions } from './subscriptions.ts';

const MOST_URIS = 100;

/**
 * A 2026 client names its resources when it opens its stream, which the SDK serves without a handler.
 * So each takes the gate first, and the stream acknowledges only those that passed.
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
  // The stream ends when the client leaves, and also when the line is closed.
  const { readable, writable } = new TransformStream();
  response.body.pipeTo(writable).then(leave, leave);
  return new Response(readable, response);
}
