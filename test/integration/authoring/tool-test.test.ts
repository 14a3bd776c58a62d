import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { gatehouse, toolFile } from '../../support/cli.ts';
import { ECHO, scratchFolder, startTestHost } from '../../support/host.ts';
import { authorFolder, toolText } from '../../support/tool-modules.ts';

const KEY = 'a-long-key-for-the-weather';

async function startApi() {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ degrees: 7, url }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, host: `127.0.0.1:${server.address().port}` };
}

test('a failure shows the difference and exits 1, errors can be expected, and no data is written', async () => {
  const tests = `[
    { args: { n: 1 }, expect: { n: 2, same: true } },
    { args: { n: 0 }, expectError: 'Zero' },
    { args: { n: 0 }, expectError: 'Other' },
    { args: { n: 1 }, expectError: true },
    ...Array(150).fill({ args: { n: 0 }, expectError: true }),
  ]`;
  const { tool, home } = authorFolder({
    'tool.ts': toolText(
      `input: { type: 'object' }, tests: ${tests}, run({ n }) { if (!n) throw new Error('Zero'); return { n, same: true }; }`,
    ),
  });
  const { status, stdout } = await tool('test', 'tool.ts');
  expect([status, readdirSync(home)]).toEqual([1, []]);
  expect(stdout).toMatch(
    /- +"n": 2,\n +\+ +"n": 1,[^]*an error with "Other", but got: Zero[^]*but it returned[^]*151 of 154/,
  );
});

test('JSON tool files are tested too, and a file with a mistake does not stop the others', async () => {
  const tests = [
    { args: { text: 'a' }, expect: 'a' },
    { args: {}, expectError: 'required' },
  ];
  const files = [toolFile('{'), toolFile({ ...ECHO, 'x-gatehouse': { tests } })];
  expect(await gatehouse(scratchFolder(), ['tool', 'test', ...files, '--json'])).toMatchObject({
    status: 1,
    json: { ok: false, cases: [{ ok: true }, { ok: true }], errors: [expect.stringContaining(files[0])] },
  });
});

test('tests reach no real host, file, program or secret, and grants still hold', async () => {
  const { host, requests } = await startApi();
  const root = scratchFolder();
  mkdirSync(join(root, 'notes'));
  writeFileSync(join(root, 'notes/real.txt'), 'real');
  const { tool } = authorFolder({
    'tool.ts': toolText(`input: { type: 'object' }, secrets: ['KEY'],
      grants: { hostsAllow: ['${host}'], fileRead: true, fileWrite: true, fsBasePath: '${root}', commands: ['touch'] },
      tests: [
        { args: { do: 'files' }, files: { 'notes/a.txt': 'A' }, expect: [['a.txt', 'b.txt'], 'A'] },
        { args: { do: 'secret' }, expect: 'test-KEY' },
        { args: { do: 'touch' }, commands: [{ command: 'touch *', stdout: 'done' }], expect: 'done' },
        { args: { url: 'http://${host}/a' }, http: [{ url: 'http://${host}/*', status: 503 }, { url: '*', json: 1 }], expect: [503, 200] },
        { args: { url: 'http://${host}/a' } },
        { args: { do: 'touch' }, expectError: true },
        { args: { do: 'mkdir' }, commands: [{ command: '*' }] },
        { args: { url: 'https://other.example/' }, http: [{ url: '*' }], expect: [200, 200] },
      ],
      async run(args, { secrets }) {
        const status = () => fetch(args.url).then(({ status }) => status, () => 0);
        if (args.url) return [await status(), await status()];
        if (args.do === 'secret') return secrets.KEY;
        if (args.do !== 'files') return safety.exec(args.do, ['made']).stdout;
        safety.fs.writeText('notes/b.txt', 'B');
        return [safety.fs.list('notes'), safety.fs.readText('notes/a.txt')];
      }`),
  });
  expect((await tool('test', 'tool.ts', '--json')).json.cases.map(({ failure }) => failure)).toEqual([
    ...Array(4).fill(null),
    expect.stringContaining(`no reply for GET http://${host}/a`),
    expect.stringContaining('no reply for the command touch made'),
    expect.stringContaining('mkdir'),
    expect.stringContaining('but got [0,0]'),
  ]);
  expect([requests, existsSync(join(root, 'made')), existsSync(join(root, 'notes/b.txt'))]).toEqual([
    [],
    false,
    false,
  ]);
});

test('a recorded reply holds no secret and passes offline, and the published tool uses the real one', async () => {
  const { host, requests } = await startApi();
  const text = (tests, imports) =>
    toolText(
      `secrets: ['KEY'], grants: { hostsAllow: ['${host}'], readOnly: true }, tests: [${tests}],
      run: async (_, { secrets }) => (await fetch('http://${host}/now?key=' + secrets.KEY)).json().degrees`,
      imports,
    );
  const { tool, at, put, home } = authorFolder({ 'tool.ts': text('') });
  await gatehouse(home, ['secret', 'set', 'KEY'], { input: KEY });
  expect((await tool('run', 'tool.ts', '--record', at('now.json'))).stdout).toBe('7\n');
  expect(readFileSync(at('now.json'), 'utf8')).not.toContain(KEY);
  expect((await tool('run', 'tool.ts', '--record', at('now.json'))).stderr).toContain('exists already');
  put('tool.ts', text('{ http, expect: 7 }', "import http from './now.json';"));
  expect((await tool('add', 'tool.ts', '--publish')).stdout).toContain('published');
  expect(requests).toHaveLength(1);

  const { client } = await (await startTestHost({ home })).connect();
  expect((await client.callTool({ name: 'sample', arguments: {} })).content[0].text).toBe('7');
  expect(requests).toEqual(Array(2).fill(`/now?key=${KEY}`));
});

test('replies can be recorded into a file that the tool already imports', async () => {
  const { host } = await startApi();
  const { tool, at } = authorFolder({
    'broken.ts': 'const = ;',
    'tool.ts': toolText(
      `grants: { hostsAllow: ['${host}'], readOnly: true }, tests: [{ http, expect: 7 }],
      run: async () => (await fetch('http://${host}/now')).json().degrees`,
      "import http from './fixtures/replies.json';",
    ),
  });
  const replies = at('fixtures/replies.json');
  expect([(await tool('run', 'broken.ts', '--record', replies)).status, existsSync(replies)]).toEqual([
    1,
    false,
  ]);
  expect((await tool('run', 'tool.ts', '--record', replies)).status).toBe(0);
  expect((await tool('test', 'tool.ts')).stdout).toContain('1 of 1 test passed');
});
