import type { RepeatedFailure } from '#shared/agent-views.ts';
import type { Changes } from '../../base/changes.ts';

/** A second and third try are reasonable. */
export const TOLD_FROM = 4;
const FORGOTTEN_AFTER_MS = 10 * 60_000;
const KEPT_FOR_A_PRINCIPAL = 20;

/** Counts how often a principal has made the very same call and seen it fail. */
export class RepeatedFailures {
  readonly #changes: Changes;
  readonly #byPrincipal = new Map<string, Map<string, RepeatedFailure>>();

  constructor(changes: Changes) {
    this.#changes = changes;
  }

  /** Returns how many times in a row this call has failed. */
  failed(principalId: string, callKey: string, tool: string): number {
    this.#sweep();
    const failures = this.#byPrincipal.get(principalId) ?? new Map<string, RepeatedFailure>();
    const times = (failures.get(callKey)?.times ?? 0) + 1;
    failures.delete(callKey);
    failures.set(callKey, { tool, times, lastAt: Date.now() });
    const [oldest = callKey] = failures.keys();
    if (failures.size > KEPT_FOR_A_PRINCIPAL) failures.delete(oldest);
    this.#byPrincipal.set(principalId, failures);
    if (times === TOLD_FROM) this.#changes.announce('agents');
    return times;
  }

  /** The key is asked for only if it could matter, since making one costs a hash of the arguments. */
  succeeded(principalId: string, tool: string, callKey: () => string): void {
    const failures = this.#byPrincipal.get(principalId);
    if (!failures?.values().some((failure) => failure.tool === tool)) return;
    if (failures.delete(callKey())) this.#changes.announce('agents');
  }

  latestOf(principalId: string): RepeatedFailure | null {
    this.#sweep();
    return (
      [...(this.#byPrincipal.get(principalId)?.values() ?? [])].findLast(({ times }) => times >= TOLD_FROM) ??
      null
    );
  }

  #sweep(): void {
    for (const [principalId, failures] of this.#byPrincipal) {
      for (const [key, { lastAt }] of failures)
        if (Date.now() - lastAt > FORGOTTEN_AFTER_MS) failures.delete(key);
      if (failures.size === 0) this.#byPrincipal.delete(principalId);
    }
  }
}
