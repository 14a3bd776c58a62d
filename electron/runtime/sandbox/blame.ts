import { entryAt } from '../../base/real-path.ts';
import {
  activityIn,
  changedIn,
  hasStartedOrEndedAny,
  isMappedIn,
  writersBetween,
  type Activity,
} from './activity.ts';
import { isRunnable } from './file-state.ts';
import { filesBelow } from './list-files.ts';
import type { FileChange } from './protected-files.ts';
import { isRarelyEdited } from './protected-list.ts';

/** A server that wrote something harmless this recently is taken to be logging. */
const LOGGING_MS = 10_000;
const MOST_OWN_FILES = 2000;
/** An editor writes a new file and renames it within this time. */
const SAVE_MS = 20;

/**
 * Says whether a program made a change outside its calls. Linux does not tell who changed a file,
 * so this goes by what the sandbox's processes have done since its files were last found in order.
 */
export class Blame {
  readonly #proc: () => string;
  readonly #ownFolders: string[];
  /** The server's own processes. Any other was started by a call. */
  #own: Set<string> | undefined;
  /** At the last two such moments, since a file may be written before one and renamed after it. */
  #earlier: Activity = { at: 0, processes: new Map() };
  #last = this.#earlier;
  #now: Activity | undefined;
  #loggedAt = 0;
  #printedAt = 0;
  #answerBytes = 0;

  constructor(proc: () => string, ownFolders: string[]) {
    this.#proc = proc;
    this.#ownFolders = ownFolders;
  }

  /** True if any process but the server's own is there, or has been since the last check. */
  hasOthers(now: Activity): boolean {
    return hasStartedOrEndedAny(this.#last, now) || now.processes.keys().some((id) => !this.#own?.has(id));
  }

  noteCall(): void {
    this.#own ??= new Set(activityIn(this.#proc()).processes.keys());
  }

  noteAnswer(bytes: number): void {
    this.#answerBytes = bytes;
  }

  noteOutput(): void {
    this.#printedAt = Date.now();
  }

  /** Take it before a check of the files, and pass it to `clear` after. */
  sample({ isAnswering = false } = {}): Activity {
    return activityIn(this.#proc(), isAnswering ? this.#own : undefined);
  }

  hasRun(now: Activity): boolean {
    return hasStartedOrEndedAny(this.#last, now) || changedIn('ran', this.#last, now).length > 0;
  }

  /** What it had done by then no longer counts against it. */
  clear(activity: Activity, { isAnswering = false } = {}): void {
    const isQuiet = !isAnswering && this.#printedAt < this.#earlier.at;
    if (isQuiet && writersBetween(this.#last, activity, this.#answerBytes).length > 0)
      this.#loggedAt = activity.at;
    [this.#earlier, this.#last] = [isAnswering ? activity : this.#last, activity];
  }

  /** While it `isBusy` with its start or a call, it gets no benefit of the doubt. */
  isGuilty(change: FileChange, isBusy: boolean): boolean {
    const now = this.#sampleOnce();
    if (hasStartedOrEndedAny(this.#last, now)) return true;
    const ran = changedIn('ran', this.#last, now);
    if (ran.length === 0) return false;
    if (ran.some((id) => this.#own?.has(id) === false)) return true;

    // Only the server itself ran, as it does for a timer or a line of its log.
    const { path, after } = change;
    if (this.#needsNoWrite(change) || (after && isMappedIn(this.#proc(), after.stats.ino))) return true;
    const isOwn = (id: string) => this.#own?.has(id) ?? true;
    if (isRarelyEdited(path) || (after && isRunnable(after))) {
      const hasWritten = changedIn('wrote', this.#earlier, now).some(isOwn);
      return hasWritten || !after || changedIn('faulted', this.#last, now).length > 0;
    }
    return (
      writersBetween(this.#earlier, now, this.#answerBytes).some(isOwn) && (isBusy || !this.#isLogging())
    );
  }

  /** A link, a change of mode, or an older file that was moved into place. */
  #needsNoWrite({ before, after }: FileChange): boolean {
    if (!after) return false;
    if (after.link !== undefined) return true;
    const { ino, mode, birthtimeMs, mtimeMs, ctimeMs } = after.stats;
    if (ino === before?.stats.ino && birthtimeMs === before.stats.birthtimeMs)
      return mode !== before.stats.mode;
    const madeAt = birthtimeMs || mtimeMs;
    return madeAt < this.#earlier.at && Math.max(ctimeMs, this.#earlier.at) - madeAt > SAVE_MS;
  }

  #isLogging(): boolean {
    const since = this.#earlier.at - SAVE_MS;
    const isNew = (path: string) => (entryAt(path)?.mtimeMs ?? 0) >= since;
    return (
      this.#printedAt > this.#earlier.at ||
      Date.now() - this.#loggedAt < LOGGING_MS ||
      this.#ownFolders.some((folder) => filesBelow(folder, MOST_OWN_FILES).some(isNew))
    );
  }

  /** One sample serves all the changes that are judged together. */
  #sampleOnce(): Activity {
    if (!this.#now) queueMicrotask(() => (this.#now = undefined));
    return (this.#now ??= this.sample());
  }
}
