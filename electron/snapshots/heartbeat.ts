import { statSync, utimesSync, writeFileSync } from 'node:fs';

const BEAT_MS = 50;

/** Keeps a file's time current while calls run. After a crash it tells their changes from those made since. */
export class Heartbeat {
  /** When the last run was last known to be alive, at the latest. */
  readonly stoppedAt: number;
  readonly #path: string;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string) {
    this.#path = path;
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) writeFileSync(path, '', { mode: 0o600 });
    this.stoppedAt = (stats?.mtimeMs ?? 0) + 2 * BEAT_MS;
  }

  set isOn(isOn: boolean) {
    clearInterval(this.#timer);
    if (!isOn) return;
    this.#beat();
    this.#timer = setInterval(() => this.#beat(), BEAT_MS).unref();
  }

  #beat(): void {
    try {
      utimesSync(this.#path, new Date(), new Date());
    } catch {
      // More changes then count as made after the call, which is the safe side.
    }
  }
}
