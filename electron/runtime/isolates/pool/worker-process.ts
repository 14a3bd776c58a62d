import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../../base/paths.ts';
import { realPathOf } from '../../../base/real-path.ts';
import { frameReader, writeFrame } from '../../frames.ts';
import { findSandbox } from '../../sandbox/availability.ts';
import { bubblewrapArguments } from '../../sandbox/bubblewrap.ts';
import { LinuxProcess } from '../../sandbox/linux-process.ts';
import { librariesOf } from '../../sandbox/own-files.ts';
import { SYSTEM_FOLDERS } from '../../sandbox/plan.ts';
import { seatbeltArguments } from '../../sandbox/seatbelt.ts';
import { WORKER_FRAME } from '../bounds.ts';
import type { SandboxOptions, SandboxStatus, ToolCode } from '../contract.ts';
import { workerMessageSchema, type CallMessage, type ReplyMessage, type StartMessage } from '../protocol.ts';

const START_MS = 30_000;
const PRELOAD_MS = 1000;
const KEPT_MODULES = 8;
const KEPT_STDERR = 4000;

interface CallListener {
  onMessage(message: CallMessage, body: Buffer): void;
  /** The cause's first line is a summary, and the rest is what the worker wrote to stderr. */
  onExit(cause: string): void;
}

/** A child process that runs tool code. Any message that is malformed or out of order kills it. */
export class WorkerProcess {
  readonly heapBytes: number;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ready = Promise.withResolvers<SandboxStatus>();
  readonly #exited = Promise.withResolvers<void>();
  readonly ready = this.#ready.promise;
  readonly exited = this.#exited.promise;
  readonly #kill: () => void;
  readonly #pid: () => number | undefined;
  #state: 'starting' | 'serving' | 'ended' = 'starting';
  readonly #modules: Pick<ToolCode, 'code' | 'module'>[] = [];
  #modulesSent = 0;
  #call = 0;
  #listener: CallListener | undefined;
  #fault: string | undefined;
  #preload: PromiseWithResolvers<void> | undefined;

  constructor({ nodePath, workerDir, limits }: SandboxOptions) {
    this.heapBytes = limits.sandboxHeapBytes;
    const folder = realpathSync(workerDir);
    const flags = [
      '--no-node-snapshot',
      '--no-warnings',
      '--permission',
      '--allow-addons',
      `--allow-fs-read=${folder}`,
      // The addon's loader looks here to choose between glibc and musl.
      ...(process.platform === 'linux' ? ['--allow-fs-read=/etc/alpine-release'] : []),
    ];
    const args = [...flags, join(folder, 'worker.cjs'), String(this.heapBytes)];
    const { child, pid, kill } = spawnWorker(nodePath, args, folder);
    this.#kill = kill;
    this.#pid = pid;
    this.#child = child;
    child.on('error', (error) => this.kill(error.message));

    const tooSlow = setTimeout(() => this.kill(`no answer in ${START_MS / 1000} s`), START_MS);
    const stopTimer = () => clearTimeout(tooSlow);
    this.ready.then(stopTimer, stopTimer);

    let stderr = '';
    child.on('close', (code, signal) => {
      this.#state = 'ended';
      const cause = `${this.#fault ?? signal ?? `exit code ${code}`}\n${stderr}`.trim();
      this.#ready.reject(new Error(`The sandbox worker could not start on ${nodePath}: ${cause}`));
      this.#listener?.onExit(cause);
      this.#preload?.resolve();
      this.#exited.resolve();
    });
    child.stderr.on('data', (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(0, KEPT_STDERR)));
    // A broken pipe means that the worker died, which `close` reports.
    child.stdin.on('error', () => undefined);
    const read = frameReader(WORKER_FRAME, (head, body) => this.#receive(head, body));
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        if (this.alive) read(chunk);
      } catch {
        this.kill('it sent a message that the host does not accept');
      }
    });
  }

  get pid(): number {
    return this.#pid() ?? 0;
  }

  get alive(): boolean {
    return this.#state !== 'ended';
  }

  /** Set while it loads packages for a later call. It settles when that is done, or the worker has ended. */
  get preloading(): Promise<void> | undefined {
    return this.#preload?.promise;
  }

  begin(start: Omit<StartMessage, 'call'>, bindings: Buffer, listener: CallListener): void {
    this.#listener = listener;
    void writeFrame(this.#child.stdin, { ...start, ...this.#slotFor(start), call: ++this.#call }, bindings);
  }

  reply(reply: ReplyMessage, body?: Uint8Array): Promise<void> {
    return writeFrame(this.#child.stdin, reply, body);
  }

  endCall(): void {
    this.#listener = undefined;
  }

  kill(fault?: string): void {
    this.#state = 'ended';
    this.#fault ??= fault;
    if (this.#child.pid !== undefined) this.#kill();
  }

  /** A bundle takes longer to send than a call does to run, so the worker keeps the latest few. */
  #slotFor({ code, module }: ToolCode): Partial<StartMessage> {
    if (!module) return {};
    const kept = this.#modules.findIndex((each) => each.module === module && each.code === code);
    if (kept >= 0) return { slot: kept, module: undefined, code: '' };
    const slot = this.#modulesSent++ % KEPT_MODULES;
    this.#modules[slot] = { code, module };
    return { slot };
  }

  #limitPreload(): void {
    const tooSlow = setTimeout(() => this.kill(), PRELOAD_MS);
    this.#preload ??= Promise.withResolvers();
    void this.#preload.promise.then(() => clearTimeout(tooSlow));
  }

  #receive(head: unknown, body: Buffer): void {
    if (!this.alive) return;
    const message = workerMessageSchema.parse(head);
    if (message.type === 'ready' && this.#state === 'starting') {
      this.#state = 'serving';
      this.#ready.resolve({ nodeVersion: message.nodeVersion, networkDenied: message.networkDenied });
    } else if (message.type === 'preloaded' && this.#preload) {
      this.#preload.resolve();
      this.#preload = undefined;
    } else if ('call' in message && message.call === this.#call && this.#listener) {
      if (message.type === 'returned' && message.preloads) this.#limitPreload();
      this.#listener.onMessage(message, body);
    } else {
      throw new Error('out of order');
    }
  }
}

/** In the OS sandbox a worker sees only Node and its own code. The host makes every access for it. */
function spawnWorker(nodePath: string, args: string[], folder: string) {
  const { program } = findSandbox();
  const node = realPathOf(nodePath);
  const read = [node, ...librariesOf(node), folder].filter(
    (path) => !SYSTEM_FOLDERS.some((system) => isWithin(system, path)),
  );
  const plan = { read, write: [], hidden: [], hasDirectNetwork: false };
  if (program !== undefined && process.platform === 'linux') {
    const worker = new LinuxProcess(
      program,
      [...bubblewrapArguments(plan), '--as-pid-1'],
      [node, ...args],
      false,
    );
    return { child: worker.child, pid: () => worker.firstPid, kill: () => worker.kill() };
  }
  const [file, ...before] = program === undefined ? [nodePath] : [program, ...seatbeltArguments(plan), node];
  const child = spawn(file, [...before, ...args], { env: {}, windowsHide: true });
  return { child, pid: () => child.pid, kill: () => void child.kill('SIGKILL') };
}
