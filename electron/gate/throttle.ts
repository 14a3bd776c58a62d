import { countOf } from '#shared/count.ts';
import { matches } from '#shared/patterns.ts';
import type { CallerFacts } from '../policy/facts.ts';
import { CallSlots, MOST_QUEUED, type Eviction } from '../state/agents/call-slots.ts';
import { AUTHOR, EXEC_USER, type Identities } from '../state/agents/identities.ts';
import { type Principal, describePrincipal, sharedIdOf } from '../state/agents/principal.ts';
import { RateBuckets } from '../state/agents/rate-buckets.ts';
import type { StoreLink } from '../state/team/store-link.ts';
import type { Team } from '../state/team/team.ts';
import type { CallRecord } from './call-record.ts';
import type { Call, Target } from './call.ts';

type OverRate = CallerFacts['overRate'];

interface RateLimit {
  kind: 'calls' | 'browsing' | 'client' | 'tools';
  perMinute: number;
  tools: string | null;
}

/** Two fewer than the sandbox has workers, so that one agent always leaves room for another. */
const MOST_SANDBOXED = 6;
/** A client's own tools are counted apart, since it reads files in bursts. */
const CLIENT_RATE_FACTOR = 10;

/** Counts each agent's calls: how many it makes a minute, and how many run at once. */
export class Throttle {
  readonly #identities: Identities;
  readonly #team: Team;
  readonly #buckets = new RateBuckets();
  readonly #slots = new CallSlots();

  constructor(identities: Identities, team: Team) {
    this.#identities = identities;
    this.#team = team;
  }

  countCall(principal: Principal, call: Call, record: CallRecord): OverRate {
    return this.#count(principal, callLimitOf(principal, call), record);
  }

  countTool({ principal, tool }: Target, record: CallRecord): OverRate {
    for (const limit of toolLimitsOf(principal, tool.id)) {
      const over = this.#count(principal, limit, record);
      if (over) return over;
    }
    return null;
  }

  /** Null if the call is counted here. Test runs, chats and `exec` are one person's, under the same name on every host. */
  storeFor(principal: Principal, { credential }: Call): StoreLink | null {
    const { link } = this.#team;
    const isAgent =
      link && principal !== AUTHOR && !('chat' in credential) && sharedIdOf(principal) !== EXEC_USER.id;
    return isAgent ? link : null;
  }

  /** What `countCall` and `countTool` do, in one round trip. Ids differ between hosts, so these buckets go by name. */
  async countInStore(
    store: StoreLink,
    principal: Principal,
    call: Call,
    toolId: string | undefined,
    record: CallRecord,
  ): Promise<{ call: OverRate; tool: OverRate; toolId: string | undefined }> {
    const limits = [
      callLimitOf(principal, call),
      ...(toolId === undefined ? [] : toolLimitsOf(principal, toolId)),
    ];
    const shortfall = await store.take(
      limits.map(({ kind, tools, perMinute }) => ({
        key: JSON.stringify([kind, principal.name, principal.subject, tools]),
        perMinute,
      })),
    );
    if (!shortfall) return { call: null, tool: null, toolId };
    const { index, ...wait } = shortfall;
    const limit = limits[index];
    if (!limit) throw new Error('The shared store named a limit that it was not asked about.');
    // Going over a share says nothing of the agent.
    if (!wait.isFallback) this.#signal(principal, limit, record);
    const over = { perMinute: limit.perMinute, tools: limit.tools, ...wait };
    return index === 0 ? { call: over, tool: null, toolId } : { call: null, tool: over, toolId };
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

  #count(principal: Principal, limit: RateLimit, record: CallRecord): OverRate {
    const { perMinute, tools } = limit;
    const retryAfter = this.#buckets.take(localKeyOf(principal, limit), perMinute);
    if (retryAfter === 0) return null;
    this.#signal(principal, limit, record);
    return { perMinute, tools, retryAfter };
  }

  /** A runaway loop is one event a minute, or it would bury every other. */
  #signal(principal: Principal, limit: RateLimit, record: CallRecord): void {
    if (this.#buckets.take(`signal ${localKeyOf(principal, limit)}`, 1) !== 0) return;
    const rate = `${countOf(limit.perMinute, 'call')}${limit.tools ? ` of ${limit.tools}` : ''} a minute`;
    record.signal('rate-limit', `${describePrincipal(principal)} went over its ${rate}`);
  }
}

function callLimitOf({ profile }: Principal, { feature, clientTool }: Call): RateLimit {
  if (clientTool)
    return { kind: 'client', perMinute: CLIENT_RATE_FACTOR * profile.ratePerMinute, tools: null };
  // A client lists, completes and subscribes of its own accord, which must not use up the model's calls.
  const isCall = !feature || feature.method === 'prompts/get' || feature.method === 'resources/read';
  return { kind: isCall ? 'calls' : 'browsing', perMinute: profile.ratePerMinute, tools: null };
}

function toolLimitsOf({ profile }: Principal, toolId: string): RateLimit[] {
  return profile.toolRates
    .filter(({ tools }) => matches(tools, toolId))
    .map(({ tools, perMinute }) => ({ kind: 'tools', tools, perMinute }));
}

function localKeyOf(principal: Principal, { kind, tools }: RateLimit): string {
  return JSON.stringify([kind, sharedIdOf(principal), tools]);
}

function evictionOf({ gone, evict }: Call): Eviction | undefined {
  return gone && evict && { gone, stop: evict };
}
