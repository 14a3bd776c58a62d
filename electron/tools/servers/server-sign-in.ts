import { setTimeout } from 'node:timers/promises';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { Connection } from '../../runtime/connections/contract.ts';

const WAIT_MS = 10 * 60_000;

/** One sign-in to a server, from opening its page until the browser comes back. */
export class ServerSignIn {
  readonly #connection: () => Connection;
  /** Resolves with why it failed, or null. */
  #attempt: PromiseWithResolvers<string | null> | undefined;

  constructor(connection: () => Connection) {
    this.#connection = connection;
  }

  async begin(): Promise<string | null> {
    const url = await this.#connection().beginSignIn();
    this.#attempt?.resolve('A newer sign-in took its place.');
    this.#attempt = url === null ? undefined : Promise.withResolvers();
    return url;
  }

  /** False if the callback is not this server's. */
  async finish(callback: URLSearchParams): Promise<boolean> {
    const attempt = this.#attempt;
    if (!attempt) return false;
    try {
      const ours = await this.#connection().finishSignIn(callback);
      if (ours) attempt.resolve(null);
      return ours;
    } catch (error) {
      attempt.resolve(messageOf(error));
      throw error;
    }
  }

  async ended(callerLeft: AbortSignal): Promise<void> {
    const tooLate = setTimeout(WAIT_MS, 'Nobody signed in within ten minutes.', {
      ref: false,
      signal: callerLeft,
    });
    const failure = await Promise.race([this.#attempt?.promise ?? null, tooLate]);
    if (failure !== null) throw new UserError(`The sign-in failed. ${failure}`);
  }
}
