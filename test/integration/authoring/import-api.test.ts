import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readApi } from '#shared/api-import/read-api.ts';
import { writeModule } from '#shared/api-import/write-module.ts';
import { gatehouse } from '../../support/cli.ts';
import { startTestHost } from '../../support/host.ts';
import { startLoopbackServer } from '../../support/sandbox.ts';
import { authorFolder } from '../../support/tool-modules.ts';

const NOTES = readFileSync(new URL('../../fixtures/notes-api.yaml', import.meta.url), 'utf8');
const KEY = 'a-long-key-for-the-notes';

async function startApi() {
  const requests = [];
  async function answer(request, response) {
    requests.push({
      line: `${request.method} ${request.url}`,
      headers: request.headers,
      body: await text(request),
    });
    response.end('{"id":9007199254740993}');
  }
  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, base: `http://127.0.0.1:${server.address().port}` };
}

test('lists without storing, and never replaces a draft unasked', async () => {
  const { tool, home, put } = authorFolder({ 'api.yaml': NOTES });
  expect((await tool('import', 'api.yaml')).stdout).toMatch(/deleteNote +DELETE \/notes\/\{id\}/);
  expect((await tool('import', 'api.yaml', '--operation', 'nope')).stderr).toContain(
    'No operation matches nope',
  );
  expect(
    (await tool('import', 'api.yaml', '--operation', '*Note', '--operation', 'list_notes', '--json')).json,
  ).toMatchObject({
    imported: [
      { name: 'list_notes', effect: 'read', host: 'eu.example.com' },
      { name: 'create_note', effect: 'write' },
      { name: 'delete_note', effect: 'destroy', inherent: 'L5' },
    ],
    missingSecrets: ['EU_EXAMPLE_COM_KEY'],
  });
  put('api.yaml', NOTES.replace('Delete a note', 'Changed'));
  const stored = async () => (await gatehouse(home, ['tool', 'export', 'delete_note'])).json.description;
  expect(await tool('import', 'api.yaml', '--all')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already have'),
  });
  expect(await stored()).toBe('Delete a note.');
  await tool('import', 'api.yaml', '--all', '--replace');
  expect(await stored()).toBe('Changed.');
}, 90_000);

test('publishing sends nothing, and the published tools send what the file describes', async () => {
  const { base, requests } = await startApi();
  const { tool, at, home } = authorFolder({ 'api.yaml': NOTES });
  const flags = ['--all', '--base-url', `${base}/v1/`, '--secret', 'NOTES', '--out', at('out')];
  const files = (await tool('import', 'api.yaml', ...flags, '--json')).json.imported.map(({ file }) => file);
  expect((await tool('import', 'api.yaml', ...flags)).stderr).toContain('exists already');
  await gatehouse(home, ['secret', 'set', 'NOTES'], { input: KEY });
  expect(await gatehouse(home, ['tool', 'add', ...files, '--publish'])).toMatchObject({ status: 0 });
  expect(requests).toEqual([]);

  const remove = (id) => tool('run', 'out/delete_note.ts', '--args', JSON.stringify({ id }));
  for (const id of ['..', 'a/../..']) expect((await remove(id)).stderr).toContain('A path parameter cannot');
  await remove('%2e%2e/a?b');
  await tool('run', 'out/create_note.ts', '--args', '{"body":{"text":"Buy some milk","colour":null}}');
  const { client } = await (await startTestHost({ home })).connect();
  const args = { tag: ['a b', 'c'], ids: [1, 2], filter: { by: 'me' }, 'X-Trace': 't' };
  expect((await client.callTool({ name: 'list_notes', arguments: args })).content[0].text).toBe(
    '{"id":9007199254740993}',
  );
  expect(requests).toMatchObject([
    { line: 'DELETE /v1/notes/%252e%252e%2Fa%3Fb' },
    {
      line: 'POST /v1/notes',
      headers: { 'content-type': 'application/json' },
      body: '{"text":"Buy some milk","colour":null}',
    },
    {
      line: 'GET /v1/notes?tag=a+b&tag=c&ids=1%2C2&filter%5Bby%5D=me',
      headers: { 'x-key': KEY, 'x-trace': 't' },
    },
  ]);
}, 90_000);

test("a curl command's key goes to the vault alone, beside the one that is there", async () => {
  const { base, requests } = await startApi();
  const { tool, at, home } = authorFolder({
    curl: `curl -sS ${base}/v1/notes \\\r\n -u 'me:${KEY}' -d text=Milk -d token=${KEY}-2`,
  });
  await gatehouse(home, ['secret', 'set', 'NOTES'], { input: 'the-earlier-key' });
  const { json, stdout } = await tool(
    'import',
    'curl',
    '--all',
    '--secret',
    'NOTES',
    '--out',
    at('.'),
    '--json',
  );
  expect(json.storedSecrets).toEqual(['NOTES_2', expect.stringMatching(/_TOKEN_2$/)]);
  expect(stdout + readFileSync(at('post_notes.ts'), 'utf8')).not.toContain(KEY);
  await tool('run', 'post_notes.ts', '--args', '{"body":{"text":"Tea"}}');
  expect(requests).toMatchObject([
    { headers: { authorization: `Basic ${btoa(`me:${KEY}`)}` }, body: `text=Tea&token=${KEY}-2` },
  ]);
}, 90_000);

test('text from a specification stays text', async () => {
  const odd = '"\'`${1}*/\\\u202e"+(()=>{throw 1})()+"';
  const parameters = [odd, '__proto__', 'constructor'].map((name) => ({
    name,
    in: 'query',
    required: true,
    schema: { enum: [odd] },
  }));
  const paths = { '/a/"+1+"/{b"`}': { get: { operationId: `../${odd}`, summary: odd, parameters } } };
  const { tool, at } = authorFolder({
    'api.json': JSON.stringify({ openapi: '3.1.0', servers: [{ url: 'https://example.com' }], paths }),
  });
  expect(
    (await tool('import', 'api.json', '--all', '--out', at('out'), '--json')).json.imported,
  ).toMatchObject([{ file: at('out/1_throw_1.ts') }]);
  expect(readFileSync(at('out/1_throw_1.ts'), 'utf8')).not.toContain('\u202e');
  expect((await tool('test', 'out/1_throw_1.ts')).stdout).toContain('1 of 1');
}, 90_000);

test('lists are sent as lists, and a reply is read in its own encoding', async () => {
  const { port, requests } = await startLoopbackServer(({ url }, response) =>
    response
      .setHeader('content-type', url.includes('?') ? 'text/plain; charset=iso-8859-1' : 'image/png')
      .end(Buffer.from('café', 'latin1')),
  );
  const [operation] =
    await readApi(`{ openapi: 3.1.0, paths: { '/{ids}': { get: { operationId: get, parameters: [
    { name: ids, in: path }, { name: by, in: query, explode: false } ] } } } }`);
  const { source } = writeModule(operation, { baseUrl: `http://127.0.0.1:${port}` }, []);
  const host = await startTestHost();
  const tools = [await host.control.toolFiles.read.mutate(source)];
  await host.control.toolFiles.add.mutate({ tools, publish: true });
  const agent = await host.connect();
  expect((await agent.call('get', { ids: [1, 'a,b'], by: [{ a: 1 }] })).text).toBe('café');
  expect(requests[0].url).toBe('/1,a%2Cb?by=%7B%22a%22%3A1%7D');
  expect((await agent.call('get', { ids: 1 })).text).toContain('4 bytes of image/png');
});
