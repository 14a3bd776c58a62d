import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fixture, node } from '../../fixtures/connection/connect.ts';
import { connectForTest, scripted, scriptedLaunch } from '../../fixtures/connection/for-test.ts';
import { isRunning } from '../../support/is-running.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const posixTest = test.skipIf(process.platform === 'win32');

async function inSmallHost(job, env = process.env) {
  const host = spawn(process.execPath, [fixture('small-host.ts'), JSON.stringify(job)], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => host.kill('SIGKILL'));
  const [line] = await once(createInterface({ input: host.stdout }), 'line');
  return { host, result: JSON.parse(line) };
}

test.for(['ignore', 'exit', 'refuse'])(
  'a 2025 server that would %s a probe is launched once',
  async (atProbe) => {
    const { connection, count, seen } = scripted({ atProbe });
    expect(connection.status().state).toBe('stopped');
    await connection.refresh();
    expect(connection.status()).toMatchObject({ state: 'connected', protocolVersion: '2025-06-18' });
    expect(seen.states).toEqual(['connecting', 'connected']);
    expect(count('launch')).toBe(1);
  },
);

test('the reference server and a server of 2026 alone both connect', async () => {
  const everything = connectForTest(
    node(fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))),
  );
  expect((await everything.call('echo', { message: 'hi' })).content[0].text).toBe('Echo: hi');
  const { connection, toolNames } = connectForTest(node(fixture('modern-server.ts')));
  await connection.refresh();
  expect(connection.status()).toMatchObject({ protocolVersion: '2026-07-28', serverInfo: 'modern 1.0.0' });
  expect(toolNames()).toEqual(['first']);
});

test.for([
  [
    { transport: 'stdio', command: 'no-such-program' },
    'no-such-program was not found on your PATH. Install it',
  ],
  [{ transport: 'stdio', command: 'npx -y thing' }, 'the rest as arguments'],
  [{ ...node(), cwd: '/no/such/folder' }, 'its working folder, /no/such/folder, does not exist'],
  [
    node('-e', 'throw new Error("API_KEY is not set")'),
    'exited with code 1. It last wrote: Error: API_KEY is not set',
  ],
])('a launch that fails says why: %#', async ([launch, detail]) => {
  const { connection, call } = connectForTest(launch);
  await connection.refresh();
  expect(connection.status()).toMatchObject({ state: 'failed', detail: expect.stringContaining(detail) });
  await expect(call('reply')).rejects.toThrow(detail);
});

posixTest('a script whose interpreter is missing fails at once', async () => {
  const command = join(scratchFolder(), 'server');
  writeFileSync(command, '#!/no/such/interpreter\n', { mode: 0o755 });
  const { connection } = connectForTest({ transport: 'stdio', command });
  await connection.refresh();
  expect(connection.status().detail).toContain('the interpreter on its first line was not found');
});

test('each failure waits longer for the next try', async () => {
  const waits = [];
  const onStatus = () => connection.status().retryAt && waits.push(connection.status().retryAt - Date.now());
  const { connection } = connectForTest({ transport: 'stdio', command: 'no-such-program' }, { onStatus });
  await connection.refresh();
  await expect.poll(() => waits.length).toBeGreaterThan(2);
  expect(waits[0]).toBeLessThanOrEqual(500);
  expect(waits[2]).toBeGreaterThan(1000);
});

posixTest(
  "from the dock, a server is found on the login shell's PATH and gets nothing else of it",
  async () => {
    const [home, bin] = [scratchFolder(), scratchFolder()];
    for (const profile of ['.profile', '.zshrc'])
      writeFileSync(join(home, profile), `export PATH="${bin}:$PATH" SHELL_SECRET=1\n`);
    symlinkSync(process.execPath, join(bin, 'own-node'));
    writeFileSync(
      join(bin, 'own-npx'),
      `#!/usr/bin/env own-node\nimport(${JSON.stringify(fixture('scripted-server.js'))})`,
      { mode: 0o755 },
    );
    const launch = {
      transport: 'stdio',
      command: 'own-npx',
      cwd: home,
      env: [{ name: 'GIVEN', value: 'yes', secret: false }],
    };
    const docked = { PATH: '/usr/bin:/bin', HOME: home, HOST_SECRET: '1' };

    const { result } = await inSmallHost({ launch, tool: 'about' }, docked);
    expect(result).toMatchObject({ cwd: home, env: { GIVEN: 'yes', HOME: home } });
    expect(Object.keys(result.env).filter((name) => name.includes('SECRET'))).toEqual([]);

    const byPath = { launch: { ...launch, command: join(bin, 'own-npx') }, tool: 'about' };
    expect((await inSmallHost(byPath, { ...docked, HOME: scratchFolder() })).result).toMatchObject({
      cwd: home,
    });
  },
);

