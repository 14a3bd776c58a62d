import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { CLI, runInPool } from './command-pool.ts';
import { scratchFolder } from './scratch-folder.ts';

const ENTRY = `await (await import(${JSON.stringify(CLI)})).runCli(process.argv.slice(1))`;
export const COMMAND_ARGS = ['--input-type=module', '-e', ENTRY, '--'];

// With a display, a test would open the developer's browser or download Electron.
export const NO_DISPLAY = { DISPLAY: '', WAYLAND_DISPLAY: '', SSH_CONNECTION: 'test' };

const environmentFor = (home, env) => ({ ...process.env, ...NO_DISPLAY, GATEHOUSE_HOME: home, ...env });

/** Starts the real command in a process of its own, which ends with the test at the latest. */
export function startCommand(home, args, { input = '', env = {}, via = [] } = {}) {
  const [program, ...rest] = [...via, process.execPath, ...COMMAND_ARGS, ...args];
  const child = spawn(program, rest, { env: environmentFor(home, env) });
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

/** With no command, it serves. */
const TAKE_SIGNALS = new Set([undefined, 'serve', 'stdio', 'exec', 'demo']);

/** Runs the real command to its end, in another process. */
export async function gatehouse(home, args, options = {}) {
  const command = args.find((word) => word !== '--json');
  if (options.input !== undefined || options.via || TAKE_SIGNALS.has(command))
    return startCommand(home, args, options).done;
  const { status, ...printed } = await runInPool(environmentFor(home, options.env), args);
  return resultOf(status, printed);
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
