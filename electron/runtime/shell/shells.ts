import { isDeepStrictEqual } from 'node:util';
import type { OsSandbox } from '../sandbox/os-sandbox.ts';
import type { ProtectedChange } from '../sandbox/protected-files.ts';
import { Shell, type ShellSetup } from './shell.ts';

const IDLE_MS = 15 * 60_000;

interface Kept {
  setup: ShellSetup;
  starting: Promise<Shell>;
  shell?: Shell;
  idle: NodeJS.Timeout;
}

/** A shell for each conversation, started at its first command. */
export class Shells {
  readonly #sandbox: OsSandbox;
  readonly #kept = new Map<string, Kept>();

  constructor(sandbox: OsSandbox) {
    this.#sandbox = sandbox;
  }

  /** One that no longer hides every secret is replaced, which ends what it had running. */
  async of(key: string, setup: ShellSetup, onPutBack: (change: ProtectedChange) => void): Promise<Shell> {
    for (let kept = this.#kept.get(key); kept; kept = this.#kept.get(key)) {
      kept.idle.refresh();
      const shell = await kept.starting.catch(() => undefined);
      if (shell && isDeepStrictEqual(kept.setup, setup) && (await shell.isUsable())) return shell;
      if (this.#kept.get(key) === kept) await this.close(key);
    }
    const idle = setTimeout(
      () => void (kept.shell?.isBusy === true ? idle.refresh() : this.close(key)),
      IDLE_MS,
    ).unref();
    const kept: Kept = { setup, starting: Shell.start(this.#sandbox, setup, onPutBack), idle };
    this.#kept.set(key, kept);
    return (kept.shell = await kept.starting);
  }

  freezeAll(): Disposable {
    const frozen = new DisposableStack();
    for (const { shell } of this.#kept.values()) frozen.use(shell?.freeze());
    return frozen;
  }

  async close(key: string): Promise<void> {
    const kept = this.#kept.get(key);
    this.#kept.delete(key);
    clearTimeout(kept?.idle);
    await kept?.starting.then(
      (shell) => shell.close(),
      () => undefined,
    );
  }

  async closeWhere(isOver: (key: string) => boolean): Promise<void> {
    await Promise.all([...this.#kept.keys()].filter(isOver).map((key) => this.close(key)));
  }
}
