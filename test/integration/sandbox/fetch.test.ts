import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MB } from '#shared/limits.ts';
import { Connections } from '../../../electron/runtime/network/connections.ts';
import { divertedTo, startLoopbackServer, startSandbox } from '../../support/sandbox.ts';

const STRICT = { networkMode: 'strict' } as const;
const listing = (...hostsAllow: string[]) => ({ networkMode: 'allowlist' as const, hostsAllow });
const BLOCKED = { error: { kind: 'blocked' } };

/** One server behind every name: `/to?URL` redirects, `/loop` never ends, `/hang` never answers. */
async function startSite(settings = {}) {
  const site = await startLoopbackServer(({ url = '' }, response) => {
    if (url.startsWith('/to?')) response.writeHead(302, { location: url.slice(4) }).end();
    else if (url === '/loop') response.writeHead(307, { location: '/loop' }).end();
    else if (url === '/bomb')
      response.setHeader('content-encoding', 'gzip').end(gzipSync(Buffer.alloc(40 * MB)));
    else if (url === '/br') response.setHeader('content-encoding', 'br').end(brotliCompressSync('packed'));
    else if (url === '/broken') response.setHeader('content-encoding', 'gzip').end('not gzip');
    else if (url !== '/hang') response.setHeader('Content-Type', 'application/json').end('{"a":"é😀"}');
  });
  const network = divertedTo(site.port, {
    'inner.test': ['10.0.0.1'],
    'mixed.test': ['93.184.216.34', '::1'],
    'none.test': [],
  });
  return { ...site, ...startSandbox({ network, ...settings }) };
}

test('a request and its response', async () => {
  const { run, requests } = await startSite();
  const report: any = await run(
    `const r = await fetch('https://api.test/a?b=1', { method: 'post', body: new URLSearchParams({ q: 'é' }),
       headers: { Host: 'other.test', 'X-Key': 'k', Skipped: null, 'Content-Length': '1' } });
     return [r.status, r.ok, r.statusText, r.url, r.contentType, r.headers.get('Content-TYPE'), r.truncated, r.nextStartIndex,
       r.json(), await r.text(), r.arrayBuffer().byteLength]`,
    listing('api.test'),
  );
  const json = 'application/json';
  expect(JSON.parse(report.text)).toEqual([
    200,
    true,
    'OK',
    'https://api.test/a?b=1',
    json,
    json,
    false,
    null,
    { a: 'é😀' },
    '{"a":"é😀"}',
    14,
  ]);
  expect(report.accesses).toEqual([
    {
      kind: 'fetch',
      action: 'POST',
      target: 'https://api.test/a?b=1',
      status: 'ok',
      detail: '200 OK, 14 bytes',
    },
  ]);
  const headers = { host: 'api.test', 'x-key': 'k', 'content-type': 'application/x-www-form-urlencoded' };
  expect(requests).toMatchObject([{ method: 'POST', url: '/a?b=1', body: 'q=%C3%A9', headers }]);
});

test('pages of text join up, and compressed bodies are opened', async () => {
  const { value } = await startSite();
  const code = `let text = '';
    for (let startIndex = 0; startIndex !== null; ) {
      const page = await fetch('http://a.test', { maxLength: 5, startIndex });
      text += page.text(); startIndex = page.nextStartIndex;
    }
    return [text, (await fetch('http://a.test/br')).text(), (await fetch('http://a.test/br', { method: 'HEAD' })).text()]`;
  expect(await value(code, STRICT)).toEqual(['{"a":"é😀"}', 'packed', '']);
});

test.each([
  ['https://a.test', 'GET', {}],
  ['https://b.test', 'GET', listing('a.test')],
  ['https://a.test', 'PUT', { ...listing('b.test'), readOnly: true }],
  ['https://a.test/search', 'POST', { ...STRICT, readOnly: true, readPaths: ['/other'] }],
  ['http://inner.test', 'GET', STRICT],
  ['http://mixed.test', 'GET', listing('*.test')],
  ['http://0x7f.1:81', 'GET', listing('*')],
  ['http://[::ffff:10.0.0.1]', 'GET', STRICT],
])('%s (%s) is refused under %j, and allowed by the fix', async (url, method, grants) => {
  const { run, requests } = await startSite();
  const [code, job] = ['await fetch(url, { method })', { bindings: { url, method } }] as const;
  const report = await run(code, grants, job);
  expect(report).toMatchObject(BLOCKED);
  expect(requests).toEqual([]);
  expect(await run(code, { ...grants, ...report.accesses[0].fix!.change }, job)).toMatchObject({ ok: true });
  expect(requests).toHaveLength(1);
});

