import { isDeepStrictEqual } from 'node:util';
import type { AllowanceLength, AllowanceOffer, AskedFor, Decider } from '#shared/approval-views.ts';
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
import { type Inbox, type ApprovalRequest, type BoundCall, isSameTool } from '../state/approvals/inbox.ts';
import type { StagedCalls } from '../state/approvals/staged-calls.ts';
import { TOO_MANY_SOURCES } from '../state/exposure/conversations.ts';
import type { Target, ToolSource } from './call.ts';
import type { JudgedCall } from './effects/call-effects.ts';
import type { FactFinder } from './find-facts.ts';
import { availableTools } from './tool-list.ts';
import { draftFor } from './user-rules/draft.ts';
import type { RuledCall } from './user-rules/rule-facts.ts';

const SWEEP_MS = 5000;
const LONGEST_DRAFT = 4000;
const ALWAYS_ASKED = new Set<AskedFor>([
  'secret',
  'protected-path',
  'irreversible',
  'many-deletions',
  'rule-ask',
]);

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

  /** What a person could allow from this call's prompt. */
  offerFor(target: Target, call: JudgedCall, askedFor: AskedFor[]): AllowanceOffer | null {
    const { tools, facts, paths, mask } = this.#parts;
    const { principal, tool, args } = target;
    const sources = facts.sourcesToAllow(target, call);
    const isAlwaysAsked =
      askedFor.some((rule) => ALWAYS_ASKED.has(rule)) || sources.includes(TOO_MANY_SOURCES);
    if (isAlwaysAsked || (!tool.client && !tools.offer().has(tool.listing.name))) return null;
    const boundary = boundaryFor({ tool, args, ...call }, paths);
    if (!boundary || mask.namesIn(JSON.stringify(boundary)).length > 0) return null;
    const siblings = (
      boundary.some(({ kind }) => kind === 'command') ? [] : availableTools(tools.offer(), principal.profile)
    )
      .filter((other) => other !== tool && isRelated(other, tool, call))
      .map(({ listing, posture: { inherent, effective, reasons } }) => ({
        name: listing.name,
        risk: { inherent, effective, reasons },
      }));
    return { boundary, leadsTo: paths.linkedFolders(tool, boundary), siblings, sources };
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

    inbox.decide(request.id, { approve: true, by, note: '' });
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

/** The tools that one piece of work may also need. An allowance for a read never brings writes with it. */
function isRelated({ source, posture }: RunnableTool, asked: RunnableTool, call: JudgedCall): boolean {
  if (source !== asked.source || posture.effect === 'execute') return false;
  // A person who asked to see each call of one tool does not lose that by allowing another.
  if (posture.approval === 'human' && asked.posture.approval !== 'human') return false;
  // A push that could be forced is such a tool. Its calls that do destroy are never covered.
  if (posture.effect === 'destroy')
    return (
      posture.isContained && posture.approval !== 'human' && call.host !== undefined && call.effect !== 'read'
    );
  if (posture.effect === asked.posture.effect) return true;
  const isBrowsing = asked.machine?.isBrowser === true;
  const isOrdinary =
    posture.effect === 'write' ? call.effect !== 'read' || isBrowsing : posture.effect === 'read';
  const couldAsk =
    posture.effect === 'write' || posture.labels.includes('outbound') || call.host !== undefined;
  return source !== 'local' && posture.approval !== 'human' && isOrdinary && couldAsk;
}

function coveredBy(id: string): string {
  return `Covered by the allowance ${id}.`;
}

export function requireOffer({ question, toolName }: ApprovalRequest, siblings: string[]): AllowanceOffer {
  const offer = question.allowance;
  if (!offer) {
    throw new UserError(
      `This call of ${toolName} can only be approved once. An allowance needs a clear destination, ` +
        'and never covers deleting, sending a secret or what cannot be taken back.',
    );
  }
  const unknown = siblings.find((name) => !offer.siblings.some((sibling) => sibling.name === name));
  if (unknown === undefined) return offer;
  const choices = offer.siblings.map(({ name }) => name).join(', ') || 'none';
  throw new UserError(`${unknown} cannot be allowed together with ${toolName}. These can: ${choices}.`);
}
