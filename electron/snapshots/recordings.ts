import { setTimeout as sleep } from 'node:timers/promises';
import type { Decider } from '#shared/approval-views.ts';
import { LATE_SECONDS, type UndoResult } from '#shared/change-views.ts';
import { MB } from '#shared/limits.ts';
import type { SettingValues } from '#shared/settings/settings.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import { isWithin } from '../base/paths.ts';
import { logFailure, UserError } from '../base/user-error.ts';
import { covers, FolderLocks, overlap } from './folder-locks.ts';
import type { Heartbeat } from './heartbeat.ts';
import { Recorder, type Claim } from './recorder.ts';
import { Admission } from './scan/admission.ts';
import { NoRoom } from './scan/scan.ts';
import { prune } from './store/prune.ts';
import type { Store } from './store/store.ts';
import type { UndoPlan } from './undo/plan-undo.ts';
import { carryOut, newChangeId, undo, type Selection } from './undo/undo.ts';

/** A program may answer before its last write, so a call ends only once its folders have been still this long. */
const STILL_MS = 5;
const LONGEST_SETTLING_MS = 500;
/** Kept free where possible, so that a call seldom waits for room. */
const SPARE_SHARE = 0.2;
const DATABASE_FILE = /\.(?:db3?|sqlite3?|mdb|duckdb|wal)$|-(?:wal|shm|journal)$/;
const FIRST_PRUNE_MS = 60_000;
const PRUNE_EVERY_MS = 60 * 60_000;

export interface WritingCall {
  callId: string;
  conversation: string;
  agent: string;
  tool: string;
  /** Real paths of folders or single files. */
  folders: string[];
  /** It may start a process that goes on writing after it has answered. */
  startsProcesses?: boolean;
  /** It may stay open for long, so other calls go on beside it, and an undo ends its recording. */
  isShared?: boolean;
  signal: AbortSignal;
}

export interface Recording {
  /** Records what changed, if anything. Never rejects. */
  end(): Promise<void>;
}

interface RecordingsParts {
  store: Store;
  heartbeat: Heartbeat;
  audit: Pick<AuditLog, 'append'>;
  excluded: ReadonlySet<string>;
  settings: () => SettingValues['snapshots'];
  onRecorded: () => void;
  /** Ends the programs that may hold these files open. */
  stopWritersOf?: ((files: string[]) => Promise<void>) | undefined;
}

/** Decides when calls and undos may use their folders, and when those are scanned. */
export class Recordings {
  /** Resolves once what an earlier run left unfinished has been dealt with. */
  readonly #recovered: Promise<void>;
  readonly #parts: RecordingsParts;
  readonly #recorder: Recorder;
  readonly #admission: Admission;
  readonly #locks = new FolderLocks();
  /** Folders in which a process may still run. What changes there between calls is always kept, as late. */
  readonly #withProcesses = new Set<string>();
  readonly #running = new Set<Recording>();
  readonly #work = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  /** Aborted when a call needs the folders more than a background scan does. */
  #background = new AbortController();
  #pruneTimer = setTimeout(() => this.#pruneRegularly(), FIRST_PRUNE_MS).unref();

  constructor(parts: RecordingsParts) {
    this.#parts = parts;
    this.#recorder = new Recorder({ ...parts, mostBytes: () => this.#mostBytes });
    this.#admission = new Admission(parts.excluded);
    this.#recovered = this.#inBackground('finish the changes that were interrupted', this.#recover());
  }

  begin(call: WritingCall): Promise<Recording> {
    return this.#tracked(this.#begin(call));
  }

  undo(selection: Selection, by: Decider, signal: AbortSignal | undefined): Promise<UndoResult> {
    return this.#tracked(this.#undo(selection, by, signal));
  }