test('a name that is not allowed is never looked up', async () => {
  const resolve = vi.fn(async () => []);
  const { run } = startSandbox({ network: { resolve } });
  expect(await run('await fetch("https://data.b.test")', listing('a.test'))).toMatchObject(BLOCKED);
  expect(resolve).not.toHaveBeenCalled();
});

test('each redirect is judged again', async () => {
  const { run, requests } = await startSite();
  for (const [target, grants] of [
    ['http://b.test/', listing('a.test')],
    ['http://inner.test/', STRICT],
    ['file:///a', { networkMode: 'open' }],
  ] as const) {
    expect(await run(`await fetch('http://a.test/to?${target}')`, grants)).toMatchObject({
      ...BLOCKED,
      accesses: [{ status: 'ok' }, { status: 'blocked', target }],
    });
  }
  expect(requests.map(({ headers }) => headers.host)).toEqual(['a.test', 'a.test', 'a.test']);
});

test('credentials stay with their origin', async () => {
  const { run, requests } = await startSite();
  const options = `{ method: 'POST', body: 'b', headers: { authorization: 'k', 'x-api-key': 'k', cookie: 'k' } }`;
  await run(`await fetch('https://a.test/to?/to?https://b.test/to?https://a.test/', ${options})`, STRICT);
  expect(
    requests.map(({ method, body, headers }) => [
      method,
      body,
      Object.values(headers).filter((v) => v === 'k').length,
    ]),
  ).toEqual([
    ['POST', 'b', 3],
    ['GET', '', 3],
    ['GET', '', 0],
    ['GET', '', 0],
  ]);
});

test('the connection goes to the address that was judged, though the answer then changes', async () => {
  const { port, requests } = await startLoopbackServer();
  const resolve = vi.fn().mockResolvedValueOnce(['127.0.0.1']).mockResolvedValue([]);
  const { run } = startSandbox({ network: { resolve } });
  expect(
    await run(`await fetch('http://pinned.localhost:${port}')`, listing('pinned.localhost')),
  ).toMatchObject({ ok: true });
  expect([resolve.mock.calls.length, requests.length]).toEqual([1, 1]);

  const divert = vi.fn(() => port);
  const rebinding = vi.fn().mockResolvedValueOnce(['93.184.216.34']).mockResolvedValue(['127.0.0.1']);
  const rebound = startSandbox({ network: { resolve: rebinding, divert } });
  expect(
    await rebound.run('await fetch("http://a.test"); await fetch("http://a.test")', STRICT),
  ).toMatchObject({
    accesses: [{ status: 'ok' }, { status: 'blocked' }],
  });
  expect(divert.mock.calls).toEqual([[{ hostname: 'a.test', address: '93.184.216.34', port: 80 }]]);
});

test("no mode reaches Gatehouse's own port", async () => {
  const { run, requests } = await startSite({ ownPort: () => 7000 });
  for (const host of ['localhost', '127.1', '2130706433', '0', '[::1]', '[::ffff:7f00:1]', 'mixed.test']) {
    const report = await run(`await fetch('http://${host}:7000/mcp')`, { networkMode: 'open' });
    expect(report).toMatchObject(BLOCKED);
    expect(report.accesses[0].fix).toBeUndefined();
  }
  expect(requests).toEqual([]);
});

