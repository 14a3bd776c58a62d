import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { z, ZodError } from 'zod';
import { MB } from '#shared/limits.ts';
import { bearerOf, sha256 } from '../../base/tokens.ts';
import { messageOf } from '../../base/user-error.ts';
import { frameReader, writeFrame } from '../../runtime/frames.ts';
import type { RunningCommand } from '../../runtime/shell/shell.ts';
import { hookTokenOf } from '../../state/agents/stdio-credentials.ts';
import { sendJson } from '../control/window-api.ts';
import { execRequestSchema, type Exec } from './exec.ts';
import { hookRequestSchema, type Hooks } from './hooks.ts';
import { ALIVE_EVERY_MS, MOST_EVENT_BYTES, type HostMessage } from './host-stream.ts';

export const HOOK_PATH = '/hook/';

const messageSchema = z.discriminatedUnion('type', [
  hookRequestSchema.extend({ type: z.literal('hook') }),
  execRequestSchema.extend({ type: z.literal('exec') }),
  z.object({ type: z.literal('input') }),
  z.object({ type: z.literal('signal'), signal: z.enum(['SIGINT', 'SIGTERM', 'SIGHUP']) }),
]);

/** Serves `gatehouse hook` and `gatehouse exec`, each on a connection of its own to the terminal's socket. */
export function serveStream(hooks: Hooks, exec: Exec, socket: Duplex): void {
  const gone = new AbortController();
  const send = async (message: HostMessage, body?: Buffer) =>
    socket.writableEnded ? undefined : writeFrame(socket, message, body);
  let alive: NodeJS.Timeout | undefined;
  const started = Promise.withResolvers<RunningCommand>();
  let [isRunning, isAnswered] = [false, false];

  async function take(head: unknown, body: Buffer): Promise<HostMessage | undefined> {
    const message = messageSchema.parse(head);
    if (message.type === 'hook') {
      alive ??= setInterval(() => void send({ type: 'alive' }), ALIVE_EVERY_MS);
      await send({ type: 'output', fd: 1 }, Buffer.from(await hooks.answer(message, body, gone.signal)));
      return { type: 'exit', code: 0 };
    }
    if (message.type === 'exec') {
      void started.promise.then(() => (isRunning = true));
      const onOutput = (fd: number, bytes: Buffer) => send({ type: 'output', fd }, bytes);
      return {
        type: 'exit',
        code: await exec.run(message, { onOutput, onStart: started.resolve, gone: gone.signal }),
      };
    }
    if (message.type === 'signal' && !isRunning) gone.abort();
    else if (message.type === 'signal') (await started.promise).signal(message.signal);
    else await (await started.promise).write(body).then(() => send({ type: 'read' }));
    return undefined;
  }
  function end(last: HostMessage | undefined): void {
    if (!last) return;
    isAnswered = true;
    void send(last);
    // Were it closed outright, input that the command still sends would break its socket before it had read this.
    socket.end();
  }
  const fail = (error: unknown) =>
    end({
      type: 'failure',
      message: error instanceof ZodError ? (error.issues[0]?.message ?? '') : messageOf(error),
    });
  const read = frameReader(
    { headBytes: 4 * MB, bodyBytes: MOST_EVENT_BYTES },
    (head, body) => void take(head, body).then(end, fail),
  );
  socket.on('data', (chunk: Buffer) => {
    try {
      read(chunk);
    } catch (error) {
      fail(error);
    }
  });
  socket
    .on('end', () => socket.destroy())
    .on('close', () => {
      clearInterval(alive);
      if (!isAnswered) gone.abort();
    });
}

/** For a client that can call a hook over HTTP. */
export async function handleHttpHook(
  hooks: Hooks,
  home: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { pathname, searchParams } = new URL(request.url ?? '', 'http://host');
  const asked = hookRequestSchema.safeParse({
    client: pathname.slice(HOOK_PATH.length),
    agent: searchParams.get('agent'),
    server: searchParams.get('server') ?? undefined,
  }).data;
  const token = asked && /^[\w.-]+$/.test(asked.agent) ? hookTokenOf(home, asked.agent) : undefined;
  if (!asked || token === undefined || sha256(token) !== sha256(bearerOf(request.headers.authorization)))
    return sendJson(response, 401, {
      error: 'This hook has no valid token. Run "gatehouse agent connect CLIENT --http-hooks" again.',
    });
  if (!(Number(request.headers['content-length']) <= MOST_EVENT_BYTES))
    return sendJson(response, 413, { error: 'The event is too large.' });
  const gone = new AbortController();
  response.on('close', () => response.writableEnded || gone.abort());
  try {
    const reply = await hooks.answer(asked, await buffer(request), gone.signal);
    response.writeHead(200, { 'content-type': 'application/json' }).end(reply || '{}');
  } catch (error) {
    // An error status would let the tool run, unless the hook is set to block on failure.
    sendJson(response, 200, { decision: 'block', reason: messageOf(error) });
  }
}
