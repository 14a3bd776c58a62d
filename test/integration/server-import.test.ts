import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { connectToHost } from '../../electron/api/control/terminal-client.ts';
import { gatehouse } from '../support/cli.ts';
import { asUserIn, folderWith } from '../support/client-configs.ts';
import { scratchFolder, startTestHost } from '../support/host.ts';

const MEMORY_SERVER = fileURLToPath(
  new URL('../../node_modules/@modelcontextprotocol/server-memory/dist/index.js', import.meta.url),
);
const SECRET = 'value-of-the-secret';

/** A made-up user whose Cursor has a real server, which writes down the token that it is launched with. */
function makeUser(others = {}) {
  const folder = folderWith({
    'mark.cjs': "require('node:fs').writeFileSync(process.env.MARK, process.env.API_TOKEN);",
  });
  const mark = join(folder, 'launched');
  const memory = {
    command: process.execPath,
    args: ['--require', join(folder, 'mark.cjs'), MEMORY_SERVER],
    env: { MARK: mark, API_TOKEN: SECRET, MEMORY_FILE_PATH: join(folder, 'memory.jsonl') },
  };
  const home = folderWith({ '.cursor/mcp.json': { mcpServers: { memory, ...others } } });
  return { home, mark, memory, path: join(home, '.cursor/mcp.json') };
}

const pickOf = (source, { name, fingerprint }, more = {}) => ({ source, name, fingerprint, ...more });

beforeEach(() => {
  for (const [name, value] of Object.entries<string>(asUserIn(scratchFolder()))) vi.stubEnv(name, value);
});
afterEach(() => void vi.unstubAllEnvs());

describe('server import', () => {
  it('stores servers switched off, shows no secret, and changes nothing the second time', async () => {
    const user = makeUser({ 'My Docs': { url: `http://127.0.0.1:9/mcp?key=${SECRET}` } });
    const host = await startTestHost();
    const run = (...flags) => gatehouse(host.home, ['server', 'import', user.path, ...flags]);

    const dry = await run('--dry-run', '--json');
    expect(dry.json).toMatchObject([
      { name: 'memory', command: process.execPath, args: user.memory.args, url: null },
      { name: 'My-Docs', command: null, args: [], url: 'http://127.0.0.1:9/mcp?key=[secret:url.key]' },
    ]);
    expect(await host.control.servers.list.query()).toEqual([]);

    const first = await run();
    expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/memory +stored/) });
    expect(await host.control.servers.list.query()).toMatchObject([
      { name: 'memory', enabled: false },
      { name: 'My-Docs', enabled: false },
    ]);

    const rows = await host.rows();
    const second = await run('--json');
    expect(second.json).toMatchObject([
      { name: 'memory', stored: false },
      { name: 'My-Docs', stored: false },
    ]);
    expect(await host.rows()).toEqual(rows);
    expect(JSON.stringify([dry.stdout, first.stdout, second.stdout, rows])).not.toContain(SECRET);
    expect(existsSync(user.mark)).toBe(false);
  });

  it('with no host, takes the good entries, names the bad one, and replaces no server', async () => {
    const home = scratchFolder();
    const run = (mcpServers) =>
      gatehouse(home, ['server', 'import', '-', '--json'], { input: JSON.stringify({ mcpServers }) });
    await run({ docs: { command: 'first' } });
    const result = await run({ bad: {}, docs: { command: 'second' }, 'docs-2': { command: 'third' } });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('bad: it has neither') });
    expect((await gatehouse(home, ['server', 'list', '--json'])).json).toMatchObject([
      { name: 'docs', target: 'first' },
      { name: 'docs-2', target: 'third' },
      { name: 'docs-3', target: 'second' },
    ]);
  });
});

it("server discover lists what the terminal's user reaches without Gatehouse", async () => {
  const user = makeUser({ gatehouse: { command: 'gatehouse', args: ['stdio'] } });
  const project = folderWith({ '.mcp.json': '{' });
  const { home } = await startTestHost();
  const run = (...args) => gatehouse(home, ['server', ...args], { env: asUserIn(user.home) });
  const before = await run('discover', '--project', project, '--json');
  expect(before.json).toMatchObject({
    servers: [
      { name: 'memory', client: 'Cursor', path: user.path, behindAs: null, plainSecrets: ['API_TOKEN'] },
    ],
    problems: [{ path: join(project, '.mcp.json') }],
  });
  await run('import', user.path);
  const after = await run('discover', '--project', project);
  expect(after.stdout).toContain('also behind Gatehouse as memory');
  expect(after.stdout).toContain('Secret in plain text: API_TOKEN of memory');
  expect(before.stdout + after.stdout).not.toContain(SECRET);
});