test('size, redirects and the number of fetches are limited', async () => {
  const { run, value, requests } = await startSite();
  const refusal = (words: string) => ({
    error: { kind: 'blocked', message: expect.stringContaining(words) },
  });
  expect(await run('await fetch("http://a.test/loop")', STRICT)).toMatchObject(refusal('5 redirects'));
  expect(requests).toHaveLength(6);
  expect(await run('await fetch("http://a.test/bomb")', STRICT)).toMatchObject(refusal('10 MB'));
  expect(
    await value('return (await fetch("http://a.test/bomb", { maxLength: 9 })).text().length', STRICT),
  ).toBe(9);
  const many = `const all = await Promise.allSettled(Array.from({ length: 300 }, () => fetch('http://a.test')));
    return all.filter(({ status }) => status === 'fulfilled').length`;
  expect(await value(many, STRICT)).toBe(100);
});

test.each([
  ['"nonsense"', 'is not a URL'],
  ['"http://none.test"', 'No address was found'],
  ['"http://a.test/broken"', 'a.test failed'],
  ['"http://a.test", { headers: { a: "b\\r\\nHost: c" } }', 'header'],
  ['"http://a.test", { method: "POST", body: {} }', 'JSON.stringify'],
])('fetch(%s) fails clearly', async (args, words) => {
  const { run } = await startSite();
  expect(await run(`await fetch(${args})`, STRICT)).toMatchObject({
    error: { kind: 'thrown', message: expect.stringContaining(words) },
  });
});

test('a request ends with its call, and is in the report', async () => {
  const { run, server } = await startSite();
  const cancel = new AbortController();
  const closed = new Promise((done) =>
    server.on('request', ({ socket }) => {
      socket.on('close', done);
      cancel.abort();
    }),
  );
  expect(await run('await fetch("http://a.test/hang")', STRICT, { signal: cancel.signal })).toMatchObject({
    error: { kind: 'cancelled' },
    accesses: [{ target: 'http://a.test/hang', status: 'failed' }],
  });
  await closed;
});

test('the proxy variables are honoured', async () => {
  const proxy = await startLoopbackServer();
  vi.stubEnv('http_proxy', `http://127.0.0.1:${proxy.port}`).stubEnv('no_proxy', 'skipped.test');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { run, value } = startSandbox({ network: { resolve: async () => [] } });
  expect(await value('return (await fetch("http://a.test/x")).text()', listing('a.test'))).toBe('ok');
  expect(await run('await fetch("http://skipped.test")', listing('skipped.test'))).toMatchObject({
    ok: false,
  });
  expect(await run('await fetch("http://a.test")', STRICT)).toMatchObject({ ok: false });
  expect(proxy.requests).toMatchObject([{ url: 'http://a.test/x', headers: { host: 'a.test' } }]);
});

test('a proxy is asked to tunnel to the judged address', async () => {
  const proxy = await startLoopbackServer();
  const tunnels: unknown[] = [];
  proxy.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    proxy.server.emit('connection', socket);
  });
  const connections = new Connections(undefined);
  onTestFinished(() => connections.close());
  const hop = { url: new URL(`http://a.localhost:${proxy.port}/x`), method: 'GET', headers: new Map() };
  const route = { via: 'proxy', proxy: `http://127.0.0.1:${proxy.port}`, pinned: '127.0.0.1' } as const;
  await connections.send(hop, Buffer.alloc(0), route, new AbortController().signal);
  expect(tunnels).toEqual([`127.0.0.1:${proxy.port}`]);
  expect(proxy.requests).toMatchObject([{ url: '/x', headers: { host: hop.url.host } }]);
});

test('a refusal is recorded though the code never waits for it', async () => {
  expect(await startSandbox().run('fetch("https://a.test"); return 1')).toMatchObject({
    ok: true,
    accesses: [{ status: 'blocked' }],
  });
});

test('TLS through a tunnel to an address is still for the name', async () => {
  const proxy = await startLoopbackServer();
  let hello = '';
  proxy.server.on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.once('data', (bytes) => {
      hello = bytes.toString('latin1');
      socket.destroy();
    });
  });
  const connections = new Connections(undefined);
  onTestFinished(() => connections.close());
  const hop = { url: new URL(`https://a.localhost:${proxy.port}`), method: 'GET', headers: new Map() };
  const route = { via: 'proxy', proxy: `http://127.0.0.1:${proxy.port}`, pinned: '127.0.0.1' } as const;
  await expect(connections.send(hop, Buffer.alloc(0), route, new AbortController().signal)).rejects.toThrow();
  expect(hello).toContain('a.localhost');
});