  /** Records the calls that could not be recorded when they ended, as on a full disk, and late changes. */
  async catchUp(): Promise<void> {
    await this.#recovered;
    for (const { state, call, isOpenEnded } of this.#recorder.claims) {
      if (state !== 'ended' && isOpenEnded !== true) continue;
      using _locked = await this.#lockAheadOfBackground(call.folders, this.#closing.signal);
      await this.#tracked(this.#recorder.capture(call.folders));
    }
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort(new UserError('Gatehouse is stopping.'));
    this.#background.abort();
    clearTimeout(this.#pruneTimer);
    await Promise.allSettled(this.#work);
    await Promise.all(Array.from(this.#running, (recording) => recording.end()));
    for (const claim of this.#recorder.claims)
      await this.#inBackground('record late changes', this.#takeLateChanges(claim));
    this.#recorder.watchers.close();
  }

  get #mostBytes(): number {
    return this.#parts.settings().megabytes * MB;
  }

  async #begin({ signal: cancelled, startsProcesses, isShared, ...facts }: WritingCall): Promise<Recording> {
    const { heartbeat } = this.#parts;
    const signal = AbortSignal.any([cancelled, this.#closing.signal]);
    const folders = [...new Set(facts.folders)];
    await this.#recovered;
    using held = new DisposableStack();
    const taken = held.use(await this.#locks.take(folders, { owner: facts.conversation, signal }));
    await this.#admit(folders, signal);

    const claim: Claim = { call: { ...facts, folders, id: newChangeId(), at: 0 }, state: 'running' };
    await this.#takeSnapshot(claim, signal).catch(async (error: unknown) => {
      if (!(error instanceof NoRoom) || error.neededBytes > this.#mostBytes) throw error;
      await this.#makeRoom(error.neededBytes, folders, signal);
      await this.#takeSnapshot(claim, signal);
    });

    if (startsProcesses === true) for (const folder of folders) this.#withProcesses.add(folder);
    const lock = held.move();
    let ended: Promise<void> | undefined;
    const end = async () => {
      await this.#inBackground('record what a call changed', this.#record(claim));
      this.#running.delete(recording);
      heartbeat.isOn = this.#running.size > 0;
      lock.dispose();
    };
    const recording = { end: () => (ended ??= end()) };
    this.#running.add(recording);
    heartbeat.isOn = true;
    if (isShared === true) taken.share(() => void recording.end());
    return recording;
  }

  async #admit(folders: string[], signal: AbortSignal): Promise<void> {
    const { store } = this.#parts;
    const roots = store.mirror.roots().map(({ path }) => path);
    let needed = 0;
    for (const folder of folders)
      if (!roots.includes(folder)) {
        const bytes = await this.#admission.admit(folder, this.#mostBytes, signal);
        if (!store.mirror.known(folder)) needed += bytes;
      }
    if (store.bytes + needed > this.#mostBytes) await this.#prune(needed, folders);
  }

  async #takeSnapshot(claim: Claim, signal: AbortSignal): Promise<void> {
    const { store } = this.#parts;
    const { folders } = claim.call;
    using _locked = await this.#lockAheadOfBackground(folders, signal);
    for (const folder of folders) store.mirror.useRoot(folder);
    await this.#recorder.capture(folders, { isStrict: true, signal });
    this.#dropRecordedIn(folders);
    claim.call.at = Date.now();
    store.durably(() => store.history.open(claim.call));
    this.#recorder.claims.add(claim);
  }

  async #makeRoom(neededBytes: number, folders: string[], signal: AbortSignal): Promise<void> {
    {
      // This lets go of the copies of files that have since been replaced.
      using _locked = await this.#lockAheadOfBackground(folders, signal);
      await this.#recorder.capture(folders, { signal });
    }
    await this.#prune(neededBytes, folders);
  }

  async #record(claim: Claim): Promise<void> {
    const { store } = this.#parts;
    const { id, folders } = claim.call;
    using _locked = await this.#lockAheadOfBackground(folders);
    const deadline = performance.now() + LONGEST_SETTLING_MS;
    try {
      const again = () => sleep(STILL_MS).then(() => performance.now() < deadline);
      await this.#recorder.capture(folders, { first: claim, again });
      store.history.close(id);
      claim.state = 'recorded';
    } catch (error) {
      Object.assign(claim, { state: 'ended', endedAt: Date.now() });
      throw error;
    } finally {
      setTimeout(() => this.#endLatePeriod(claim), LATE_SECONDS * 1000).unref();
    }
  }

  /** The walk also finds what raised no event, such as a write through a memory map. */
  #endLatePeriod(claim: Claim): void {
    if (this.#closing.signal.aborted) return;
    const { signal } = this.#background;
    const walk = this.#takeLateChanges(claim, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      setTimeout(() => this.#endLatePeriod(claim), LATE_SECONDS * 1000).unref();
    });
    void this.#inBackground('record late changes', walk);
  }

  async #takeLateChanges(claim: Claim, whileIdle?: AbortSignal): Promise<void> {
    const { folders } = claim.call;
    using _locked = await this.#recorder.lock(folders, whileIdle);
    if (!this.#recorder.claims.has(claim)) return;
    await this.#recorder.capture(folders, { isThorough: whileIdle !== undefined, signal: whileIdle });
    if (whileIdle && overlap(folders, [...this.#withProcesses])) claim.isOpenEnded = true;
    else this.#recorder.drop(claim);
  }

  async #undo({ calls, file, includesLate }: Selection, by: Decider, cancelled: AbortSignal | undefined) {
    const { store, onRecorded } = this.#parts;
    const folders = calls.flatMap((call) => call.folders);
    const signal = AbortSignal.any([this.#closing.signal, ...(cancelled ? [cancelled] : [])]);
    await this.#recovered;
    using _held = await this.#locks.take(folders, { signal });
    using _locked = await this.#lockAheadOfBackground(folders, signal);
    for (const folder of folders) store.mirror.useRoot(folder);
    // A program with a database open would not see the restored file, and could write over it.
    const databases = calls
      .flatMap(({ id }) => store.history.rowsOf(id).map(({ path }) => path))
      .filter((path) => DATABASE_FILE.test(path));
    if (databases.length > 0) await this.#parts.stopWritersOf?.(databases);
    // These are looked at whatever the watchers say.
    for (const { path, after } of calls.flatMap(({ id }) => store.history.rowsOf(id)))
      if (after?.kind === 'file') this.#recorder.watchers.markChanged(path);
    await this.#recorder.capture([...new Set(folders)], { signal });
    this.#dropRecordedIn(folders);
    const rows = calls
      .flatMap(({ id }) => store.history.rowsOf(id))
      .filter(({ isUndone, isLate }) => !isUndone && (includesLate || !isLate))
      .filter(({ path }) => file === undefined || isWithin(file, path));
    return await undo({ ...this.#parts, recorder: this.#recorder }, calls, rows, by).finally(onRecorded);
  }

  async #recover(): Promise<void> {
    const { store, heartbeat } = this.#parts;
    const recorder = this.#recorder;
    const interrupted = store.history.interrupted(heartbeat.stoppedAt);
    for (const { plan, endedAt, ...call } of interrupted)
      if (plan === null) recorder.claims.add({ call, state: 'ended', endedAt: Math.max(endedAt, call.at) });
    using _locked = await recorder.lock('everything');
    for (const { plan, ...call } of interrupted)
      if (plan !== null) await carryOut({ ...this.#parts, recorder }, call, JSON.parse(plan) as UndoPlan);
    for (const { call } of recorder.claims) await recorder.capture(call.folders);
    for (const call of store.history.withPendingRows()) await recorder.settle(call);
  }

  #lockAheadOfBackground(folders: string[], signal?: AbortSignal): Promise<Disposable> {
    this.#background.abort();
    this.#background = new AbortController();
    return this.#recorder.lock(folders, signal);
  }

  #dropRecordedIn(folders: string[]): void {
    for (const claim of this.#recorder.claims)
      if (claim.state === 'recorded' && claim.call.folders.every((folder) => covers(folders, folder)))
        this.#recorder.drop(claim);
  }

  #pruneRegularly(): void {
    this.#pruneTimer = setTimeout(() => this.#pruneRegularly(), PRUNE_EVERY_MS).unref();
    void this.#inBackground('remove old snapshots', this.#prune(this.#mostBytes * SPARE_SHARE, []));
  }

  async #prune(neededBytes: number, wanted: string[]): Promise<void> {
    const { store, settings, onRecorded } = this.#parts;
    const { claims, watchers } = this.#recorder;
    using _locked = await this.#recorder.lock('everything', this.#closing.signal);
    const inUse = [...wanted, ...claims.values().flatMap(({ call }) => call.folders)];
    await prune(store, {
      days: settings().days,
      mostBytes: this.#mostBytes - neededBytes,
      inUse,
      onForget: (root) => watchers.forgetAllIn(root),
    });
    onRecorded();
  }

  #inBackground(doing: string, work: Promise<void>): Promise<void> {
    return this.#tracked(work).catch((error: unknown) => {
      if (error !== this.#closing.signal.reason) logFailure(doing, error);
    });
  }

  #tracked<Result>(work: Promise<Result>): Promise<Result> {
    this.#work.add(work);
    return work.finally(() => this.#work.delete(work));
  }
}
