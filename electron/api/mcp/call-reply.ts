import type { ServerResponse } from 'node:http';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';

/** Clients give up on a response that stays silent. */
const KEEP_ALIVE_MS = 15_000;

/** The HTTP response to one call: plain JSON, unless there is something to tell before the answer. */
export class CallReply {
  readonly #response: ServerResponse;
  readonly #dropped = new AbortController();
  readonly #keepAlive = setInterval(() => this.#stream(': keep-alive\n\n'), KEEP_ALIVE_MS).unref();

  constructor(response: ServerResponse) {
    this.#response = response;
    const onClose = () => {
      clearInterval(this.#keepAlive);
      if (!response.writableEnded) this.#dropped.abort();
    };
    if (response.destroyed) onClose();
    else response.once('close', onClose);
  }

  /** Aborts if the connection is lost before the answer. */
  get dropped(): AbortSignal {
    return this.#dropped.signal;
  }

  tell(message: JSONRPCMessage): void {
    this.#stream(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
  }

  /** A cancelled call ends with no answer. */
  end(answer?: JSONRPCMessage, status = 200): void {
    const response = this.#response;
    clearInterval(this.#keepAlive);
    response.statusCode = status;
    if (answer && !response.headersSent) {
      response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
      return;
    }
    if (answer) this.tell(answer);
    else this.#stream('');
    response.end();
  }

  #stream(text: string): void {
    const response = this.#response;
    if (!response.headersSent)
      response.writeHead(response.statusCode, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-cache, no-transform',
      });
    response.write(text);
  }
}
