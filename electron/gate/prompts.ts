import type { AskedFor } from '#shared/approval-views.ts';
import { placesIn } from '#shared/argument-places.ts';
import { boundaryOf } from '#shared/boundary.ts';
import type { Decision } from '#shared/decision.ts';
import { isRecord } from '#shared/is-record.ts';
import { riskIn } from '#shared/levels.ts';
import { STAGED_SECONDS } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import { cutText } from '../audit/abridge.ts';
import { describeReason } from '../policy/decide.ts';
import { describeSource } from '../policy/describe-source.ts';
import type { ConnectionFacts } from '../policy/facts.ts';
import type { SecretList } from '../runtime/sandbox/secret-list.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { Principal } from '../state/agents/principal.ts';
import type { CallPaths } from '../state/approvals/call-paths.ts';
import type { Inbox, BoundCall, ApprovalRequest, Question } from '../state/approvals/inbox.ts';
import type { StagedCalls } from '../state/approvals/staged-calls.ts';
import type { Conversations } from '../state/exposure/conversations.ts';
import type { Exposures } from '../state/exposure/exposures.ts';
import type { Journal } from '../state/exposure/journal.ts';
import type { Approvals } from './approvals.ts';
import { askInClient } from './ask-in-client.ts';
import { CallApproval } from './call-approval.ts';
import type { CallRecord } from './call-record.ts';
import { boundCallOf, Refusal, type Call, type Target } from './call.ts';
import type { JudgedCall } from './effects/call-effects.ts';
import type { PrivateSources } from './effects/private-sources.ts';
import { previewOf } from './effects/write-preview.ts';
import { reportWaiting } from './report-waiting.ts';

const MOST_SIGHTINGS = 5;
const SHORTEST_TELLING_VALUE = 4;
const PLACE_NAMES = { recipient: 'recipient', origin: 'host', repository: 'repository' };

interface PromptsParts {
  inbox: Inbox;
  staged: StagedCalls;
  approvals: Approvals;
  paths: CallPaths;
  exposures: Exposures;
  conversations: Conversations;
  sources: PrivateSources;
  secretList: SecretList;
  mask: Mask;
}

/** What the token of a `confirm_action` stands for. A staged call has no approval. */
export interface Confirmed {
  call: BoundCall;
  approval?: CallApproval;
}

/** Acts on an `ask`: puts the call to a person, or stages it for the agent to confirm. */
export class Prompts {
  readonly #parts: PromptsParts;

  constructor(parts: PromptsParts) {
    this.#parts = parts;
  }

