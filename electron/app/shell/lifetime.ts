import { app, BaseWindow, dialog } from 'electron';
import { messageOf, UserError } from '../../base/user-error.ts';

const CLOSE_DEADLINE_MS = 10_000;

/** Every way in which the app ends. Each closes the host first. */
export class Lifetime {
  #close: () => Promise<void> = () => Promise.resolve();
  #isEnding = false;
  /** While this holds, the command that started the app reports a failure, and a dialog would hide it. */
  isAwaited = () => false;

  /** Call it after `ready`. */
  closeAtEnd(close: () => Promise<void>, platform = process.platform): void {
    this.#close = close;
    app.on('will-quit', (event) => {
      event.preventDefault();
      void this.#end();
    });
    if (platform !== 'win32') return;
    // Windows tells only windows of a shutdown, and ours may be closed. It ends the process right after
    // `session-end`, or at once if an unseen window objects, so closing starts with the question before.
    new BaseWindow({ show: false }).on('query-session-end', () => void this.#end());
  }

  fail(error: unknown): Promise<void> {
    const stack = error instanceof Error && !(error instanceof UserError) ? error.stack : undefined;
    process.stderr.write(`error: ${messageOf(error)}\n${stack ? `${stack}\n` : ''}`);
    return this.#end(stack ?? messageOf(error));
  }

  async #end(failure?: string): Promise<void> {
    if (this.#isEnding) return;
    this.#isEnding = true;
    const deadline = setTimeout(() => app.exit(1), CLOSE_DEADLINE_MS);
    try {
      await this.#close();
    } catch (error) {
      process.stderr.write(`error: ${messageOf(error)}\n`);
      return app.exit(1);
    } finally {
      clearTimeout(deadline);
    }
    if (failure === undefined) return app.exit(0);
    if (!this.isAwaited()) {
      // On Linux no dialog appears before `ready`.
      await app.whenReady();
      // The dialog blocks this process, so by now it must hold nothing that a new start needs.
      app.releaseSingleInstanceLock();
      dialog.showErrorBox('Gatehouse has stopped', failure);
    }
    app.exit(1);
  }
}
