import { countOf } from '#shared/count.ts';
import { matches } from '#shared/patterns.ts';
import type { CallerFacts } from '../policy/facts.ts';
import { CallSlots, MOST_QUEUED, type Eviction } from '../state/agents/call-slots.ts';
import type { Identities } from '../state/agents/identities.ts';
import { type Principal, describePrincipal, sharedIdOf } from '../state/agents/principal.ts';
import { RateBuckets } from '../state/agents/rate-buckets.ts';
import type { CallRecord } from './call-record.ts';
import type { Call, Target } from './call.ts';

type OverRate = CallerFacts['overRate'];

/** Two fewer than the sandbox has workers, so that one agent always leaves room for another. */
const MOST_SANDBOXED = 6;
/** A client's own tools are counted apart, since it reads files in bursts. */
const CLIENT_RATE_FACTOR = 10;

/** Counts each agent's calls: how many it makes a minute, and how many run at once. */
export class Throttle {
  readonly #identities: Identities;
  readonly #buckets = new RateBuckets();
  readonly #slots = new CallSlots();

  constructor(identities: Identities) {
    this.#identities = identities;
  }

  countCall(principal: Principal, { feature, clientTool }: Call, record: CallRecord): OverRate {
    if (clientTool) {
      const perMinute = CLIENT_RATE_FACTOR * principal.profile.ratePerMinute;
      return this.#count('client', principal, { perMinute, tools: null }, record);
    }
    // A client lists, completes and subscribes of its own accord, which must not use up the model's calls.
    const isCall = !feature || feature.method === 'prompts/get' || feature.method === 'resources/read';
    const limit = { perMinute: principal.profile.ratePerMinute, tools: null };
    return this.#count(isCall ? 'calls' : 'browsing', principal, limit, record);
  }

  countTool({ principal, tool }: Target, record: CallRecord): OverRate {
    for (const limit of principal.profile.toolRates) {
      const over = matches(limit.tools, tool.id) && this.#count('tools', principal, limit, record);
      if (over) return over;
    }
    return null;
  }

  /** Null if the call has to wait. Disposing of the slot makes room again. */
  tryTakeSlot(target: Target, call: Call): Disposable | null {
    if (call.gone?.aborted === true) return null;
    using slots = new DisposableStack();
    for (const [pool, most] of this.#poolsOf(target))
      if (!slots.use(this.#slots.tryTake(pool, most, evictionOf(call)))) return null;
    return slots.move();
  }

  /** Null if the caller cancels or goes away first. */
  async takeSlot(target: Target, call: Call): Promise<Disposable | null> {
    const until = call.gone ? AbortSignal.any([call.cancelled, call.gone]) : call.cancelled;
    using slots = new DisposableStack();
    for (const [pool, most] of this.#poolsOf(target))
      if (!slots.use(await this.#slots.take(pool, most, until, evictionOf(call)))) return null;
    return slots.move();
  }

  fullQueueOf(target: Target): number | null {
    return this.#poolsOf(target).some(([pool]) => this.#slots.isCrowded(pool)) ? MOST_QUEUED : null;
  }

  /** The narrow pool comes first, so that a call which waits in it holds up no proxied call. */
  #poolsOf({ principal, tool }: Target): [string, () => number][] {
    const id = sharedIdOf(principal);
    // The client runs its own, and may never report that one has ended.
    if (tool.client) return [];
    const all: [string, () => number] = [
      `all ${id}`,
      () => (this.#identities.byId(id) ?? principal).profile.maxConcurrent,
    ];
    return tool.source === 'local' ? [[`sandbox ${id}`, () => MOST_SANDBOXED], all] : [all];
  }

  #count(
    kind: string,
    principal: Principal,
    { perMinute, tools }: { perMinute: number; tools: string | null },
    record: CallRecord,
  ): OverRate {
    const key = JSON.stringify([kind, sharedIdOf(principal), tools]);
    const retryAfter = this.#buckets.take(key, perMinute);
    if (retryAfter === 0) return null;
    // A runaway loop is one event a minute, or it would bury every other.
    if (this.#buckets.take(`signal ${key}`, 1) === 0) {
      const limit = `${countOf(perMinute, 'call')}${tools ? ` of ${tools}` : ''} a minute`;
      record.signal('rate-limit', `${describePrincipal(principal)} went over its ${limit}`);
    }
    return { perMinute, tools, retryAfter };
  }
}

function evictionOf({ gone, evict }: Call): Eviction | undefined {
  return gone && evict && { gone, stop: evict };
}
