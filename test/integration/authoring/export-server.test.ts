import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { gatehouse, toolFile } from '../../support/cli.ts';
import { startLoopbackServer } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { launchClient, STDIO_ERAS } from '../../support/stdio.ts';
import { authorFolder, toolText } from '../../support/tool-modules.ts';

const SECRET = 'tq83-vault-value-91zx';
const text = (name) => ({ name, type: 'STRING', required: true, testValue: 'x' });
const exportTo = (home, folder, ...args) => gatehouse(home, ['tool', 'export', ...args, '--server', folder]);

/** Exports drafts and built-ins, then moves the package, so that it can depend on no path of the export. */
async function exported(specs, builtIns = [], home = scratchFolder()) {
  const described = specs.map((spec) => ({ description: 'A sample.', ...spec }));
  if (specs.length > 0) await gatehouse(home, ['tool', 'add', toolFile(described)]);
  const written = join(scratchFolder(), 'my tools');
  const names = [...specs.map(({ name }) => name), ...builtIns];
  expect(await exportTo(home, written, ...names, '--draft')).toMatchObject({ status: 0, stderr: '' });
  const folder = join(scratchFolder(), 'moved here');
  renameSync(written, folder);
  const user = scratchFolder();
  const script = join(folder, 'server.cjs');
  const connect = ({ args = [], env = {}, era = '2026', answer = null } = {}) =>
    launchClient(
      {
        command: process.execPath,
        args: [script, ...args],
        cwd: user,
        env: { HOME: user, PATH: process.env.PATH, GATEHOUSE_BWRAP: process.env.GATEHOUSE_BWRAP, ...env },
      },
      era,
      answer,
    );
  return { folder, script, user, home, connect };
}

test('a TypeScript tool and a built-in give results, and a secret stays out of the package and the result', async () => {
  const author = authorFolder({
    'sample.ts': toolText(`
      input: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] },
      output: { type: 'object', properties: { twice: { type: 'number' }, key: { type: 'string' } } },
      secrets: ['SAMPLE_KEY'],
      run: ({ n }, { secrets }) => ({ twice: n * 2, key: secrets.SAMPLE_KEY }),`),
  });
  await gatehouse(author.home, ['secret', 'set', 'SAMPLE_KEY'], { input: SECRET });
  await author.tool('add', 'sample.ts');
  const { folder, connect } = await exported([], ['sample', 'math_evaluate'], author.home);
  expect(spawnSync('grep', ['-rlF', '-e', SECRET, '-e', author.home, folder]).status).toBe(1);
  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toContain('"SAMPLE_KEY": ""');

  for (const era of STDIO_ERAS) {
    const server = await connect({ era, env: { SAMPLE_KEY: 'other-value-from-env-7' } });
    expect(await server.names()).toEqual(['sample', 'math_evaluate']);
    expect(await server.call('math_evaluate', { expression: '6*7' })).toContain('42');
    const result = await server.client.callTool({ name: 'sample', arguments: { n: 4 } });
    expect(result.structuredContent).toEqual({ twice: 8, key: '[secret:SAMPLE_KEY]' });
    expect(JSON.stringify(result)).not.toContain('other-value');
    expect(await server.call('sample', { n: 'four' })).toContain('Invalid arguments');
    expect(await server.call('sample', { n: 2 ** 60 })).toContain('too large');
  }
  expect(await (await connect()).call('sample', { n: 4 })).toContain('needs SAMPLE_KEY');
});

test('a tool reaches only its host, its root and its commands', async () => {
  const [granted, other] = [await startLoopbackServer(), await startLoopbackServer()];
  const { connect } = await exported([
    {
      name: 'get',
      params: [text('url')],
      code: 'return (await fetch(url)).text()',
      sandboxOverrides: { networkMode: 'allowlist', hostsAllow: [`127.0.0.1:${granted.port}`] },
    },
    {
      name: 'read',
      params: [text('path')],
      code: 'return safety.fs.readText(path)',
      sandboxOverrides: { fileRead: true },
    },
    {
      name: 'make',
      params: [text('path')],
      code: "return safety.exec('touch', [path])",
      'x-gatehouse': { commands: ['touch made', 'touch AGENTS.md'] },
    },
  ]);
  const [workspace, outside] = [scratchFolder(), join(scratchFolder(), 'private.txt')];
  writeFileSync(join(workspace, 'note.txt'), 'inside');
  writeFileSync(outside, 'private');
  const server = await connect({ args: ['--workspace', workspace, '--allow', 'make'] });

  expect(await server.call('get', { url: `http://127.0.0.1:${granted.port}/` })).toBe('ok');
  expect(await server.call('get', { url: `http://127.0.0.1:${other.port}/` })).toContain('127.0.0.1');
  expect(other.requests).toEqual([]);
  expect(await server.call('read', { path: 'note.txt' })).toBe('inside');
  expect(await server.call('read', { path: outside })).toContain("outside the tool's root");
  await server.call('make', { path: 'made' });
  expect(await server.call('make', { path: 'other' })).toContain("among the tool's commands");
  expect(await server.call('make', { path: 'AGENTS.md' })).toContain('was put back');
  expect(readdirSync(workspace)).toEqual(['made', 'note.txt']);
});

