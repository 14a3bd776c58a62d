import { STATUS_CODES } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import {
  SdkHttpError,
  SseError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type FetchLike,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { rounded } from '#shared/exact-json.ts';
import { fieldsOf, parseFields, type Json } from '../../../base/json.ts';
import { messageOf, UserError } from '../../../base/user-error.ts';
import { HttpRefusal, Lost, SessionExpired } from '../failures.ts';
import { MAY_HAVE_RUN, protocolErrorOf } from '../peer.ts';
import type { Wire, WireEvents } from '../wire.ts';
import type { Endpoint } from './endpoint.ts';
import { readingMessages } from './read-messages.ts';

const OPEN_MS = 30_000;
const CLOSE_MS = 1000;

/** The SDK's transports follow a redirect only within the origin, so configured headers stay there. */
export async function openHttpWire(
  kind: 'http' | 'sse',
  { url, headers }: Endpoint,
  toServer: FetchLike,
  events: WireEvents,
  signal: AbortSignal,
): Promise<Wire> {
  const fetch = readingMessages(toServer, kind, (message) => events.onMessage(message));
  const transport: Transport =
    kind === 'http'
      ? new StreamableHTTPClientTransport(url, { fetch, requestInit: { headers } })
      : await openEventStream(url, headers, fetch, signal);
  let closing: Promise<void> | undefined;

  async function end(reason: string): Promise<void> {
    events.onClose(reason);
    if (transport instanceof StreamableHTTPClientTransport) {
      const farewell = transport.terminateSession().catch(() => undefined);
      await Promise.race([farewell, delay(CLOSE_MS, undefined, { ref: false })]);
    }
    await transport.close();
  }
  const close = (reason: string) => (closing ??= Promise.resolve(reason).then(end));

  Object.assign(transport, {
    // An event stream that reconnects by itself gets a new session, which nobody has initialized.
    onerror: (error: Error) => void (error instanceof SseError && close('closed the connection.')),
  });
  if (kind === 'http') await transport.start();

  return {
    kind,
    async send(message, options = {}) {
      const hadSession = transport.sessionId !== undefined;
      try {
        await transport.send(message as JSONRPCMessage, {
          headers: options.headers,
          // Nobody times a notification or a response, and the handshake waits for one.
          requestSignal: options.signal ?? AbortSignal.timeout(OPEN_MS),
          onRequestStreamEnd: options.onStreamEnd,
        });
      } catch (error) {
        throw failureOf(error, message, hadSession);
      }
    },
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
    close: () => close('was disconnected.'),
  };
}

async function openEventStream(
  url: URL,
  headers: Headers,
  fetch: FetchLike,
  signal: AbortSignal,
): Promise<Transport> {
  // EventSource keeps only the text of an error.
  const { promise: failure, reject } = Promise.withResolvers<never>();
  // oxlint-disable-next-line typescript/no-deprecated -- many servers still speak nothing else
  const transport = new SSEClientTransport(url, {
    requestInit: { headers },
    fetch: (target, init) =>
      fetch(target, init).catch((error: unknown) => {
        reject(error);
        throw error;
      }),
  });
  const timer = setTimeout(reject, OPEN_MS, new UserError('did not open its event stream within 30 s.'));
  signal.addEventListener('abort', reject);
  try {
    await Promise.race([failure, transport.start()]);
    return transport;
  } catch (error) {
    await transport.close();
    if (error instanceof UserError) throw error;
    throw new UserError(
      `did not open an event stream (${messageOf(error)}). Check the URL and the transport.`,
    );
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', reject);
  }
}

function failureOf(error: unknown, sent: Json, hadSession: boolean): Error {
  if (error instanceof UserError) return error;
  if (!(error instanceof SdkHttpError)) {
    if (error instanceof Error && error.name === 'AbortError')
      return new Lost('was disconnected.', { mayHaveRun: true });
    const advice = sent.method === 'tools/call' ? MAY_HAVE_RUN : 'Check the URL.';
    return new HttpRefusal(200, `did not answer in MCP (${messageOf(error)}). ${advice}`);
  }
  const { status } = error;
  const text = typeof error.data.text === 'string' ? error.data.text : '';
  const body = parseFields(text);
  const isAnswer = body.error !== undefined && rounded(body.id) === sent.id;
  const said = fieldsOf(body.error).message;
  const words = typeof said === 'string' ? said : text;
  // The specification says 404. Servers that follow the SDK's examples say 400.
  const saysExpired =
    /session.?id|session (?:not found|expired)|(?:invalid|unknown) session|not initialized/i.test(words);
  if (hadSession && ((status === 404 && !isAnswer) || ((status === 400 || status === 404) && saysExpired)))
    // What names the request, in any framing, may be the tool's own words about some other session.
    return new SessionExpired({ mayHaveRun: /"id"\s*:\s*["\d]/.test(text) });
  if (isAnswer) return protocolErrorOf(body.error);

  const head = `answered HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status >= 300 && status < 400)
    return new HttpRefusal(
      status,
      `${head}, a redirect that is not followed. If you trust where it leads, make that the URL. ${error.message}`,
    );
  const fix =
    status === 401 || status === 403 ? ' Check its key or token.' : status === 404 ? ' Check the URL.' : '';
  return new HttpRefusal(
    status,
    `${head}.${fix}${words && !words.trimStart().startsWith('<') ? ` It said: ${words}` : ''}`,
  );
}
