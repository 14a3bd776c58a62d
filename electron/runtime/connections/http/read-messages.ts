import { AsyncLocalStorage } from 'node:async_hooks';
import { SdkErrorCode, SdkHttpError, type FetchLike } from '@modelcontextprotocol/client';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { fieldsOf, parseFields, parseFromServer, unreadableAnswer, type Json } from '../../../base/json.ts';

/** Tells the SDK that a stream has had its answer, and need not be resumed. */
const ANSWERED = '{"jsonrpc":"2.0","id":0,"result":{}}';

type OnMessage = (message: Json) => void;

/**
 * Takes the messages out of each response before the SDK's transport sees it. The transport would round their
 * numbers, and drop a whole message for one odd field. It still handles sessions, redirects and resumption.
 */
export function readingMessages(fetch: FetchLike, kind: 'http' | 'sse', onMessage: OnMessage): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    const { status, statusText, body } = response;
    const mayAnswer = kind === 'http' && init?.method === 'POST';
    // The transport parses this one error itself.
    if (mayAnswer && status === 400) {
      const data = { status, statusText, text: await response.text() };
      throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, data.text, data);
    }
    if (!response.ok || !body) return response;
    const type = response.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase();
    // The request's context tells which call a server's question belongs to.
    const deliver = AsyncLocalStorage.bind((message: Json) =>
      onMessage(mayAnswer ? withRequestId(message, init.body) : message),
    );
    if (mayAnswer && type === 'application/json') return withBody(response, readJson(response, deliver));
    if (type === 'text/event-stream' || init?.method !== 'POST')
      return withBody(response, readEvents(body, deliver));
    return response;
  };
}

/** An error about the session often has no id. It still answers the request that was posted. */
function withRequestId(message: Json, posted: unknown): Json {
  if (!message.error || (message.id ?? null) !== null || typeof posted !== 'string') return message;
  const { id, method } = parseFields(posted);
  return method === undefined ? message : { ...message, id };
}

/** Nothing is read until the transport asks, by when it has noted the session's id. */
function withBody(response: Response, chunks: AsyncGenerator<Uint8Array, void>): Response {
  const source = {
    async pull(controller: ReadableStreamDefaultController<Uint8Array>) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void chunks.return().catch(() => undefined),
  };
  return new Response(new ReadableStream(source, { highWaterMark: 0 }), response);
}

async function* readJson(response: Response, deliver: OnMessage): AsyncGenerator<Uint8Array, void> {
  const messages = messagesIn(await response.text());
  if (messages.length === 0) throw new Error('the body is not JSON-RPC');
  for (const message of messages) deliver(message);
  yield Buffer.from('[]');
}

async function* readEvents(
  body: ReadableStream<Uint8Array>,
  deliver: OnMessage,
): AsyncGenerator<Uint8Array, void> {
  let forTransport = '';
  function onEvent({ id, event = 'message', data }: EventSourceMessage): void {
    const messages = event === 'message' ? messagesIn(data) : [];
    for (const message of messages) deliver(message);
    const rest = messages.some((message) => !('method' in message)) ? ANSWERED : '';
    if (id !== undefined) forTransport += `id: ${id}\n`;
    forTransport += `event: ${event}\ndata: ${event === 'endpoint' ? data.replaceAll('\n', '') : rest}\n\n`;
  }
  const parser = createParser({ onEvent, onRetry: (ms) => (forTransport += `retry: ${ms}\n`) });
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    if (forTransport !== '') yield Buffer.from(forTransport);
    forTransport = '';
  }
}

function messagesIn(text: string): Json[] {
  return [parseFromServer(text) ?? unreadableAnswer(text)]
    .flat()
    .map(fieldsOf)
    .filter(({ jsonrpc }) => jsonrpc === '2.0');
}
