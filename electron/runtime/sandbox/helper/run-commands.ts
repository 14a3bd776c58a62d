import { spawn, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { frameReader, writeFrame } from '../../frames.ts';
import { FOLDER_FD, type ShellRequest } from './setup.ts';

/** How long a command's output is awaited after its end, if a background process holds the pipes. */
const DRAIN_MS = 100;
const [CANNOT_RUN, NOT_FOUND] = [126, 127];

/** Runs the host's commands in one sandbox, so that what one leaves running is there for the next. */
export function runCommands(): void {
  // So that `pkill node` stops a dev server, and not the shell.
  process.title = 'gatehouse-shell';
  const running = new Map<number, ChildProcess>();
  const read = frameReader({ headBytes: Infinity, bodyBytes: Infinity }, (head, body) => {
    const request = head as ShellRequest;
    const child = running.get(request.id);
    try {
      if (request.type === 'run')
        running.set(
          request.id,
          start(request, () => running.delete(request.id)),
        );
      else if (request.type === 'signal') process.kill(-(child?.pid ?? Number.NaN), request.signal);
      else if (body.length === 0) child?.stdin?.end();
      else child?.stdin?.write(body, () => void writeFrame(process.stdout, { id: request.id, type: 'read' }));
    } catch (error) {
      if (request.type === 'run') fail(request.id, String(error), CANNOT_RUN);
    }
  });
  process.stdin.on('data', read).on('end', () => process.exit(0));
  void writeFrame(process.stdout, { id: 0, type: 'exit', code: 0 });
}

function start({ id, file, args, cwd }: ShellRequest & { type: 'run' }, onEnd: () => void): ChildProcess {
  const stdio = Array.from({ length: FOLDER_FD + 1 }, (_, fd) =>
    fd < 3 || fd === FOLDER_FD ? 'pipe' : 'ignore',
  );
  const child = spawn(file, args, { cwd, stdio, detached: true, env: { ...process.env, PWD: cwd } });
  let state: 'running' | 'draining' | 'ended' = 'running';
  const outputs = [1, 2, FOLDER_FD].map((fd) => {
    const output = (child.stdio as unknown[])[fd] as Readable;
    return output.on('data', (bytes: Buffer) => {
      if (state === 'ended') return;
      if (state === 'running') output.pause();
      void writeFrame(process.stdout, { id, type: 'output', fd }, bytes).then(() => output.resume());
    });
  });
  function end(code: number | null, signal: NodeJS.Signals | null): void {
    if (state === 'ended') return;
    state = 'ended';
    onEnd();
    void writeFrame(process.stdout, {
      id,
      type: 'exit',
      code: code ?? 128 + constants.signals[signal ?? 'SIGKILL'],
    });
  }
  child.stdin?.on('error', () => undefined);
  child.on('error', ({ code }: NodeJS.ErrnoException) => {
    state = 'ended';
    onEnd();
    if (code !== 'ENOENT') fail(id, `${file}: cannot be run (${code})`, CANNOT_RUN);
    else fail(id, `${existsSync(cwd) ? file : cwd}: not found in the sandbox`, NOT_FOUND);
  });
  child.on('close', end).on('exit', (code, signal) => {
    state = 'draining';
    for (const output of outputs) output.resume();
    setTimeout(() => setImmediate(end, code, signal), DRAIN_MS);
  });
  return child;
}

function fail(id: number, message: string, code: number): void {
  void writeFrame(process.stdout, { id, type: 'output', fd: 2 }, Buffer.from(`${message}\n`));
  void writeFrame(process.stdout, { id, type: 'exit', code });
}
