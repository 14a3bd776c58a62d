import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { SandboxProxy } from '../../../electron/runtime/sandbox/proxy.ts';

async function listen(onConnection) {
  const server = createServer(onConnection).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return () => connect(server.address().port, '127.0.0.1').on('error', () => undefined);
}

const OK = '200 OK\r\nContent-Length: 2\r\n\r\nok';

test.each([
  ['GET', 'Trailer: a\r\n\r\n', OK, /^HTTP\/1.1 200 [^]*ok$/],
  [
    'POST',
    'Trailer: a\r\nProxy-Authorization: a\r\nContent-Length: 1\r\n\r\nx',
    OK,
    /^HTTP\/1.1 200 [^]*ok$/,
  ],
  ['DELETE', 'Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n', OK, /^HTTP\/1.1 200 [^]*ok$/],
  ['GET', '\r\n', '200 OK\r\nTrailer: a\r\nContent-Length: 2\r\n\r\nok', /^HTTP\/1.1 200 [^]*ok$/],
  ['GET', '\r\n', '204 OK\r\nTrailer: a\r\n\r\n', /^HTTP\/1.1 204 /],
  ['GET', '\r\n', '099 Odd\r\n\r\n', /^HTTP\/1.1 502 /],
])('the proxy answers a %s with %j, to which the host says %j', async (method, rest, reply, expected) => {
  let received = '';
  const toMock = await listen((socket) =>
    socket
      .on('error', () => undefined)
      .on('data', (data) => (received += data))
      .once('data', () => socket.end(`HTTP/1.1 ${reply}`)),
  );
  const proxy = new SandboxProxy(async () => toMock());
  onTestFinished(() => proxy.close());
  const client = (await listen((socket) => proxy.accept(socket)))();
  client.write(`${method} http://mock.test/ HTTP/1.1\r\nHost: mock.test\r\nConnection: close\r\n${rest}`);

  expect(await text(client)).toMatch(expected);
  expect(received).toContain('Host: mock.test');
  expect(received).not.toMatch(/trailer|proxy-/i);
});
