import type { StartMessage } from '../protocol.ts';
import type { GuestCall } from './guest-call.ts';
import { preloadableModuleOf } from './tool-source.ts';

const MOST_PRELOADED = 4;
const KEPT_MS = 5 * 60_000;

interface Preloaded {
  spare: GuestCall;
  expiry: NodeJS.Timeout;
}

/**
 * Isolates that have served no call. One is empty. The others have each loaded the packages of a recently called tool,
 * which takes longer than the rest of a call.
 */
export class SpareIsolates {
  readonly #make: () => GuestCall;
  #empty: GuestCall | undefined;
  readonly #preloaded = new Map<object, Preloaded>();
  readonly #failedToPreload = new WeakSet();
  #loading: { module: object; done: Promise<void> } | undefined;

  constructor(make: () => GuestCall) {
    this.#make = make;
  }

  async take(start: StartMessage): Promise<GuestCall> {
    const module = preloadableModuleOf(start);
    // One tool's packages never run beside another tool's call.
    if (this.#loading && this.#loading.module !== module) this.#remove(this.#loading.module)?.discard();
    await this.#loading?.done;
    const spare = (module && this.#remove(module)) ?? this.#empty ?? this.#make();
    if (spare === this.#empty) this.#empty = undefined;
    return spare;
  }

  async refill(): Promise<void> {
    await (this.#empty ??= this.#make()).prepared;
  }

  /** For the next call of the tool that this message started. */
  preloadAfter(start: StartMessage): void {
    const next = { ...start, module: undefined };
    const module = preloadableModuleOf(next);
    if (!module || this.#failedToPreload.has(module)) return;
    const [oldest] = this.#preloaded.keys();
    if (oldest && this.#preloaded.size >= MOST_PRELOADED) this.#remove(oldest)?.discard();
    const spare = this.#make();
    this.#preloaded.set(module, {
      spare,
      expiry: setTimeout(() => this.#remove(module)?.discard(), KEPT_MS),
    });
    const done = spare.preload(next).then((isLoaded) => {
      this.#loading = undefined;
      if (isLoaded || !this.#remove(module)) return;
      spare.discard();
      this.#failedToPreload.add(module);
    });
    this.#loading = { module, done };
  }

  #remove(module: object): GuestCall | undefined {
    const { spare, expiry } = this.#preloaded.get(module) ?? {};
    clearTimeout(expiry);
    this.#preloaded.delete(module);
    return spare;
  }
}
