import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system, tmpdir } from 'node:os';
import { join } from 'node:path';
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

function start(
  { id, file, args, cwd, hasInput }: ShellRequest & { type: 'run' },
  onEnd: () => void,
): ChildProcess {
  const pipes = makePipes([1, 2, FOLDER_FD]);
  // With an input, even an empty one, rg would search that and not the folder.
  const stdio = Array.from(
    { length: FOLDER_FD + 1 },
    (_, fd) => pipes.get(fd)?.writer ?? (fd === 0 && hasInput ? 'pipe' : 'ignore'),
  );
  const child = spawn(file, args, { cwd, stdio, detached: true, env: { ...process.env, PWD: cwd } });
  let state: 'running' | 'draining' | 'ended' = 'running';
  const outputs = Array.from(pipes, ([fd, { reader, writer }]) => {
    closeSync(writer);
    return reader.on('data', (bytes: Buffer) => {
      if (state === 'ended') return;
      if (state === 'running') reader.pause();
      void writeFrame(process.stdout, { id, type: 'output', fd }, bytes).then(() => reader.resume());
    });
  });
  const drained = Promise.allSettled(outputs.map((output) => once(output, 'close')));
  function end(code: number | null, signal: NodeJS.Signals | null): void {
    if (state === 'ended') return;
    state = 'ended';
    onEnd();
    void writeFrame(process.stdout, {
      id,
      type: 'exit',
      code: code ?? 128 + system.signals[signal ?? 'SIGKILL'],
    });
  }
  child.stdin?.on('error', () => undefined);
  child.on('error', ({ code }: NodeJS.ErrnoException) => {
    state = 'ended';
    onEnd();
    if (code !== 'ENOENT') fail(id, `${file}: cannot be run (${code})`, CANNOT_RUN);
    else fail(id, `${existsSync(cwd) ? file : cwd}: not found in the sandbox`, NOT_FOUND);
  });
  child.on('exit', (code, signal) => {
    void drained.then(() => end(code, signal));
    state = 'draining';
    for (const output of outputs) output.resume();
    setTimeout(() => setImmediate(end, code, signal), DRAIN_MS);
  });
  return child;
}

/** Node's own pipes are sockets, which a script cannot open again as /dev/stdout or /dev/stderr. */
function makePipes(descriptors: number[]): Map<number, { reader: Socket; writer: number }> {
  const folder = mkdtempSync(join(tmpdir(), '.pipes-'));
  try {
    execFileSync('/usr/bin/mkfifo', descriptors.map(String), { cwd: folder, stdio: 'ignore' });
    return new Map(
      descriptors.map((descriptor) => {
        const path = join(folder, String(descriptor));
        const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
        return [
          descriptor,
          { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) },
        ];
      }),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function fail(id: number, message: string, code: number): void {
  void writeFrame(process.stdout, { id, type: 'output', fd: 2 }, Buffer.from(`${message}\n`));
  void writeFrame(process.stdout, { id, type: 'exit', code });
}
