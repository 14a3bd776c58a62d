import type { Decision, DecisionReason } from '#shared/decision.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import { decide, ruleOf } from '../policy/decide.ts';
import { CLIENT_SOURCE, type Facts, type RequestFacts } from '../policy/facts.ts';
import type { Recording } from '../snapshots/recordings.ts';
import { type Identities, AUTHOR } from '../state/agents/identities.ts';
import type { Principal } from '../state/agents/principal.ts';
import type { BoundCall } from '../state/approvals/inbox.ts';
import type { CallRecord } from './call-record.ts';
import { Refusal, type Call, type Target, boundCallOf } from './call.ts';
import type { CallNotes } from './effects/call-notes.ts';
import type { FactFinder } from './find-facts.ts';
import type { Prompts, Confirmed } from './prompts.ts';
import type { Throttle } from './throttle.ts';

/** The right to run one call now. It holds the call's slot, and records its changes to files, until it is disposed of. */
export interface Permit extends Target, AsyncDisposable {
  /** The arguments with masked text put back, which only the tool sees. */
  realArgs: Arguments;
  isApproved: boolean;
  /** The private sources that it reads. */
  sources: string[];
  /** It only follows links that the agent found. Told before it starts, which makes them known addresses. */
  isLink: boolean;
  /** Throws a `Refusal` if the agent may no longer use this tool, as after a wait in the middle of a call. */
  recheck(): Target;
  /** Ends its snapshot and frees its slot ahead of time. */
  release(): Promise<void>;
}

interface AuthorizerParts {
  identities: Identities;
  facts: FactFinder;
  throttle: Throttle;
  prompts: Prompts;
  notes: CallNotes;
}

/** Gathers the facts about a call, has `decide` judge them, and does the waiting that a decision calls for. */
export class Authorizer {
  readonly #parts: AuthorizerParts;

  constructor(parts: AuthorizerParts) {
    this.#parts = parts;
  }