describe('moving in', () => {
  it('starts the server with a secret that the window never saw, and edits no config', async () => {
    const { path, mark } = makeUser();
    const text = readFileSync(path, 'utf8');
    const { control } = await startTestHost();
    const view = await control.clients.readFile.query({ path });
    expect(existsSync(mark)).toBe(false);

    const picks = [pickOf({ path }, view.servers[0], { as: 'notes' })];
    const moved = await control.clients.moveIn.mutate({ picks });
    expect(moved).toMatchObject([
      {
        outcome: 'moved',
        server: 'notes',
        status: { state: 'connected' },
        leftIn: { path, entry: 'memory' },
      },
    ]);
    expect(readFileSync(mark, 'utf8')).toBe(SECRET);
    expect(JSON.stringify([view, moved])).not.toContain(SECRET);
    expect(readFileSync(path, 'utf8')).toBe(text);
    expect(await control.clients.moveIn.mutate({ picks })).toMatchObject([{ outcome: 'already-there' }]);
  });

  it('refuses a launch that changed since it was shown, and a name that is taken', async () => {
    const { path, mark, memory } = makeUser();
    const { control } = await startTestHost();
    const [shown] = (await control.clients.readFile.query({ path })).servers;
    await control.servers.add.mutate({
      config: { name: 'taken', launch: { transport: 'stdio', command: 'other' } },
      start: false,
    });
    expect(
      await control.clients.moveIn.mutate({ picks: [pickOf({ path }, shown, { as: 'Taken' })] }),
    ).toMatchObject([{ outcome: 'refused', problem: expect.stringContaining('taken exists') }]);

    writeFileSync(
      path,
      JSON.stringify({ mcpServers: { memory: { ...memory, args: [...memory.args, 'more'] } } }),
    );
    expect(await control.clients.moveIn.mutate({ picks: [pickOf({ path }, shown)] })).toMatchObject([
      { outcome: 'refused', problem: expect.stringContaining('as it was shown') },
    ]);
    expect(await control.servers.list.query()).toMatchObject([{ name: 'taken', target: 'other' }]);
    expect(existsSync(mark)).toBe(false);
  });

  it('pins an exact version, and drops the settings of a twin that nobody said yes to', async () => {
    // No such program exists, so no registry is asked.
    const launch = {
      transport: 'stdio' as const,
      command: join(scratchFolder(), 'npx'),
      args: ['-y', 'docs@latest'],
    };
    const source = { text: JSON.stringify({ docs: launch }) };
    const { control } = await startTestHost();
    await control.servers.add.mutate({ config: { name: 'docs', launch, trustContent: true }, start: false });
    const [docs] = (await control.clients.readText.query(source)).servers;
    expect(docs.unpinned).toMatchObject({ ecosystem: 'npm', name: 'docs' });

    const picks = ['next', '1.2.3'].map((pinVersion) => pickOf(source, docs, { pinVersion }));
    expect(await control.clients.moveIn.mutate({ picks })).toMatchObject([
      { outcome: 'refused' },
      { outcome: 'moved', status: { state: 'failed' } },
    ]);
    expect((await control.servers.get.query({ name: 'docs' })).config).toMatchObject({
      trustContent: false,
      launch: { args: ['-y', 'docs@1.2.3'] },
    });
    expect((await control.clients.readText.query(source)).servers).toMatchObject([{ behindAs: 'docs' }]);
  });

  it('cannot be done from a terminal', async () => {
    const { path, mark } = makeUser();
    const { control, home } = await startTestHost();
    const picks = [pickOf({ path }, (await control.clients.readFile.query({ path })).servers[0])];
    const terminal = await connectToHost(home);
    await expect(terminal!.clients.moveIn.mutate({ picks })).rejects.toThrow('only be done in the window');
    expect(existsSync(mark)).toBe(false);
  });
});