posixTest(
  "from the dock, a server gets the login shell's network and container settings, but no secret",
  async () => {
    const home = scratchFolder();
    const passed = {
      NODE_EXTRA_CA_CERTS: join(home, 'ca.pem'),
      SSL_CERT_FILE: '/etc/company/ca.pem',
      REQUESTS_CA_BUNDLE: '/etc/company/ca.pem',
      https_proxy: 'http://proxy.example:3128',
      NO_PROXY: 'localhost,.example',
      npm_config_registry: 'https://mirror.example/npm/',
      DOCKER_HOST: 'ssh://me@build.example',
      XDG_RUNTIME_DIR: '/run/user/1000',
    };
    const kept = {
      HTTP_PROXY: 'http://me:hunter2@proxy.example:3128',
      ALL_PROXY: 'me:hunter2@proxy.example:3128',
      PIP_INDEX_URL: 'https://hunter2@mirror.example/simple',
      UV_INDEX_URL: 'https://mirror.example/simple?token=hunter2hunter2',
      NPM_CONFIG__AUTH: 'hunter2',
      DOCKER_AUTH_CONFIG: 'hunter2',
      NODE_TLS_REJECT_UNAUTHORIZED: '0',
      pip_proxy: 'http://replaced.example',
    };
    const exports = Object.entries({ ...passed, ...kept }).map(
      ([name, value]) => `export ${name}='${value}'\n`,
    );
    for (const profile of ['.profile', '.zshrc']) writeFileSync(join(home, profile), exports.join(''));
    writeFileSync(passed.NODE_EXTRA_CA_CERTS, '');
    const launch = {
      ...scriptedLaunch(),
      env: [{ name: 'PIP_PROXY', value: 'http://own.example', secret: false }],
    };

    const { result } = await inSmallHost({ launch, tool: 'about' }, { PATH: '/usr/bin:/bin', HOME: home });
    expect(result.env).toMatchObject({ ...passed, PIP_PROXY: 'http://own.example' });
    expect(Object.keys(kept).filter((name) => name in result.env)).toEqual([]);
  },
);

test("a setting that is left out for its password is named in the server's log", async () => {
  vi.stubEnv('PIP_PROXY', 'http://me:hunter2@proxy.example');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { connection } = scripted();
  await connection.refresh();
  expect(connection.stderr()).toContain('give it PIP_PROXY=${PIP_PROXY}');
  expect(connection.stderr()).not.toContain('hunter2');
});

test('junk and floods are survived, and stderr is a masked tail', async () => {
  const { call, connection, mask } = scripted();
  mask.learn('key', 'hunter2-hunter2');
  await call('write', { stream: 'stdout', text: 'Listening…\n{broken\n[1]\n', times: 2000 });
  await call('write', { stream: 'stderr', text: 'noise\n', times: 500_000 });
  await call('write', { stream: 'stderr', text: 'last\nkey hunter2-' });
  await expect.poll(() => connection.stderr()).toMatch(/last$/);
  await call('write', { stream: 'stderr', text: 'hunter2\n' });
  await expect.poll(() => connection.stderr()).toMatch(/key \[secret:key]$/);
  expect(connection.stderr().length).toBeLessThanOrEqual(16 * 1024);
  await expect(call('write', { stream: 'stdout', text: 'x', times: 70_000_000 })).rejects.toThrow(
    'more than 64 MB',
  );
});

test('closing ends a stubborn server and a grandchild that left its group', async () => {
  const { call, connection } = scripted({ stubborn: true });
  const { pids } = await call('spawn', { detached: true });
  expect(pids.filter(isRunning)).toEqual(pids);
  await connection.close();
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  await expect(call('reply')).rejects.toThrow('was stopped');
});

test('a crash leaves nothing behind, and the server comes back by itself', async () => {
  const { call, count } = scripted();
  const { pids } = await call('spawn');
  await call('exit').catch(() => undefined);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  await expect.poll(() => count('launch')).toBe(2);
});

test('nothing outlives a host that is killed outright', async () => {
  const { host, result } = await inSmallHost({
    launch: scriptedLaunch({ stubborn: true }),
    tool: 'spawn',
    args: {},
  });
  expect(result.pids.filter(isRunning)).toHaveLength(2);
  host.kill('SIGKILL');
  await expect.poll(() => result.pids.filter(isRunning)).toEqual([]);
});

test('each agent has its own process, until it is released or idle', async () => {
  const { call, connection } = scripted({}, { config: { perAgent: true } });
  const pidOf = async (principalId) => (await call('about', {}, { principalId })).pid;
  const [ada, bob] = [await pidOf('ada'), await pidOf('bob')];
  expect(await pidOf('ada')).toBe(ada);
  await connection.release('bob');
  expect([ada, bob].map(isRunning)).toEqual([true, false]);

  const { pid } = await scripted({}, { config: { perAgent: true }, idleMs: 50 }).call('about');
  await expect.poll(() => isRunning(pid)).toBe(false);
});
