import { once } from 'node:events';
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { AccessDenied } from '../../base/access-denied.ts';
import { messageOf } from '../../base/user-error.ts';

/** Resolves with an open connection to the URL's host and port. Rejects with `AccessDenied` if it is not allowed. */
export type Open = (url: URL) => Promise<Duplex>;

const MOST_CONNECTIONS = 512;
/** These headers describe one connection, and are not passed on to the next. */
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/i;

/** A sandboxed program's only way out: an HTTP proxy, and ports that stand for the hosts that it was granted. */
export class SandboxProxy {
  readonly #open: Open;
  readonly #sockets = new Set<Duplex>();
  readonly #awaited = new Map<string, (socket: Duplex) => void>();
  // The wait for a person, and a slow upload, must not time out.
  readonly #http = createServer(
    { requestTimeout: 0 },
    (request, response) => void this.#forward(request, response),
  );

  constructor(open: Open) {
    this.#open = open;
    this.#http.on('connect', (request, socket, head) => void this.#tunnel(request, socket, head));
    this.#http.on('upgrade', (request, socket, head) => void this.#upgrade(request, socket, head));
  }

  accept(socket: Socket): void {
    if (this.#keep(socket)) this.#http.emit('connection', Object.assign(socket, { allowHalfOpen: true }));
  }

  /** For a program that knows nothing of proxies. */
  acceptFor(url: URL, socket: Socket): void {
    if (!this.#keep(socket)) return;
    this.#open(url)
      .then((far) => join(Object.assign(socket, { allowHalfOpen: true }), far))
      .catch(() => socket.destroy());
  }

  /** Resolves when the helper in the sandbox calls back under this id. */
  expect(id: string): Promise<Duplex> {
    return new Promise((resolve) => this.#awaited.set(id, resolve));
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  #keep(socket: Socket): boolean {
    this.#sockets.add(socket.on('error', () => undefined).once('close', () => this.#sockets.delete(socket)));
    if (this.#sockets.size > MOST_CONNECTIONS) socket.destroy();
    return !socket.destroyed;
  }

  async #tunnel({ url: target = '' }: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    socket.unshift(head);
    const awaited = this.#awaited.get(target);
    this.#awaited.delete(target);
    if (awaited) return awaited(socket);
    try {
      const far = await this.#open(new URL(`https://${target}`));
      socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
      join(socket, far);
    } catch (error) {
      refuse(socket, error);
    }
  }

  async #upgrade(
    { method, url: target = '', rawHeaders }: IncomingMessage,
    socket: Duplex,
    head: Buffer,
  ): Promise<void> {
    socket.unshift(head);
    try {
      const url = new URL(target.replace(/^ws/, 'http'));
      const far = await this.#open(url);
      const headers = rawHeaders
        .map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`))
        .join('');
      far.write(`${method} ${url.pathname}${url.search} HTTP/1.1\r\n${headers}\r\n`, 'latin1');
      join(socket, far);
    } catch (error) {
      refuse(socket, error);
    }
  }

  /** Each request gets a connection of its own, so each is judged. */
  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const url = new URL(request.url ?? '');
      const far = await this.#open(url);
      if (response.destroyed) return void far.destroy();
      response.once('close', () => far.destroy());
      const sent = httpRequest({
        method: request.method,
        path: url.pathname + url.search,
        headers: [...endToEndHeaders(request), ...framingOf(request)],
        createConnection: () => far,
      });
      request.pipe(sent.on('error', () => response.headersSent && response.destroy()));
      const [answer] = (await once(sent, 'response')) as [IncomingMessage];
      pipeline(
        answer,
        response.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer)),
        () => undefined,
      );
    } catch (error) {
      answerWith(error, response);
    }
  }
}

/** As a list, which Node checks at once. It checks an object on the first write, where nothing could catch a throw. */
function endToEndHeaders({ rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => !HOP_BY_HOP.test(rawHeaders[index - (index % 2)] ?? ''));
}

function framingOf({ method = '', headers }: IncomingMessage): string[] {
  if (headers['transfer-encoding'] !== undefined) return ['Transfer-Encoding', headers['transfer-encoding']];
  return headers['content-length'] === undefined && /^(?:POST|PUT|PATCH)$/.test(method)
    ? ['Content-Length', '0']
    : [];
}

function answerWith(error: unknown, response: ServerResponse): void {
  try {
    response
      .writeHead(statusOf(error), 'Not connected', { 'content-type': 'text/plain', connection: 'close' })
      .end(messageOf(error));
  } catch {
    response.destroy();
  }
}

function join(near: Duplex, far: Duplex): void {
  const close = () => [near, far].map((socket) => socket.destroy());
  if (near.destroyed || far.destroyed) close();
  else pipeline(near, far, near, close);
}

function statusOf(error: unknown): number {
  return error instanceof AccessDenied ? 403 : 502;
}

function refuse(socket: Duplex, error: unknown): void {
  socket.end(`HTTP/1.1 ${statusOf(error)} Not connected\r\nConnection: close\r\n\r\n${messageOf(error)}`);
}
