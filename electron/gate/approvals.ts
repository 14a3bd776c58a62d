import { isDeepStrictEqual } from 'node:util';
import type { AllowanceLength, AllowanceOffer, AskedFor, Decider } from '#shared/approval-views.ts';
import { riskIn } from '#shared/levels.ts';
import type { RuleDraft } from '#shared/user-rules.ts';
import type { Changes } from '../base/changes.ts';
import { UserError, logFailure } from '../base/user-error.ts';
import { decide } from '../policy/decide.ts';
import { obstacleTo } from '../policy/reach.ts';
import type { RunnableTool } from '../runtime/runnable-tool.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { Identities } from '../state/agents/identities.ts';
import { type Allowances, type Allowance } from '../state/approvals/allowances.ts';
import { boundaryFor } from '../state/approvals/call-boundary.ts';
import type { CallPaths } from '../state/approvals/call-paths.ts';
import {
  type Inbox,
  type ApprovalRequest,
  type BoundCall,
  type Question,
  isSameTool,
} from '../state/approvals/inbox.ts';
import type { StagedCalls } from '../state/approvals/staged-calls.ts';
import { TOO_MANY_SOURCES } from '../state/exposure/conversations.ts';
import type { Target, ToolSource } from './call.ts';
import type { JudgedCall } from './effects/call-effects.ts';
import type { FactFinder } from './find-facts.ts';
import { relatedTools } from './related-tools.ts';
import { draftFor } from './user-rules/draft.ts';
import type { RuledCall } from './user-rules/rule-facts.ts';

const SWEEP_MS = 5000;
const LONGEST_DRAFT = 4000;
const ALWAYS_ASKED: Partial<Record<AskedFor, string>> = {
  secret:
    'No allowance covers sending a secret. Give it to the server or tool as a secret, and not through the agent.',
  'protected-path': 'No allowance or rule covers a protected file, so each such call asks.',
  irreversible: 'No allowance or rule covers what cannot be taken back, so each such call asks.',
  'many-deletions': 'After this approval, this conversation is not asked about its deletions again.',
  'rule-ask': 'No allowance covers a call that your rule asks about. Change the rule to stop being asked.',
};

interface ApprovalsParts {
  inbox: Inbox;
  staged: StagedCalls;
  allowances: Allowances;
  identities: Identities;
  tools: ToolSource;
  facts: FactFinder;
  paths: CallPaths;
  mask: Mask;
}

export interface AllowanceChoice {
  length: AllowanceLength;
  /** From the prompt's offer. */
  siblings: string[];
}

/** Offers, gives and ends allowances, and keeps the waiting calls in step with them and with the policy. */
export class Approvals {
  readonly #parts: ApprovalsParts;

  constructor(parts: ApprovalsParts) {
    this.#parts = parts;
  }

  /** What a person could allow from this call's prompt, or why nothing. */
  offerFor(
    target: Target,
    call: JudgedCall,
    askedFor: AskedFor[],
  ): Pick<Question, 'allowance' | 'whyNoAllowance'> {
    const { tools, facts, paths, mask } = this.#parts;
    const { tool, args } = target;
    const none = (whyNoAllowance: string) => ({ allowance: null, whyNoAllowance });
    const [alwaysAsked] = askedFor.flatMap((rule) => ALWAYS_ASKED[rule] ?? []);
    if (alwaysAsked !== undefined) return none(alwaysAsked);
    const sources = facts.sourcesToAllow(target, call);
    if (sources.includes(TOO_MANY_SOURCES))
      return none(
        'This agent has read more private sources than an allowance can name. Start a new conversation.',
      );
    if (!tool.client && !tools.offer().has(tool.listing.name)) return none('Allowances cover only tools.');
    if (call.effect === 'destroy') return none('No allowance covers deleting.');
    const boundary = boundaryFor({ tool, args, ...call }, paths);
    if (!boundary)
      return none('An allowance needs a clear destination or a short command, and this call has neither.');
    if (mask.namesIn(JSON.stringify(boundary)).length > 0)
      return none('An allowance cannot name a destination that holds a secret.');
    const siblings = relatedTools(this.#parts, { target, call, boundary, askedFor }).map(
      ({ listing, posture }) => ({ name: listing.name, risk: riskIn(posture) }),
    );
    return { allowance: { boundary, leadsTo: paths.linkedFolders(tool, boundary), siblings, sources } };
  }

  /** A rule that the person could make from this call's prompt. It holds no secret. */
  ruleDraftFor(
    target: Target,
    call: JudgedCall,
    askedFor: AskedFor[],
    connection?: RuledCall['connection'],
  ): RuleDraft | null {
    const { facts, mask } = this.#parts;
    const draft = draftFor(facts.forRules(target, call, connection), askedFor);
    const text = JSON.stringify(draft);
    return maskCredentials(mask.text(text)) === text && text.length <= LONGEST_DRAFT ? draft : null;
  }