  redeem({ id }: Principal, { token, ...others }: Arguments): Confirmed | 'malformed' | 'unknown' {
    if (typeof token !== 'string' || Object.keys(others).length > 0) return 'malformed';
    const request = this.#parts.inbox.findByToken(id, token);
    // The token of a connection runs its call again, and that is judged like any other.
    if (request?.host !== undefined)
      return request.state === 'waiting' || request.state === 'approved' ? { call: request } : 'unknown';
    if (request) return { call: request, approval: this.#shareIn(request) };
    const call = this.#parts.staged.take(id, token);
    return call ? { call } : 'unknown';
  }

  /** With `host`, for a connection of the call, and not the call itself. */
  findOpen(target: Target, host?: string): CallApproval | undefined {
    return this.#parts.inbox
      .openFor(boundCallOf(target))
      .filter((request) => request.host === host && !request.change)
      .map((request) => this.#shareIn(request))
      .find((approval) => !approval.facts(target).havePathsMoved);
  }

  /** A call that only its agent need confirm ends here, as staged. */
  open(target: Target, judged: JudgedCall, decision: Decision, record: CallRecord): CallApproval {
    const { inbox, staged, paths } = this.#parts;
    const call = boundCallOf(target);
    if (decision.reasons.some(({ rule }) => rule === 'confirm')) throw stagedAnswer(call, staged.stage(call));
    record.signalFlowGuard(decision);
    const request = inbox.add(
      { ...call, paths: paths.ofCall(target.tool, target.args) },
      this.#questionFor(target, judged, decision),
    );
    record.askedIn(request);
    return this.#shareIn(request);
  }

  openForConnection(
    target: Target,
    judged: JudgedCall,
    connection: ConnectionFacts,
    decision: Decision,
    record: CallRecord,
  ): CallApproval {
    const { inbox, paths } = this.#parts;
    record.signalFlowGuard(decision);
    const call = {
      ...boundCallOf(target),
      host: connection.host,
      paths: paths.ofCall(target.tool, target.args),
    };
    return this.#shareIn(inbox.add(call, this.#questionFor(target, judged, decision, connection)));
  }

  /** Holds the call while a person decides. One that has been held already ends here, as pending. */
  async wait(
    approval: CallApproval,
    target: Target,
    call: Call,
    record: CallRecord,
    lookUpAgain: () => Target,
  ): Promise<void> {
    const { inbox, mask } = this.#parts;
    const { request } = approval;
    if (approval.hasWaited || request.state !== 'waiting') throw pendingAnswer(request, call);
    approval.hasWaited = true;
    record.wait('approval');
    await askInClient(inbox, mask, { request, target, call, lookUpAgain });
    await this.hold(request, call, target.principal.profile.holdSeconds, call.gone);
    if (call.cancelled.aborted)
      inbox.cancelWhere((open) => open === request && open.callers === 0, 'The agent cancelled the call.');
  }

  async hold(
    request: ApprovalRequest,
    call: Call,
    seconds: number,
    until: AbortSignal | undefined,
  ): Promise<void> {
    if (request.state !== 'waiting') return;
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), seconds * 1000);
    const stopReporting = reportWaiting(call, 'Waiting for the user to approve this call in Gatehouse');
    await this.#parts.inbox.hold(
      request,
      AbortSignal.any([over.signal, call.cancelled, ...(until ? [until] : [])]),
    );
    clearTimeout(timer);
    stopReporting();
  }

  #shareIn(request: ApprovalRequest): CallApproval {
    return new CallApproval(request, this.#parts.inbox, this.#parts.paths);
  }

  #questionFor(
    target: Target,
    judged: JudgedCall,
    decision: Decision,
    connection?: ConnectionFacts,
  ): Question {
    const { approvals, exposures, conversations, sources, paths, secretList, mask } = this.#parts;
    const { principal, tool, args } = target;
    const { posture, listing } = tool;
    const reasons = decision.reasons.filter(({ watched }) => !watched);
    const askedFor = reasons.map(({ rule }) => (rule === 'credential' ? 'secret' : rule) as AskedFor);
    const message = tool.promptTemplate.replace(/\{toolName\}|\{args\}/g, (slot) =>
      slot === '{args}' ? JSON.stringify(args) : listing.name,
    );
    const shown = mask.fields(args);
    const privateText = judged.leavesMachine
      ? conversations.textsOf(principal).quotedIn(textsIn(shown), sources.writtenBy(target, judged))
      : [];
    const preview = tool.client?.patch ?? previewOf(target, paths, secretList);
    return {
      agent: principal.name,
      subject: principal.subject ?? null,
      description: listing.description ?? '',
      risk: riskIn(posture),
      reasons: [
        ...reasons.map(describeReason),
        ...describeSightings(exposures.journalOf(principal), shown),
        ...privateText
          .slice(0, MOST_SIGHTINGS)
          .map(({ source, text }) => `The arguments quote ${source}: “${cutText(text, 200)}”`),
      ],
      askedFor,
      exposed: askedFor.includes('exposure') && exposures.sourcesOf(principal).length > 0,
      preview: preview && maskCredentials(mask.text(preview)),
      privateText,
      message: mask.text(message),
      ruleDraft: approvals.ruleDraftFor(target, judged, askedFor, connection),
      ...approvals.offerFor(target, judged, askedFor),
    };
  }
}

/** A path is in many results, and is no quotation. */
function textsIn(args: Arguments): string[] {
  const paths = placesIn(args).filter(({ role }) => role === 'file' || role === 'folder');
  const isPath = new Set(paths.map(({ text }) => text));
  return stringsIn(args).filter((text) => !isPath.has(text));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** Says which of the places that a call names came from untrusted content. */
function describeSightings(journal: Journal, args: Arguments): string[] {
  return (boundaryOf(args) ?? []).slice(0, MOST_SIGHTINGS).flatMap(({ kind, value }) => {
    if (kind !== 'origin' && kind !== 'recipient' && kind !== 'repository') return [];
    const name = kind === 'origin' ? value.replace(/^https?:\/\//, '') : value;
    const sighting = name.length >= SHORTEST_TELLING_VALUE && journal.firstSighting(name);
    return sighting
      ? [`The ${PLACE_NAMES[kind]} ${cutText(name, 200)} first appeared in ${describeSource(sighting)}.`]
      : [];
  });
}

function stagedAnswer({ toolName, args }: BoundCall, token: string): Refusal {
  return new Refusal(
    'staged',
    `Staged, not run yet. To run it, call ${CONFIRM_TOOL_NAME} with {"token":"${token}"} within ${STAGED_SECONDS} s. ` +
      `Preview: ${toolName} ${cutText(JSON.stringify(args), 4000)}`,
    { 'gatehouse/token': token },
  );
}

function pendingAnswer({ toolName, token }: ApprovalRequest, { feature, clientTool }: Call): Refusal {
  const waits = `waits for the user's approval in the Gatehouse window ("gatehouse open" shows it). Tell the user, then`;
  // confirm_action answers with a tool's result, which a prompt or a resource is not.
  if (feature ?? clientTool)
    return new Refusal('pending', `This request ${waits} make the same request again.`);
  return new Refusal(
    'pending',
    `${toolName} has not run: it ${waits} call ${CONFIRM_TOOL_NAME} with {"token":"${token}"} to go on.`,
    { 'gatehouse/token': token },
  );
}
