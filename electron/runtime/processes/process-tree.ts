import { execFile, spawn, type ChildProcessWithoutNullStreams, type SpawnOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { windowsProgram } from '../../base/paths.ts';
import { groupsDescendedFrom, readProcessTable } from './process-table.ts';
import { MARK_VARIABLE, startPosixWatchdog, startWindowsWatchdog, type Watchdog } from './watchdog.ts';

const WINDOWS = process.platform === 'win32';
const FIND_GROUPS_AFTER_MS = 1000;
/** A group that has ended is soon forgotten, since its id can be reused by another program. */
const RECHECK_GROUPS_MS = 10_000;

/** A program and all that it starts. None of them outlives the program, or the host. */
export class ProcessTree {
  readonly child: ChildProcessWithoutNullStreams;
  /** Once the program has ended, or failed to start, and the rest were killed. */
  readonly ended: Promise<void>;
  readonly #watchdog: Watchdog | undefined;
  #groups: number[] = [];
  #soon: NodeJS.Timeout | undefined;
  #later: NodeJS.Timeout | undefined;
  #hasEnded = false;

  /** On Windows it takes `nodePath` to end the program's children after a crash of the host. */
  constructor(file: string, args: string[], options: SpawnOptions, nodePath?: string) {
    const startedAt = Date.now();
    const mark = randomUUID();
    const env = { ...(options.env ?? process.env), [MARK_VARIABLE]: mark };
    if (!WINDOWS) this.#watchdog = startPosixWatchdog(mark);
    try {
      this.child = spawn(file, args, {
        ...options,
        env,
        detached: !WINDOWS,
        windowsHide: true,
      }) as ChildProcessWithoutNullStreams;
    } catch (error) {
      this.#watchdog?.release();
      throw error;
    }
    const { pid } = this.child;
    if (pid === undefined) {
      this.#watchdog?.release();
      this.#hasEnded = true;
      this.ended = Promise.resolve();
      return;
    }
    if (WINDOWS && nodePath !== undefined) this.#watchdog = startWindowsWatchdog(pid, startedAt, nodePath);
    this.#track([pid]);
    this.ended = new Promise((resolve) => this.child.once('exit', () => resolve(this.#cleanUp())));
    this.noticeActivity();
  }

  /** A program at work may start one in a group of its own, as browsers are. Only a living parent leads to it. */
  noticeActivity(): void {
    if (WINDOWS || this.#hasEnded) return;
    this.#soon ??= setTimeout(() => {
      this.#soon = undefined;
      void this.#findGroups();
    }, FIND_GROUPS_AFTER_MS).unref();
  }

  /** Closes its input, then asks it to end, then kills it, with `graceMs` for each step. */
  async stop(graceMs: number): Promise<void> {
    await this.#findGroups();
    this.child.stdin?.end();
    const steps = [
      setTimeout(() => this.#signal('SIGTERM'), graceMs),
      setTimeout(() => this.#signal('SIGKILL'), 2 * graceMs),
    ];
    await this.ended;
    steps.forEach(clearTimeout);
  }

  kill(): void {
    this.#signal('SIGKILL');
  }

  async #findGroups(): Promise<void> {
    if (WINDOWS || this.#hasEnded) return;
    const table = await readProcessTable().catch(() => null);
    if (table === null || this.#hasEnded) return;
    this.#track([...new Set([...this.#groups.slice(0, 1), ...groupsDescendedFrom(this.#groups, table)])]);
    clearTimeout(this.#later);
    if (this.#groups.length > 1)
      this.#later = setTimeout(() => void this.#findGroups(), RECHECK_GROUPS_MS).unref();
  }

  #track(groups: number[]): void {
    this.#groups = groups;
    this.#watchdog?.watch(groups);
  }

  #cleanUp(): void {
    if (!WINDOWS) this.kill();
    this.#hasEnded = true;
    clearTimeout(this.#soon);
    clearTimeout(this.#later);
    this.#watchdog?.release();
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.#hasEnded) return;
    if (WINDOWS) {
      const args = ['/PID', String(this.child.pid), '/T', '/F'];
      execFile(windowsProgram('taskkill.exe'), args, { windowsHide: true }, () => this.child.kill());
      return;
    }
    for (const group of this.#groups) {
      try {
        process.kill(-group, signal);
      } catch {
        // The whole group has ended already.
      }
    }
  }
}
