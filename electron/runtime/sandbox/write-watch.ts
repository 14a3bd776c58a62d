import { setTimeout } from 'node:timers/promises';
import { isWithin } from '../../base/paths.ts';
import { logFailure } from '../../base/user-error.ts';
import { Blame } from './blame.ts';
import type { CallGuard, ProgramEvents, RunningCalls } from './call-guard.ts';
import { LinuxProcess } from './linux-process.ts';
import type { Layout } from './make-plan.ts';
import type { FileChange, ProtectedChange, ProtectedFiles, Writer } from './protected-files.ts';
import { holdsProtected, isHookSettings } from './protected-list.ts';

/** macOS reports changes to files a moment late. */
const EVENT_DELAY_MS = 100;
/** A program that keeps changing protected files on its own is stopped. A person does not save this often. */
const [MOST_UNASKED_CHANGES, WITHIN_MS] = [10, 20_000];

interface WriteWatchParts {
  layout: Layout;
  ownFolders: string[];
  calls: RunningCalls;
  events: ProgramEvents;
  protectedFiles: ProtectedFiles;
  process: () => { kill(): void } | undefined;
}

/** Has one program's protected files checked at the right moments: when a call ends, each second between calls, and at its exit. */
export class WriteWatch implements Writer {
  readonly folders: string[];
  readonly places: string[];
  readonly #parts: WriteWatchParts;
  readonly #blame: Blame | undefined;
  readonly #ending = new Set<CallGuard>();
  #isStarting = true;
  #hasExited = false;
  #unaskedAt: number[] = [];

  constructor(parts: WriteWatchParts) {
    this.#parts = parts;
    this.folders = parts.layout.changeable;
    this.places = parts.layout.watched;
    const proc = () => {
      const running = parts.process();
      return running instanceof LinuxProcess ? running.procFolder : '';
    };
    if (process.platform === 'linux') this.#blame = new Blame(proc, parts.ownFolders);
  }

  get #isNeeded(): boolean {
    return this.folders.length + this.places.length > 0;
  }

  async during<Result>(call: CallGuard, work: () => Promise<Result>): Promise<Result> {
    const { calls, protectedFiles } = this.#parts;
    // No event tells of the user's changes in these places.
    if (this.places.length > 0 && mayWrite(call)) await protectedFiles.settle({ thorough: true });
    if (this.#isNeeded) this.#blame?.noteCall();
    calls.current.add((calls.last = call));
    try {
      return await work();
    } finally {
      if (this.#isNeeded) await this.#endCall(call).catch(logCheckFailure);
      this.#isStarting = false;
      calls.current.delete(call);
    }
  }

  /** For a call that moves to the background. What it has changed so far is judged as at its end. */
  async checkChangesOf(call: CallGuard): Promise<void> {
    if (this.#isNeeded && this.#parts.calls.current.has(call))
      await this.#endCall(call).catch(logCheckFailure);
  }

  /** Its first answer ends its start-up. */
  noteOutput(text: Buffer | string, { isAnswer }: { isAnswer: boolean }): void {
    if (!this.#isNeeded) return;
    if (isAnswer) this.#blame?.noteAnswer(Buffer.byteLength(text));
    if (this.#parts.calls.current.size > 0) return;
    this.#blame?.noteOutput();
    if (!isAnswer || !this.#isStarting) return;
    this.#checkAndClear(true).then(() => (this.#isStarting = false), logCheckFailure);
  }

  async checkWhileIdle(): Promise<void> {
    if (!this.#isNeeded || this.#parts.calls.current.size > 0) return;
    const activity = this.#blame?.sample();
    if (this.places.length > 0 || (activity && this.#blame?.hasRun(activity)))
      await this.#parts.protectedFiles.settle({ thorough: true });
    if (activity) this.#blame?.clear(activity);
  }

  /** This may come before its call has ended. */
  async checkAtExit(): Promise<void> {
    this.#hasExited = true;
    await this.#parts.protectedFiles.settle({ thorough: true });
  }

  isToBlame(change: FileChange): 'yes' | 'no' | 'later' {
    const { current } = this.#parts.calls;
    if (this.#parts.layout.readOnly.some((path) => path !== change.path && isWithin(path, change.path)))
      return 'no';
    if ([...this.#ending].some(mayWrite)) return 'yes';
    const cannotWait = this.#hasExited || isHookSettings(change.path) || holdsProtected(change.path);
    if ([...current].some(mayWrite)) return cannotWait ? 'yes' : 'later';
    return this.#blame?.isGuilty(change, this.#isStarting || current.size > 0) ? 'yes' : 'no';
  }

  onPutBack(change: ProtectedChange): void {
    const { calls, events, process } = this.#parts;
    const call = [...this.#ending, ...calls.current].find(mayWrite) ?? [...calls.current].at(-1);
    if (!call) this.#unaskedAt = [...this.#unaskedAt.filter((at) => Date.now() - at < WITHIN_MS), Date.now()];
    if (change.failure !== undefined || this.#unaskedAt.length >= MOST_UNASKED_CHANGES) process()?.kill();
    (call ?? events).onPutBack(change);
  }

  async #endCall(call: CallGuard): Promise<void> {
    if (process.platform !== 'linux' && mayWrite(call)) await setTimeout(EVENT_DELAY_MS);
    this.#ending.add(call);
    await this.#checkAndClear(mayWrite(call)).finally(() => this.#ending.delete(call));
  }

  /** For when it has just answered. What it does after the sample still counts against it. */
  async #checkAndClear(thorough: boolean): Promise<void> {
    const { protectedFiles } = this.#parts;
    const isWorthIt = this.#isStarting || this.places.length > 0 || protectedFiles.hasAnyFor(this);
    const activity = isWorthIt ? this.#blame?.sample({ isAnswering: true }) : undefined;
    const hasOthers = activity !== undefined && this.#blame?.hasOthers(activity) === true;
    await protectedFiles.settle({ thorough: thorough || hasOthers });
    if (activity) this.#blame?.clear(activity, { isAnswering: true });
  }
}

export function logCheckFailure(error: unknown): void {
  logFailure('check protected files', error);
}

function mayWrite({ effect }: CallGuard): boolean {
  return effect !== 'read';
}