  /** Throws a `Refusal` unless the call may run. The cheap facts come first, so that a flood costs little. */
  async authorize(call: Call, record: CallRecord): Promise<Permit> {
    const { facts, throttle, prompts } = this.#parts;
    record.step('identify');
    let principal = this.#identify(call, record);
    record.identified(principal);

    record.step('meter');
    const store = throttle.storeFor(principal, call);
    const counted =
      store &&
      (await throttle.countInStore(store, principal, call, this.#toolToCount(call, principal), record));
    if (counted) {
      // The token may have been revoked meanwhile, and the store may have told of a pause.
      principal = this.#identify(call, record);
      this.#enforce(facts.aboutHost(), principal, record);
    }
    this.#enforce(
      {
        ...facts.aboutHost(),
        overRate: counted ? counted.call : throttle.countCall(principal, call, record),
      },
      principal,
      record,
    );

    record.step('resolve');
    const confirmed =
      call.name === CONFIRM_TOOL_NAME && !call.clientTool ? prompts.redeem(principal, call.args) : undefined;
    if (typeof confirmed === 'string') return this.#deny({ badConfirmation: confirmed }, principal, record);
    const target = this.#resolve(call, principal, confirmed?.call, record);
    record.resolved(target);
    // A confirmation was counted when its call was first made.
    if (!confirmed) {
      const overRate = counted?.toolId === target.tool.id ? counted.tool : throttle.countTool(target, record);
      this.#enforce({ overRate }, principal, record);
    }

    record.step('check');
    return this.#decideUntilAllowed(call, target, confirmed, record);
  }

  /** After each wait the token, the profile, the tool or the exposure may have changed, so all is judged again. */
  async #decideUntilAllowed(
    call: Call,
    asked: Target,
    confirmed: Confirmed | undefined,
    record: CallRecord,
  ): Promise<Permit> {
    const { facts, throttle, prompts, notes } = this.#parts;
    const lookUpAgain = () => this.#resolve(call, this.#identify(call, record), boundCallOf(asked), record);
    await using held = new AsyncDisposableStack();
    let slot: Disposable | null = null;
    /** A string says why there is none. */
    let snapshot: Recording | string | undefined;
    async function release() {
      if (typeof snapshot === 'object') await snapshot.end();
      slot?.[Symbol.dispose]();
      slot = null;
      if (typeof snapshot === 'object') snapshot = undefined;
    }
    held.defer(release);
    let approval = confirmed?.approval;
    let isAbandoned = false;

    for (let target = asked; ; target = lookUpAgain()) {
      const snapshotFailure = typeof snapshot === 'string' ? snapshot : undefined;
      const {
        args,
        realArgs,
        restored,
        forRules,
        call: judged,
      } = facts.aboutArguments(target, { ...call, snapshotFailure });
      if (realArgs) approval ??= prompts.findOpen(target);
      record.judged(judged);
      if (approval) record.askedIn(approval.request);
      const decision = this.#enforce(
        {
          ...facts.aboutCall(target, judged, call.feature?.method),
          args,
          forRules,
          approval: approval?.facts(target, call) ?? null,
          isConfirmed: confirmed !== undefined,
          isCancelled: call.cancelled.aborted || isAbandoned,
        } satisfies RequestFacts,
        target.principal,
        record,
      );
      record.step('ask');

      if (decision.decision === 'ask') {
        approval ??= prompts.open(target, judged, decision, record);
        if (slot) await release();
        await prompts.wait(approval, target, call, record, lookUpAgain);
        continue;
      }
      approval?.use();
      slot ??= throttle.tryTakeSlot(target, call);
      if (!slot) {
        this.#enforce({ fullQueue: throttle.fullQueueOf(target) }, target.principal, record);
        record.wait('slot');
        slot = await throttle.takeSlot(target, call);
        isAbandoned = slot === null;
        continue;
      }

      const folders = snapshot === undefined ? notes.foldersToSnapshot(target, judged) : [];
      if (folders.length > 0) {
        snapshot = await notes.snapshot(
          target,
          folders,
          record.callId,
          AbortSignal.any([call.cancelled, ...(call.gone ? [call.gone] : [])]),
        );
        continue;
      }

      record.allowed(decision, confirmed !== undefined);
      if (approval?.request.question.askedFor.includes('many-deletions')) notes.approveDeletions(target);
      const isLink = notes.followsLinks(target);
      const sources = notes.noteSources(target, judged, call, record.callId);
      // In the same tick as the decision, so that a call beside this one already counts it as exposure.
      held.use(notes.noteStart(target, call, restored));
      const owned = held.move();
      return {
        ...target,
        realArgs: realArgs ?? target.args,
        isApproved: approval !== undefined || target.principal === AUTHOR,
        isLink,
        sources,
        recheck: lookUpAgain,
        release,
        [Symbol.asyncDispose]: () => owned.disposeAsync(),
      };
    }
  }

  #identify({ credential }: Call, record: CallRecord): Principal {
    const invalidCredential = 'chat' in credential ? 'chat' : 'token';
    return (
      this.#parts.identities.identify(credential) ?? this.#deny({ invalidCredential }, undefined, record)
    );
  }

  /** A look ahead, since the store is asked only once. A tool that the agent cannot reach uses up no tool's rate. */
  #toolToCount(call: Call, principal: Principal): string | undefined {
    if (principal.profile.toolRates.length === 0) return undefined;
    const facts = this.#parts.facts.aboutTool(call);
    return decide(facts, this.#parts.facts.policyFor(principal)).decision === 'deny'
      ? undefined
      : facts.tool?.id;
  }

  /** `bound` is the call as it was first made, if this is a later look at it. */
  #resolve(call: Call, principal: Principal, bound: BoundCall | undefined, record: CallRecord): Target {
    const facts = this.#parts.facts.aboutTool(call, bound);
    if (!facts.tool) return this.#deny(facts, principal, record);
    this.#enforce(facts, principal, record);
    return { principal, tool: facts.tool, args: bound?.args ?? call.args };
  }

  #enforce(facts: Facts, principal: Principal | undefined, record: CallRecord): Decision {
    const decision = decide(facts, this.#parts.facts.policyFor(principal));
    record.decided(decision);
    const [reason] = decision.reasons;
    if (decision.decision === 'deny' && reason) throw refusalFor(reason, facts);
    return decision;
  }

  /** For facts with which a call cannot go on. Should no rule deny them, it still fails closed. */
  #deny(facts: Facts, principal: Principal | undefined, record: CallRecord): never {
    this.#enforce(facts, principal, record);
    throw new Error('No rule covers it.');
  }
}

function refusalFor(reason: DecisionReason, facts: Facts): Refusal {
  const rule = ruleOf(reason);
  const { outcome = 'denied' } = rule;
  if (outcome === 'unreachable' && facts.tool?.source === CLIENT_SOURCE)
    return new Refusal('denied', `Gatehouse denied ${facts.name}. ${rule.says(reason)}`);
  // The same words whether or not it exists, so that an agent learns nothing of what it cannot reach.
  if (outcome === 'unreachable')
    return new Refusal(
      outcome,
      facts.method === 'tools/call' ? `Unknown tool: ${facts.name}` : 'Unknown prompt or resource.',
    );
  const { retryAfter } = reason;
  const message = rule.tellsAgent?.(reason, facts) ?? rule.says(reason);
  return new Refusal(
    outcome,
    message,
    retryAfter === undefined ? undefined : { 'gatehouse/retryAfter': retryAfter },
  );
}
