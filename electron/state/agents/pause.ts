import { dirname } from 'node:path';
import type { Decider } from '#shared/approval-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { logFailure, messageOf, UserError } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';
import { forgetFact, readFact, writeFact } from '../../storage/facts.ts';
import { PauseFile } from './pause-file.ts';

export const PAUSE_NOT_STORED =
  'The pause could not be stored, so a restart would lift it. Make room on the disk, and pause again.';

/** The switch that refuses every call. It is stored, so that a restart does not lift it. */
export class Pause {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #changes: Changes;
  readonly #running = new Set<AbortController>();
  readonly #file: PauseFile;
  #on: boolean;
  #isForTeam = false;

  constructor(database: Database, audit: AuditLog, changes: Changes) {
    this.#database = database;
    this.#audit = audit;
    this.#changes = changes;
    this.#file = new PauseFile(dirname(database.name));
    this.#on = this.isStored;
    try {
      this.#moveFromFile();
      this.#file.reserve();
    } catch (error) {
      logFailure('prepare the pause switch', error);
    }
  }

  get on(): boolean {
    return this.#on || this.#isForTeam;
  }

  /** This host's own switch, whatever the team's says. */
  get isLocal(): boolean {
    return this.#on;
  }

  get isForTeam(): boolean {
    return this.#isForTeam;
  }

  get isStored(): boolean {
    return readFact(this.#database, 'paused') !== undefined || this.#file.setAt !== undefined;
  }

  get isAfterRestore(): boolean {
    return readFact(this.#database, 'paused') === 'restore';
  }

  /** For one call: a signal that aborts when its caller cancels, or on a pause. */
  watch(cancelled: AbortSignal): Disposable & { signal: AbortSignal } {
    const controller = new AbortController();
    const stop = () => controller.abort();
    if (cancelled.aborted || this.on) stop();
    cancelled.addEventListener('abort', stop);
    this.#running.add(controller);
    return {
      signal: controller.signal,
      [Symbol.dispose]: () => {
        cancelled.removeEventListener('abort', stop);
        this.#running.delete(controller);
      },
    };
  }

  /** The team's switch, which `TeamMemory` stores. */
  holdForTeam(on: boolean): void {
    if (on === this.#isForTeam) return;
    this.#isForTeam = on;
    if (on) for (const controller of this.#running) controller.abort();
    this.#changes.announce('agents');
  }

  pause(by: Decider | 'host'): void {
    // First, so that it holds even if it cannot be stored.
    this.#on = true;
    for (const controller of this.#running) controller.abort();
    this.#changes.announce('agents');
    try {
      if (!this.isStored) this.#store('Paused every call', by);
    } catch (error) {
      logFailure('record the pause', error);
      this.#storeInFile();
    }
  }

  resume(by: Decider): void {
    if (!this.#on) return;
    this.#moveFromFile();
    const change = { before: { paused: true }, after: { paused: false } };
    this.#audit.changePolicy({ action: 'gate.resume', summary: 'Let calls run again', by, ...change }, () =>
      forgetFact(this.#database, 'paused'),
    );
    this.#on = false;
    this.#changes.announce('agents');
  }

  #store(summary: string, by: Decider | 'host'): void {
    const change = { before: { paused: false }, after: { paused: true } };
    this.#audit.changePolicy({ action: 'gate.pause', summary, by, ...change }, () =>
      writeFact(this.#database, 'paused', 'yes'),
    );
  }

  #storeInFile(): void {
    try {
      this.#file.set();
    } catch (error) {
      throw new UserError(`Calls are refused for now. ${PAUSE_NOT_STORED} (${messageOf(error)})`);
    }
  }

  #moveFromFile(): void {
    const { setAt } = this.#file;
    if (setAt && readFact(this.#database, 'paused') === undefined)
      this.#store(`Paused every call at ${setAt.toISOString()}, when the log could not be written`, 'host');
    this.#file.clear();
  }
}
