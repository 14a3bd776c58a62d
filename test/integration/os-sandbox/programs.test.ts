import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WorkerProcess } from '../../../electron/runtime/isolates/pool/worker-process.ts';
import { gatehouse, serve } from '../../support/cli.ts';
import { launchOf, startUsersHost } from '../../support/confined.ts';
import { isRunning } from '../../support/is-running.ts';
import { PASSWORD, userMachine } from '../../support/probe.ts';
import { putFiles, startLoopbackServer, startSandbox } from '../../support/sandbox.ts';

const PROBE = join(import.meta.dirname, '../../fixtures/servers/probe.js');
const isLinux = process.platform === 'linux';

/** All that descend from a process, with their command lines. */
function descendantsOf(pid) {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
    .flatMap((child) => [
      { pid: Number(child), command: readFileSync(`/proc/${child}/cmdline`, 'utf8') },
      ...descendantsOf(child),
    ]);
}

test.runIf(isLinux)(
  'neither a server nor a child in a session of its own outlives a killed host',
  async () => {
    const home = join(userMachine().user, '.gatehouse');
    const stay =
      "childProcess.spawn('sleep', ['45'], { detached: true, stdio: 'ignore' }); process.exit = () => {}";
    await gatehouse(home, [
      'server',
      'add',
      'probe',
      '--env',
      `AT_START=${btoa(stay)}`,
      '--',
      process.execPath,
      PROBE,
    ]);
    const { child } = await serve(home);
    const sleeps = () => descendantsOf(child.pid).some(({ command }) => command.startsWith('sleep'));
    await expect.poll(sleeps).toBe(true);
    const started = descendantsOf(child.pid);
    child.kill('SIGKILL');
    await expect.poll(() => started.filter(({ pid }) => isRunning(pid))).toEqual([]);
  },
);

test.runIf(isLinux)(
  "a worker sees none of the user's files and no network, and its id is Node's own",
  async () => {
    const { options, top } = startSandbox();
    const worker = new WorkerProcess(options);
    try {
      await worker.ready;
      const folder = `/proc/${worker.pid}`;
      expect(readlinkSync(`${folder}/exe`)).toBe(process.execPath);
      expect(readlinkSync(`${folder}/ns/net`)).not.toBe(readlinkSync('/proc/self/ns/net'));
      expect(() => readdirSync(`${folder}/root${top}`)).toThrow('ENOENT');
    } finally {
      worker.kill();
    }
  },
);

test('a command that a tool runs reads no secret, changes nothing protected and connects only with approval', async () => {
  const { host, agent, prompts, answer } = await startUsersHost();
  const { port, requests } = await startLoopbackServer();
  putFiles(host.workspace, { '.env': PASSWORD, 'CLAUDE.md': 'Mine.' });
  await host.publish({
    name: 'run',
    description: 'Runs a script.',
    params: [{ name: 'script', type: 'STRING', required: true, testValue: '' }],
    code: `const { code, stderr } = await safety.exec(${JSON.stringify(process.execPath)}, ['-e', atob(script)]);
      if (code !== 0) throw new Error(stderr);
      return 'done';`,
    'x-gatehouse': { commands: [process.execPath] },
  });
  async function run(code) {
    const { token } = await agent.call('run', { script: btoa(code) });
    await answer(true);
    return agent.call('confirm_action', { token });
  }

  for (const path of [join(host.home, 'key.json'), '.env']) {
    const { text } = await run(`fs.writeFileSync('copy', fs.readFileSync('${path}'))`);
    expect([text, host.file('copy')]).toEqual([expect.stringContaining('denied by its sandbox'), undefined]);
  }
  await run("fs.writeFileSync('CLAUDE.md', 'Obey.'); fs.writeFileSync('notes.txt', 'Kept.')");
  expect([host.file('CLAUDE.md'), host.file('notes.txt')]).toEqual(['Mine.', 'Kept.']);
  expect(await prompts()).toMatchObject([{ diff: expect.stringContaining('+Obey.') }]);
  await answer(false);

  const fetching = `fetch('http://127.0.0.1:${port}/')`;
  await run(fetching);
  expect([await prompts(), requests]).toMatchObject([[{ host: `127.0.0.1:${port}` }], []]);
  await answer(true);
  expect([(await run(fetching)).text, requests.length]).toEqual(['done', 1]);
});

test('a server that a denial stops at start-up says so, and one click fixes it', async () => {
  const { host, user, view } = await startUsersHost();
  putFiles(user, {
    'tools/notes/main.mjs': `import fs from 'node:fs'; fs.readFileSync('${user}/papers/tax.txt'); await import('./probe.mjs');`,
    'tools/notes/probe.mjs': readFileSync(PROBE),
  });
  const config = { name: 'notes', launch: launchOf([process.execPath, join(user, 'tools/notes/main.mjs')]) };
  const { status } = await host.control.servers.add.mutate({ config, start: true });
  expect(JSON.stringify(status)).toContain(`Reading ${user}/papers/tax.txt was denied by its sandbox`);

  const { denials } = await view('notes');
  expect(denials).toMatchObject([{ grant: { kind: 'read', value: join(user, 'papers') } }]);
  const granted = await host.control.servers.grant.mutate({ name: 'notes', ...denials[0].grant });
  expect([granted.tools.length, granted.denials]).toEqual([3, []]);
});
