import type { Instance } from './instance.ts';

interface Own {
  instance: Instance;
  users: number;
  idle: NodeJS.Timeout | undefined;
}

/** The shared instance, which also supplies the definitions for review, and those that agents have to themselves. */
export class Instances {
  readonly shared: Instance;
  readonly #create: (principalId: string | null) => Instance;
  readonly #idleMs: number;
  readonly #own = new Map<string, Own>();
  readonly #closing = new Set<Promise<void>>();

  constructor(create: (principalId: string | null) => Instance, idleMs: number) {
    this.shared = create(null);
    this.#create = create;
    this.#idleMs = idleMs;
  }

  started(): Instance[] {
    const all = [this.shared, ...[...this.#own.values()].map((own) => own.instance)];
    return all.filter((instance) => instance.status().state !== 'stopped');
  }

  async withOwn<T>(principalId: string, work: (instance: Instance) => Promise<T>): Promise<T> {
    const own = this.#own.get(principalId) ?? {
      instance: this.#create(principalId),
      users: 0,
      idle: undefined,
    };
    this.#own.set(principalId, own);
    clearTimeout(own.idle);
    own.users++;
    try {
      return await work(own.instance);
    } finally {
      const isIdle = --own.users === 0 && own.instance.subscriptions.size === 0;
      if (isIdle && this.#own.get(principalId) === own)
        own.idle = setTimeout(() => void this.release(principalId), this.#idleMs).unref();
    }
  }

  async release(principalId: string): Promise<void> {
    const own = this.#own.get(principalId);
    if (!own) return;
    this.#own.delete(principalId);
    clearTimeout(own.idle);
    const closing = own.instance.close();
    this.#closing.add(closing);
    await closing;
    this.#closing.delete(closing);
  }

  async close(): Promise<void> {
    const released = [...this.#own.keys()].map((principalId) => this.release(principalId));
    await Promise.all([this.shared.close(), ...released, ...this.#closing]);
  }
}
