import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MB } from '#shared/limits.ts';
import { PoolBusy, WorkerPool } from '../../../electron/runtime/isolates/pool/worker-pool.ts';
import { WorkerProcess } from '../../../electron/runtime/isolates/pool/worker-process.ts';
import { isRunning } from '../../support/is-running.ts';
import { putFiles, startSandbox } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const never = new AbortController().signal;

function startPool(sizing: object) {
  const { options } = startSandbox();
  const workers: WorkerProcess[] = [];
  const pool = new WorkerPool(() => workers[workers.push(new WorkerProcess(options)) - 1], sizing);
  onTestFinished(() => pool.close());
  return { pool, workers, living: () => workers.filter(({ pid }) => isRunning(pid)).length };
}

/** A sandbox whose worker runs `onCall` in place of the tool, as one that was broken into could. */
function withRogueWorker(onCall: string, limits = {}) {
  const workerDir = scratchFolder();
  putFiles(workerDir, {
    'worker.cjs': `
      const frame = (head, body = '', size = Buffer.byteLength(body)) => {
        const json = Buffer.from(JSON.stringify(head)), prefix = Buffer.alloc(8);
        prefix.writeUInt32BE(json.length); prefix.writeUInt32BE(size, 4);
        return Buffer.concat([prefix, json, Buffer.from(body)]);
      };
      const send = (...args) => process.stdout.write(frame(...args));
      send({ type: 'ready', nodeVersion: '0', networkDenied: false });
      process.stdin.once('data', () => { ${onCall} });`,
  });
  return startSandbox({ workerDir, limits });
}

test('a burst of calls each get their own answer', async () => {
  const { value } = startSandbox();
  const numbers = [...Array(40).keys()];
  const code = 'await new Promise((done) => setTimeout(done, n % 7)); return n';
  expect(await Promise.all(numbers.map((n) => value(code, {}, { bindings: { n } })))).toEqual(numbers);
});

test('cancelling and closing stop running code', async () => {
  const { run, value, sandbox } = startSandbox();
  await sandbox.status();
  expect(await run('for (;;);', {}, { signal: AbortSignal.timeout(50) })).toMatchObject({
    error: { kind: 'cancelled' },
  });
  expect(await run('console.log(1)', {}, { signal: AbortSignal.abort() })).toMatchObject({
    error: { kind: 'cancelled' },
    logs: [],
  });
  expect(await value('return 1')).toBe(1);
  const running = run('for (;;);');
  await sandbox.close();
  expect(await running).toMatchObject({ ok: false });
  expect(await run('return 1')).toMatchObject({ error: { message: 'The sandbox is closed.' } });
});

test('the pool is bounded, its queue can be left, and idle extras retire', async () => {
  const { pool, workers, living } = startPool({ most: 2, retireAfterMs: 50 });
  const gate = Promise.withResolvers<void>();
  const work = vi.fn(() => gate.promise);
  const busy = [1, 2, 3].map(() => pool.use(never, 30_000, work));
  await expect.poll(() => work.mock.calls.length).toBe(2);
  await expect(pool.use(AbortSignal.timeout(10), 30_000, work)).rejects.toThrow('cancelled');
  await expect(pool.use(never, 10, work)).rejects.toThrow(PoolBusy);
  gate.resolve();
  await Promise.all(busy);
  expect([work.mock.calls.length, workers.length]).toEqual([3, 2]);
  await expect.poll(living).toBe(1);
});

test('a spare is started behind a long call', async () => {
  const { pool, living } = startPool({});
  await pool.use(never, 30_000, async () => expect.poll(living).toBe(2));
});

test('a worker that cannot start says why', async () => {
  const { run, sandbox } = startSandbox({ nodePath: join(scratchFolder(), 'no-node') });
  await expect(sandbox.status()).rejects.toThrow(/could not start.*(?:ENOENT|No such file)/s);
  expect(await run('return 1')).toMatchObject({ error: { kind: 'crashed' } });
  await expect(startSandbox({ workerDir: scratchFolder() }).sandbox.status()).rejects.toThrow('worker.cjs');
});

test('the status comes from a real worker', async () => {
  const networkDenied = Number.parseInt(process.versions.node) >= 26;
  expect(await startSandbox().sandbox.status()).toEqual({
    nodeVersion: process.versions.node,
    networkDenied,
  });
});

test('a spinning worker ends when its host is killed', async () => {
  const { options } = startSandbox();
  const module = pathToFileURL(
    join(import.meta.dirname, '../../../electron/runtime/isolates/pool/worker-process.ts'),
  );
  const script = `
    const worker = new (await import(${JSON.stringify(module)})).WorkerProcess(${JSON.stringify(options)});
    await worker.ready;
    const start = { type: 'run', code: 'console.log(1); for (;;);', codeType: 'Javascript', names: [], consoleLines: 1 };
    worker.begin(start, Buffer.from('{}'), { onMessage: () => process.stdout.write(String(worker.pid)) });`;
  const host = spawn(process.execPath, ['--input-type=module', '-e', script]);
  onTestFinished(() => void host.kill('SIGKILL'));
  const pid = Number((await once(host.stdout, 'data'))[0]);
  expect(isRunning(pid)).toBe(true);
  host.kill('SIGKILL');
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a worker has no files, no programs and none of the host's environment", async () => {
  vi.stubEnv('HOST_ONLY', 'x');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { value } = withRogueWorker(`
    const may = ['fs.write', 'child', 'worker'].map((scope) => process.permission.has(scope));
    const answer = [...may, process.permission.has('fs.read', __dirname + '-other'), 'HOST_ONLY' in process.env];
    send({ type: 'returned', call: 1, spent: false, preloads: false, isJson: true }, JSON.stringify(answer));`);
  expect(await value('')).toEqual([false, false, false, false, false]);
});

test.each([
  ['garbage', 'process.stdout.write("not a frame at all")'],
  ['a huge frame', 'send({}, "", 2 ** 31)'],
  ["another call's result", 'send({ type: "returned", call: 2, spent: false, isJson: false })'],
  ['a forged kind', 'send({ type: "failed", call: 1, spent: false, kind: "blocked", message: "" })'],
  [
    'a flood',
    'process.stdout.write(Buffer.concat(Array(200).fill(frame({ type: "request", call: 1, id: 1, request: {} }))))',
  ],
  ['nothing, and exits', 'process.exit(3)'],
])('a worker that sends %s has crashed', async (_name, onCall) => {
  expect(await withRogueWorker(onCall).run('')).toMatchObject({ error: { kind: 'crashed' } });
});

test('a worker cannot claim a refusal that the host never made', async () => {
  const { run } = withRogueWorker(
    'send({ type: "failed", call: 1, spent: false, kind: "thrown", message: "", refused: 1 })',
  );
  expect(await run('')).toMatchObject({ error: { kind: 'thrown' } });
});

test("the host watches memory without the worker's help", async () => {
  const { run } = withRogueWorker('globalThis.kept = Buffer.alloc(2 ** 28, 1)', { sandboxHeapBytes: 8 * MB });
  expect(await run('')).toMatchObject({ error: { kind: 'memory' } });
});
