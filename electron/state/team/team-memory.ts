import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Decider } from '#shared/approval-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { sha256 } from '../../base/tokens.ts';
import { logFailure } from '../../base/user-error.ts';
import type { Database } from '../../storage/database.ts';
import { forgetFact, readFact, writeFact } from '../../storage/facts.ts';
import type { Pause } from '../agents/pause.ts';
import type { PauseMark, StoreReply } from './store-script.ts';

interface Remembered {
  store: string;
  id: string;
  /** 0 until the store has been reached. */
  hosts: number;
  pause: PauseMark;
  /** The team was paused here, and the store does not have that yet. */
  isPauseUnsent: boolean;
}

/** What a host knows of its team. It is stored, so that it holds while the store is away and across a restart. */
export class TeamMemory {
  readonly #database: Database;
  readonly #audit: AuditLog;
  readonly #pause: Pause;
  #known: Remembered;

  constructor(database: Database, audit: AuditLog, pause: Pause) {
    this.#database = database;
    this.#audit = audit;
    this.#pause = pause;
    const stored = readFact(database, 'team');
    this.#known = stored === undefined ? nothingOf('') : (JSON.parse(stored) as Remembered);
    pause.holdForTeam(this.isPaused);
  }

  get known(): Readonly<Remembered> {
    return this.#known;
  }

  get isPaused(): boolean {
    return this.#known.pause.paused || this.#known.isPauseUnsent;
  }

  /** The machine's name is part of it, so that copies of one data folder count as several hosts. */
  hostId(): string {
    return sha256(`${this.#known.id} ${hostname()}`).slice(0, 16);
  }

  /** Another store is another team. An empty name is none. */
  belongTo(store: string): void {
    if (store !== this.#known.store)
      this.#keep(nothingOf(store), 'host', 'Left the team’s pause, as the shared store was changed');
  }

  pause(by: Decider): void {
    this.#keep({ ...this.#known, isPauseUnsent: true }, by, 'Paused every call for the team');
  }

  /** `answers` is the change that the reply answers, if it was asked for one. */
  learn({ hosts, isNew, pause }: StoreReply, answers?: { paused: boolean; decider: Decider | 'host' }): void {
    const known = this.#known;
    const counted = isNew ? Math.max(hosts, known.hosts) : hosts;
    const isNews =
      pause.version > known.pause.version ||
      (pause.version === known.pause.version && pause.paused && !known.pause.paused);
    const isPauseUnsent = known.isPauseUnsent && answers?.paused !== true;
    if (!isNews && counted === known.hosts && isPauseUnsent === known.isPauseUnsent) return;
    this.#keep(
      { ...known, hosts: counted, pause: isNews ? pause : known.pause, isPauseUnsent },
      answers?.decider ?? 'host',
      `${pause.paused ? 'Paused every call' : 'Let calls run again'} for the team, from ${pause.by}`,
    );
  }

  /** `summary` is logged if this starts or ends the pause. */
  #keep(known: Remembered, by: Decider | 'host', summary: string): void {
    const before = { paused: this.isPaused, team: true };
    this.#known = known;
    const after = { paused: this.isPaused, team: true };
    // First, so that it holds even if it cannot be stored.
    this.#pause.holdForTeam(after.paused);
    const store = () =>
      known.store === ''
        ? forgetFact(this.#database, 'team')
        : writeFact(this.#database, 'team', JSON.stringify(known));
    const action = after.paused ? 'gate.pause' : 'gate.resume';
    try {
      if (before.paused === after.paused) store();
      else this.#audit.changePolicy({ action, summary, by, before, after }, store);
    } catch (error) {
      logFailure('store what it knows of the team', error);
      if (after.paused) this.#pauseHere();
    }
  }

  /** A host's own pause lasts even on a full disk. */
  #pauseHere(): void {
    try {
      this.#pause.pause('host');
    } catch (error) {
      logFailure('store the team’s pause', error);
    }
  }
}

function nothingOf(store: string): Remembered {
  const pause = { version: 0, paused: false, by: '' };
  return { store, id: randomUUID(), hosts: 0, pause, isPauseUnsent: false };
}
