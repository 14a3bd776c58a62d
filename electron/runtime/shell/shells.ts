import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../base/user-error.ts';
import type { OsSandbox } from '../sandbox/os-sandbox.ts';
import type { ProtectedChange } from '../sandbox/protected-files.ts';
import { Shell, type ShellSetup } from './shell.ts';

const IDLE_MS = 15 * 60_000;

interface Kept {
  owner: string;
  setup: ShellSetup;
  starting: Promise<Shell>;
  shell?: Shell;
  idle: NodeJS.Timeout;
}

/** A shell for each conversation, started at its first command. */
export class Shells {
  readonly #sandbox: OsSandbox;
  readonly #kept = new Map<string, Kept>();
  readonly #thaws = new Set<Promise<void>>();
  #isClosed = false;

  constructor(sandbox: OsSandbox) {
    this.#sandbox = sandbox;
    Shell.removeTemporaryFiles(sandbox);
  }

  /** One that no longer hides every secret is replaced, which ends what it had running. */
  async of(owner: string, setup: ShellSetup, onPutBack: (change: ProtectedChange) => void): Promise<Shell> {
    const key = setup.grants.write.length > 0 ? owner : `${owner}, read only`;
    for (let kept = this.#kept.get(key); kept; kept = this.#kept.get(key)) {
      kept.idle.refresh();
      const shell = await kept.starting.catch(() => undefined);
      if (shell && isDeepStrictEqual(kept.setup, setup) && (await shell.isUsable())) return shell;
      if (this.#kept.get(key) === kept) await this.#end(key);
    }
    if (this.#isClosed) throw new UserError('Gatehouse is stopping.');
    const idle = setTimeout(
      () => void (kept.shell?.isBusy === true ? idle.refresh() : this.#end(key)),
      IDLE_MS,
    ).unref();
    const starting = Shell.start(this.#sandbox, setup, onPutBack).then(async (shell) => {
      kept.shell = shell;
      // It was not there to be frozen.
      await Promise.all(this.#thaws);
      return shell;
    });
    const kept: Kept = { owner, setup, starting, idle };
    this.#kept.set(key, kept);
    return starting;
  }

  freezeAll(): Disposable {
    const frozen = new DisposableStack();
    const thaw = Promise.withResolvers<void>();
    this.#thaws.add(thaw.promise);
    frozen.defer(() => {
      this.#thaws.delete(thaw.promise);
      thaw.resolve();
    });
    for (const { shell } of this.#kept.values()) frozen.use(shell?.freeze());
    return frozen;
  }

  async closeWhere(isOver: (owner: string) => boolean): Promise<void> {
    const over = [...this.#kept].filter(([, { owner }]) => isOver(owner));
    await Promise.all(over.map(([key]) => this.#end(key)));
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.closeWhere(() => true);
  }

  async #end(key: string): Promise<void> {
    const kept = this.#kept.get(key);
    this.#kept.delete(key);
    clearTimeout(kept?.idle);
    await kept?.starting.then(
      (shell) => shell.close(),
      () => undefined,
    );
  }
}