  /** Whether an allowance would let the same call run again, with no approval. */
  isCovered(request: ApprovalRequest): boolean {
    const { identities, facts } = this.#parts;
    const [principal, tool] = [identities.byId(request.principalId), this.#find(request)];
    if (!principal || !tool) return false;
    const target = { principal, tool, args: request.args };
    const checked = facts.aboutArguments(target);
    const { decision, reasons } = decide(
      {
        ...facts.aboutCall(target, checked.call),
        args: checked.args,
        forRules: checked.forRules,
        isConfirmed: true,
      },
      facts.policyFor(principal),
    );
    return decision === 'allow' && reasons.some(({ rule }) => rule === 'allowance');
  }

  /** An approved change to protected files is made here, since no call waits for it. */
  async answer(id: string, answer: Parameters<Inbox['decide']>[1]): Promise<void> {
    const { inbox } = this.#parts;
    const request = inbox.get(id);
    inbox.decide(id, answer);
    if (!request.change || !answer.approve) return;
    inbox.use(request);
    await request.change.apply();
  }

  /** Approves a request, and similar calls from now on, including those that already wait. */
  allow(request: ApprovalRequest, { length, siblings }: AllowanceChoice, by: Decider): Allowance {
    const { inbox, allowances, identities, paths } = this.#parts;
    const offer = this.#parts.tools.offer();
    const { boundary, leadsTo, sources } = requireOffer(request, siblings);
    const asked = this.#find(request);
    const isAsShown =
      asked &&
      isDeepStrictEqual(request.paths, paths.ofCall(asked, request.args)) &&
      isDeepStrictEqual(leadsTo, paths.linkedFolders(asked, boundary));
    if (!isAsShown)
      throw new UserError(
        'A path in this call leads somewhere else than when it was made. Deny it, and let the agent call again.',
      );
    const principal = identities.byId(request.principalId);
    if (!principal) throw new UserError('That agent no longer exists.');
    const tools = [asked, ...siblings.flatMap((name) => offer.get(name) ?? [])];
    const allowance = allowances.add(
      { principal, tools, boundary, sources, answers: request.question.askedFor, length },
      by,
    );

    inbox.decide(request.id, { approve: true, by, note: '', allowanceId: allowance.id });
    for (const other of inbox.waiting()) {
      if (
        other.principalId === principal.id &&
        other.host === undefined &&
        !other.change &&
        this.isCovered(other)
      )
        inbox.decide(other.id, { approve: true, by, note: coveredBy(allowance.id) });
    }
    return allowance;
  }

  /** Also takes back the approvals that it gave and no call has used yet. */
  withdraw(id: string, by: Decider): void {
    this.#parts.allowances.withdraw(id, by);
    this.#parts.inbox.cancelWhere(({ note }) => note === coveredBy(id), 'Its allowance was withdrawn.');
  }

  /** Clears away what has expired or no longer applies. No guard depends on it: each call is judged when it is made. */
  keepSwept(changes: Changes): Disposable {
    const timer = setInterval(() => this.#sweep(), SWEEP_MS).unref();
    const stopListening = changes.listen(['tools', 'agents'], () => this.#sweep());
    return {
      [Symbol.dispose]() {
        clearInterval(timer);
        stopListening();
      },
    };
  }

  #sweep(): void {
    const { inbox, staged, allowances, facts } = this.#parts;
    try {
      if (facts.aboutHost().isPaused) inbox.cancelWhere(() => true, 'Gatehouse was paused.');
      inbox.cancelWhere(
        (request) => !this.#couldRun(request),
        'The tool or the agent changed while the call waited.',
      );
      inbox.sweep();
      staged.sweep((call) => this.#find(call)?.setup !== call.setup);
      allowances.sweep((allowance) => !this.#stillApplies(allowance));
    } catch (error) {
      logFailure('clear away expired approvals', error);
    }
  }

  #couldRun(request: ApprovalRequest): boolean {
    if (request.change) return true;
    const profile = this.#parts.identities.byId(request.principalId)?.profile;
    const tool = this.#find(request);
    if (!profile || !tool || Date.now() >= (profile.expiresAt ?? Infinity)) return false;
    return isSameTool(request, tool) && obstacleTo(tool, profile) === null;
  }

  /** An allowance ends with its agent, or once none of its tools is what was allowed. */
  #stillApplies(allowance: Allowance): boolean {
    const { identities, tools, allowances } = this.#parts;
    return (
      identities.byId(allowance.principalId) !== undefined &&
      allowance.tools.some(({ name, setup, isClients }) => {
        if (isClients) return true;
        // From format 1, and yet to be bound. It covers nothing until then.
        if (setup === undefined) return true;
        const tool = tools.offer().get(name);
        return tool && tool.withheld?.changed !== true && allowances.appliesTo(allowance, tool);
      })
    );
  }

  #find({ toolName: name, clientTool }: BoundCall): RunnableTool | undefined {
    const { tools } = this.#parts;
    return clientTool ?? tools.offer().get(name) ?? tools.features().find(({ id }) => id === name);
  }
}

function coveredBy(id: string): string {
  return `Covered by the allowance ${id}.`;
}

export function requireOffer({ question, toolName }: ApprovalRequest, siblings: string[]): AllowanceOffer {
  const offer = question.allowance;
  if (!offer)
    throw new UserError(
      `This call of ${toolName} can only be approved once. ${question.whyNoAllowance ?? ''}`.trim(),
    );
  const unknown = siblings.find((name) => !offer.siblings.some((sibling) => sibling.name === name));
  if (unknown === undefined) return offer;
  const choices = offer.siblings.map(({ name }) => name).join(', ') || 'none';
  throw new UserError(`${unknown} cannot be allowed together with ${toolName}. These can: ${choices}.`);
}
