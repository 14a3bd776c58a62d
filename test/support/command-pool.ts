import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

// The built program without its launcher, which has tests of its own and would rebuild it.
export const CLI = new URL('../../dist/host/cli.js', import.meta.url).href;

const RUNNER = join(import.meta.dirname, 'command-runner.ts');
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

/** Runs a command in a process that may have run others before. */
export async function runInPool({ GATEHOUSE_HOME: home, ...env }, args) {
  const runner = takeRunner(env);
  const { child } = runner;
  const exited = Promise.withResolvers();
  child.once('close', exited.resolve);
  let isRunning = true;
  onTestFinished(async () => {
    if (isRunning && child.kill('SIGKILL')) await exited.promise;
  });

  const endMark = randomUUID();
  child.send({ home, args, endMark });
  const [[stdout, status], [stderr]] = await Promise.all(
    [child.stdout, child.stderr].map((stream) => readUpTo(endMark, stream)),
  );
  if (status === undefined) return { status: await exited.promise, stdout, stderr };

  isRunning = false;
  child.off('close', exited.resolve);
  if (idleRunners.push(runner) > MOST_IDLE_RUNNERS) idleRunners.shift().child.kill('SIGKILL');
  return { status: Number(status), stdout, stderr };
}
