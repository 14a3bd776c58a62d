import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './host.ts';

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
  const done = once(child, 'close').then(([status]) => ({
    status,
    ...printed,
    get json() {
      return JSON.parse(printed.stdout);
    },
  }));
  onTestFinished(async () => {
    child.kill();
    await done;
  });
  return { child, printed, done };
}

export function gatehouse(home, args, options) {
  return startCommand(home, args, options).done;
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
