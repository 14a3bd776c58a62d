import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A program of ours at the address that a stopped host had. It gives `answer` to everything, and notes each request. */
export async function takeAddress(address, answer = {}) {
  const heard = [];
  const server = createServer((request, response) => {
    heard.push(`${request.url} ${request.headers.authorization ?? ''}`);
    response
      .setHeader('content-type', 'application/json')
      .end(typeof answer === 'function' ? answer(request) : JSON.stringify(answer));
  }).listen(address);
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { heard, close };
}
