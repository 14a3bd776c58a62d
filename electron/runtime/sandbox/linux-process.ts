import {
  spawn,
  type ChildProcessWithoutNullStreams,
  type IOType,
  type StdioOptions,
} from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPosixWatchdog } from '../processes/watchdog.ts';
import { idsIn, textOf } from './activity.ts';
import { RELAY_FD } from './helper/setup.ts';

const EMPTYING_MS = 5000;
const CLOSE_ON_EXEC = 0o2000000;
const [STATUS_FD, ARGUMENTS_FD] = [5, 6];
/** It holds "0", for bubblewrap to write to a setting. */
export const ZERO_FD = 7;

/** A program under bubblewrap. All that it starts ends along with it, and with the host. */
export class LinuxProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<void>;
  /** The first process in the sandbox, as this machine knows it. */
  firstPid = 0;

  /** The options go through a pipe, since they hold the program's variables and other users can read a command line. */
  constructor(bubblewrap: string, options: string[], command: string[], hasHelper: boolean) {
    const forHelper = hasHelper ? 'pipe' : 'ignore';
    this.child = spawn(bubblewrap, ['--args', String(ARGUMENTS_FD), '--', ...command], {
      env: {},
      // A session of its own has no terminal to type into.
      detached: true,
      stdio: withoutInherited([
        'pipe',
        'pipe',
        'pipe',
        hasHelper ? 'ipc' : 'ignore',
        forHelper,
        'pipe',
        'pipe',
        forHelper,
      ]),
    }) as ChildProcessWithoutNullStreams;
    this.ended = once(this.child, 'exit').then(
      () => undefined,
      () => undefined,
    );
    for (const pipe of this.child.stdio.slice(3)) pipe?.on('error', () => undefined);
    // bubblewrap waits for its options, so it is watched before it starts anything. With none, it only exits.
    endWithHost(this.child);
    this.#pipe(ARGUMENTS_FD)
      ?.end(['--json-status-fd', STATUS_FD, ...options].map((option) => `${option}\0`).join(''))
      .resume();
    this.#pipe(ZERO_FD)?.end('0').resume();
    this.#pipe(RELAY_FD)?.resume();
    this.#pipe(STATUS_FD)
      ?.setEncoding('utf8')
      .on('data', (text: string) => (this.firstPid ||= Number(/"child-pid": (\d+)/.exec(text)?.[1] ?? 0)));
  }

  /** The empty line wakes the shell that starts the relay. */
  askRelay(line: string): void {
    this.#pipe(RELAY_FD)?.write(`\n${line}\n`);
  }

  /** Closes its input, then asks it to end, then kills it, with `graceMs` for each step. */
  async stop(graceMs: number): Promise<void> {
    this.child.stdin.end();
    const steps = [setTimeout(() => this.#terminate(), graceMs), setTimeout(() => this.kill(), 2 * graceMs)];
    await this.ended;
    steps.forEach(clearTimeout);
  }

  /** Nothing here needs looking for. */
  noticeActivity(): void {}

  /** The whole group, since bubblewrap's child ties its life to its parent's only once it is set up. */
  kill(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid !== undefined && exitCode === null && signalCode === null) process.kill(-pid, 'SIGKILL');
  }

  /** The sandbox's own /proc. */
  get procFolder(): string {
    return `/proc/${this.firstPid}/root/proc`;
  }

  /** Every process in the sandbox, as this machine knows it. */
  processIds(): number[] {
    const ids = [this.firstPid];
    for (const pid of ids) ids.push(...childrenOf(pid));
    return ids;
  }

  /** What the program started outlives it by a moment. The first process is the last to go. */
  async emptied(): Promise<void> {
    await this.ended;
    const deadline = Date.now() + EMPTYING_MS;
    while (isAlive(this.firstPid) && Date.now() < deadline) await sleep(1);
  }

  /** bubblewrap passes no signal on. */
  #terminate(): void {
    for (const pid of childrenOf(this.firstPid)) signalIfAlive(pid, 'SIGTERM');
  }

  #pipe(descriptor: number): Duplex | undefined {
    return (this.child.stdio as unknown[])[descriptor] as Duplex | undefined;
  }
}

const running = new Set<number>();
let watchdog: ReturnType<typeof startPosixWatchdog> | undefined;

/** `--die-with-parent` holds only once a sandbox is set up. A host that dies earlier would leave it behind. */
function endWithHost(child: ChildProcessWithoutNullStreams): void {
  const { pid } = child;
  if (pid === undefined) return;
  if (!watchdog || watchdog.isGone()) watchdog = startPosixWatchdog();
  watchdog.watch([...running.add(pid)]);
  child.once('exit', () => {
    running.delete(pid);
    watchdog?.watch([...running]);
  });
}

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended meanwhile.
  }
}

function childrenOf(pid: number): number[] {
  return idsIn(`/proc/${pid}/task`).flatMap((thread) =>
    Array.from(textOf(`/proc/${pid}/task/${thread}/children`).matchAll(/\d+/g), ([id]) => Number(id)),
  );
}

function isAlive(pid: number): boolean {
  try {
    return !/^State:\s+[ZX]/m.test(readFileSync(`/proc/${pid}/status`, 'latin1'));
  } catch {
    return false;
  }
}

let inherited: { descriptors: number[]; nothing: number } | undefined;

/** A file or socket that the host was itself started with would stay open in the sandbox. */
function withoutInherited(stdio: (IOType | 'ipc' | number)[]): StdioOptions {
  inherited ??= {
    descriptors: readdirSync('/proc/self/fd').map(Number).filter(survivesExec),
    nothing: openSync('/dev/null', 'r'),
  };
  const { descriptors, nothing } = inherited;
  return Array.from(
    { length: Math.max(stdio.length - 1, ...descriptors) + 1 },
    (_, descriptor) => stdio[descriptor] ?? (descriptors.includes(descriptor) ? nothing : 'ignore'),
  );
}

function survivesExec(descriptor: number): boolean {
  const info = `/proc/self/fdinfo/${descriptor}`;
  const flags = existsSync(info) ? /flags:\s*(\d+)/.exec(readFileSync(info, 'latin1'))?.[1] : undefined;
  return flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
}
