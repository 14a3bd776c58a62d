import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './scratch-folder.ts';

// The built program without its launcher, which has tests of its own and would rebuild it.
const CLI = new URL('../../dist/host/cli.js', import.meta.url).href;
const ENTRY = `await (await import(${JSON.stringify(CLI)})).runCli(process.argv.slice(1))`;
export const COMMAND_ARGS = ['--input-type=module', '-e', ENTRY, '--'];

// With a display, a test would open the developer's browser or download Electron.
export const NO_DISPLAY = { DISPLAY: '', WAYLAND_DISPLAY: '', SSH_CONNECTION: 'test' };

/** Starts the real command in a process of its own, which ends with the test at the latest. */
export function startCommand(home, args, { input = '', env = {}, via = [] } = {}) {
  const [program, ...rest] = [...via, process.execPath, ...COMMAND_ARGS, ...args];
  const child = spawn(program, rest, {
    env: { ...process.env, ...NO_DISPLAY, GATEHOUSE_HOME: home, ...env },
  });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
  child.stdin.on('error', () => {}).end(input);
  const done = once(child, 'close').then(([status]) => resultOf(status, printed));
  onTestFinished(async () => {
    child.kill();
    await done;
  });
  return { child, printed, done };
}

function resultOf(status, printed) {
  return {
    status,
    ...printed,
    get json() {
      return JSON.parse(printed.stdout);
    },
  };
}

const RUNNER = join(import.meta.dirname, 'command-runner.ts');
/** With no command, it serves. */
const TAKE_SIGNALS = new Set([undefined, 'serve', 'stdio', 'exec', 'demo']);
const MOST_IDLE_RUNNERS = 3;
const idleRunners = [];

/** A process reads some variables only once, so it is used again only with the same ones. */
function takeRunner(env) {
  const setting = JSON.stringify([env, process.cwd()]);
  const index = idleRunners.findLastIndex((idle) => idle.setting === setting && idle.child.connected);
  if (index >= 0) return idleRunners.splice(index, 1)[0];
  const child = spawn(process.execPath, [RUNNER, CLI], { env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  return { setting, child };
}

/** What a stream carries up to the mark, and the exit status after it. There is none if the process ends first. */
function readUpTo(endMark, stream) {
  const { promise, resolve } = Promise.withResolvers();
  let text = '';
  function finish() {
    stream.off('data', read).off('end', finish);
    resolve(text.split(endMark));
  }
  function read(more) {
    text += more;
    if (text.endsWith('\n') && text.slice(-100).includes(endMark)) finish();
  }
  stream.setEncoding('utf8').on('data', read).on('end', finish);
  return promise;
}

/** Runs the real command to its end, in another process. A short one with no input may share it with earlier ones. */
export async function gatehouse(home, args, options = {}) {
  if (options.input !== undefined || options.via || TAKE_SIGNALS.has(args.find((word) => word !== '--json')))
    return startCommand(home, args, options).done;
  const runner = takeRunner({ ...process.env, ...NO_DISPLAY, ...options.env });
  const { child } = runner;
  const exited = Promise.withResolvers();
  child.once('close', exited.resolve);
  let isRunning = true;
  onTestFinished(async () => {
    if (isRunning && child.kill('SIGKILL')) await exited.promise;
  });

  const endMark = randomUUID();
  child.send({ home: options.env?.GATEHOUSE_HOME ?? home, args, endMark });
  const [[stdout, status], [stderr]] = await Promise.all(
    [child.stdout, child.stderr].map((stream) => readUpTo(endMark, stream)),
  );
  if (status === undefined) return resultOf(await exited.promise, { stdout, stderr });

  isRunning = false;
  child.off('close', exited.resolve);
  if (idleRunners.push(runner) > MOST_IDLE_RUNNERS) idleRunners.shift().child.kill('SIGKILL');
  return resultOf(Number(status), { stdout, stderr });
}

/** `gatehouse serve`, once it is ready. */
export async function serve(home, flags = [], options = {}) {
  const command = startCommand(home, ['serve', '--port', '0', '--json', ...flags], options);
  const ready = once(createInterface(command.child.stdout), 'line');
  const [line] = await Promise.race([
    ready,
    command.done.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return { ...command, ...JSON.parse(line) };
}

/** Writes a tool file (a spec, a list of them, or raw text or bytes) and returns its path. */
export function toolFile(content) {
  const path = join(scratchFolder(), 'tool.json');
  const raw = typeof content === 'string' || Buffer.isBuffer(content);
  const withType = (spec) => ({ codeType: 'Javascript', ...spec });
  writeFileSync(
    path,
    raw
      ? content
      : JSON.stringify(Array.isArray(content) ? content.map(withType) : withType(content), null, 2),
  );
  return path;
}
