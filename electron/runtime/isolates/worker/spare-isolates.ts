import type { StartMessage } from '../protocol.ts';
import type { GuestCall } from './guest-call.ts';
import type { ToolSource } from './strip-types.ts';
import { keptSourceOf } from './tool-source.ts';

const MOST_PRELOADED = 4;
const KEPT_MS = 5 * 60_000;

/**
 * Isolates that have served no call. One is empty. The others have each loaded the packages of a recently called tool,
 * which takes longer than the rest of a call.
 */
export class SpareIsolates {
  readonly #make: () => GuestCall;
  #empty: GuestCall | undefined;
  readonly #preloaded = new Map<ToolSource, { spare: GuestCall; expiry: NodeJS.Timeout }>();

  constructor(make: () => GuestCall) {
    this.#make = make;
  }

  take(start: StartMessage): GuestCall {
    const source = keptSourceOf(start);
    const spare = (source && this.#remove(source)) ?? this.#empty ?? this.#make();
    if (spare === this.#empty) this.#empty = undefined;
    return spare;
  }

  async refill(): Promise<void> {
    await (this.#empty ??= this.#make()).prepared;
  }

  /** For the next call of the tool that this message started. */
  async preloadAfter(start: StartMessage): Promise<void> {
    const next = { ...start, module: undefined };
    const source = keptSourceOf(next);
    if (!source) return;
    const spare = this.#make();
    source.canPreload = await spare.preload(next);
    if (!source.canPreload) return spare.discard();
    const [oldest] = this.#preloaded.keys();
    if (oldest && this.#preloaded.size >= MOST_PRELOADED) this.#remove(oldest)?.discard();
    this.#preloaded.set(source, {
      spare,
      expiry: setTimeout(() => this.#remove(source)?.discard(), KEPT_MS),
    });
  }

  #remove(source: ToolSource): GuestCall | undefined {
    const { spare, expiry } = this.#preloaded.get(source) ?? {};
    clearTimeout(expiry);
    this.#preloaded.delete(source);
    return spare;
  }
}