const SAVE = {
  name: 'save',
  params: [text('path')],
  code: "safety.fs.writeText(path, 'new'); return 'saved'",
  sandboxOverrides: { fileWrite: true },
  'x-gatehouse': { approval: 'auto' },
};

test('a tool that the app would undo or ask about runs only after a yes in the client', async () => {
  const { folder, user, connect } = await exported([SAVE]);
  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toMatch(/`save` .* Each call/);
  const { id } = JSON.parse(readFileSync(join(folder, 'tools.json'), 'utf8'));
  for (const era of STDIO_ERAS) {
    expect(await (await connect({ era })).call('save', { path: 'unasked' })).toContain('cannot ask');
    const answer = ({ params }) =>
      params.message.includes('"yes')
        ? { action: 'accept', content: { approve: true } }
        : { action: 'decline' };
    const server = await connect({ era, answer: async (request) => answer(request) });
    expect(await server.call('save', { path: `yes ${era}` })).toBe('saved');
    expect(await server.call('save', { path: 'no' })).toContain('did not approve');
  }
  const data = process.platform === 'darwin' ? 'Library/Application Support' : '.local/share';
  expect(readdirSync(join(user, data, 'gatehouse-servers', id, 'workspace'))).toEqual(
    STDIO_ERAS.map((era) => `yes ${era}`),
  );
});

test('no tool can change the package or reach a data folder', async () => {
  const home = join(scratchFolder(), '.deep/data');
  mkdirSync(home, { recursive: true });
  const { folder, script, user, connect } = await exported([SAVE], ['workspace_read'], home);
  const within = (workspace) => connect({ args: ['--workspace', workspace, '--allow', 'save'] });
  const before = readFileSync(script, 'utf8');
  expect(await (await within(dirname(folder))).call('save', { path: script })).toContain("server's package");
  expect(await (await within(join(folder, 'runtime'))).call('save', { path: 'x' })).toContain(
    "server's package",
  );
  expect(readFileSync(script, 'utf8')).toBe(before);
  const path = join(home, 'key.json');
  for (const workspace of [join(home, '../..'), join(home, 'workspace')])
    expect(await (await within(workspace)).call('workspace_read', { path })).toContain('data folder');
  expect(await (await within(user)).call('workspace_read', { path })).toContain('home folder');
});

test('an export replaces only its own unchanged files, and refuses drafts and pasted secrets', async () => {
  const [home, folder] = [scratchFolder(), scratchFolder()];
  const manifest = () => JSON.parse(readFileSync(join(folder, 'tools.json'), 'utf8'));
  await exportTo(home, folder, 'time_now');
  const { id } = manifest();
  await exportTo(home, folder, 'text_hash');
  expect(manifest()).toMatchObject({ id, tools: [{ name: 'text_hash' }] });
  writeFileSync(join(folder, 'README.md'), 'mine');
  expect((await exportTo(home, folder, 'time_now')).stderr).toContain('holds README.md');
  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toBe('mine');
  const taken = dirname(toolFile(SAVE));
  expect((await exportTo(home, taken, 'time_now')).status).toBe(1);
  expect(readdirSync(taken)).toEqual(['tool.json']);

  await gatehouse(home, ['secret', 'set', 'SAMPLE_KEY'], { input: SECRET });
  await gatehouse(home, [
    'tool',
    'add',
    toolFile({ name: 'pasted', description: 'A sample.', code: `return '${SECRET}'` }),
  ]);
  const fresh = join(scratchFolder(), 'new');
  expect((await exportTo(home, fresh, 'pasted')).stderr).toContain('is a draft');
  expect((await exportTo(home, fresh, 'pasted', '--draft')).stderr).toContain('the secret SAMPLE_KEY');
  expect(existsSync(fresh)).toBe(false);

  const oldNode = `Object.defineProperty(process, 'version', { value: 'v20.1.0' }); require(process.argv[1])`;
  expect(() =>
    execFileSync(process.execPath, ['-e', oldNode, join(folder, 'server.cjs')], { stdio: 'pipe' }),
  ).toThrow('needs Node 24 or 26, and this is Node 20.1.0');
});

test('without --server, one name gives a tool file and several give a list', async () => {
  const home = scratchFolder();
  const print = async (...names) => (await gatehouse(home, ['tool', 'export', ...names])).json;
  expect(await print('time_now')).toMatchObject({ name: 'time_now' });
  expect(await print('time_now', 'text_hash')).toMatchObject([{ name: 'time_now' }, { name: 'text_hash' }]);
});
