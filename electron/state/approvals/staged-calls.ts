import { STAGED_SECONDS } from '#shared/limits.ts';
import { Deadline } from '../../base/deadline.ts';
import { makeToken } from '../../base/tokens.ts';
import type { BoundCall } from './inbox.ts';

/** Calls in approval mode `confirm`, each waiting for its own agent to send the token back. */
export class StagedCalls {
  readonly #calls = new Map<string, BoundCall & { expiry: Deadline }>();

  countOf(principalId: string): number {
    this.sweep();
    return [...this.#calls.values()].filter((call) => call.principalId === principalId).length;
  }

  stage(call: BoundCall): string {
    const token = makeToken('confirm');
    this.#calls.set(token, { ...call, expiry: new Deadline(STAGED_SECONDS * 1000) });
    return token;
  }

  /** Good once. Another agent's try does not spend it. */
  take(principalId: string, token: string): BoundCall | undefined {
    this.sweep();
    const call = this.#calls.get(token);
    if (call?.principalId !== principalId) return undefined;
    this.#calls.delete(token);
    return call;
  }

  /** Drops those that have expired, and those for which `isStale` holds. */
  sweep(isStale: (call: BoundCall) => boolean = () => false): void {
    for (const [token, call] of this.#calls)
      if (call.expiry.hasPassed || isStale(call)) this.#calls.delete(token);
  }
}
