import { isDeepStrictEqual } from 'node:util';
import type { ApprovalView, AskedFor, Answerer } from '#shared/approval-views.ts';
import type { ApprovalEntry } from '#shared/audit-entries.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { abridge, cutText } from '../../audit/abridge.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import type { Changes } from '../../base/changes.ts';
import { Deadline } from '../../base/deadline.ts';
import { makeShortId, makeToken } from '../../base/tokens.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import { maskCredentials } from '../../scanning/credentials.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { RealPath } from './call-paths.ts';

const WAITS_FOR_MS = 10 * 60_000;
export const APPROVAL_LASTS_MS = 5 * 60_000;
/** So that an agent which comes back late is told "denied" and not "unknown token". */
const ENDING_KEPT_MS = 10 * 60_000;

/** What a token or an approval is bound to. */
export interface BoundCall {
  principalId: string;
  toolName: string;
  fingerprint: string;
  setup: string;
  args: Arguments;
  /** Set for a client's own tool, which cannot be looked up by name. */
  clientTool?: RunnableTool | undefined;
}

export function isSameTool(call: BoundCall, { fingerprint, setup }: RunnableTool): boolean {
  return call.fingerprint === fingerprint && call.setup === setup;
}

export interface Question extends Pick<
  ApprovalView,
  | 'agent'
  | 'subject'
  | 'description'
  | 'risk'
  | 'reasons'
  | 'exposed'
  | 'message'
  | 'allowance'
  | 'whyNoAllowance'
  | 'ruleDraft'
  | 'preview'
  | 'privateText'
> {
  askedFor: AskedFor[];
}

/** What a request is about, if not whether the call may run. */
interface Topic {
  /** The `HOST:PORT` that the running call connects to. */
  host?: string;
  /** A change to protected files that was undone, and that an approval makes. */
  change?: { diff: string; apply(): Promise<void> };
}

export interface ApprovalRequest extends BoundCall, Topic {
  readonly id: string;
  readonly token: string;
  readonly question: Question;
  /** Where its paths led when the person was asked. */
  readonly paths: RealPath[];
  readonly askedAt: number;
  state: 'waiting' | 'used' | ApprovalEntry['decision'];
  expiry: Deadline;
  by: Answerer | null;
  note: string;
  /** Calls on hold for it. */
  callers: number;
}

interface Answer {
  approve: boolean;
  by: Answerer;
  note: string;
  /** The allowance that was given with it. */
  allowanceId?: string;
}

interface InboxParts {
  audit: AuditLog;
  changes: Changes;
  mask: Mask;
}

function isOpen({ state }: ApprovalRequest): boolean {
  return state === 'waiting' || state === 'approved';
}

/** The calls that wait for a person. It lives in memory: a restart answers each with no. */
export class Inbox {
  readonly #parts: InboxParts;
  readonly #requests = new Set<ApprovalRequest>();

  constructor(parts: InboxParts) {
    this.#parts = parts;
  }

  /** Identical calls share one prompt. */
  openFor({ principalId, fingerprint, setup, toolName, args }: BoundCall): ApprovalRequest[] {
    return this.openOf(principalId).filter(
      (request) =>
        request.toolName === toolName &&
        request.fingerprint === fingerprint &&
        request.setup === setup &&
        isDeepStrictEqual(request.args, args),
    );
  }

  findByToken(principalId: string, token: string): ApprovalRequest | undefined {
    return this.#current().find((request) => request.principalId === principalId && request.token === token);
  }

  openOf(principalId: string): ApprovalRequest[] {
    return this.#current().filter((request) => request.principalId === principalId && isOpen(request));
  }

  get(id: string): ApprovalRequest {
    const request = this.#current().find((candidate) => candidate.id === id && isOpen(candidate));
    if (!request)
      throw new UserError(`No call waits under the id ${id}: it was answered, cancelled or has expired.`);
    return request;
  }

  add(call: BoundCall & Topic & { paths: RealPath[] }, question: Question): ApprovalRequest {
    const askedAt = Date.now();
    const request: ApprovalRequest = {
      ...call,
      id: makeShortId(),
      token: makeToken('confirm'),
      question,
      askedAt,
      state: 'waiting',
      expiry: new Deadline(WAITS_FOR_MS, askedAt),
      by: null,
      note: '',
      callers: 0,
    };
    this.#requests.add(request);
    this.#parts.changes.announce('approvals');
    return request;
  }

  /** Waits until the request is no longer waiting, or `until` aborts. */
  async watch(request: ApprovalRequest, until: AbortSignal): Promise<void> {
    if (request.state !== 'waiting' || until.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = () => resolve();
    until.addEventListener('abort', wake);
    const stopListening = this.#parts.changes.listen(
      ['approvals'],
      () => request.state === 'waiting' || wake(),
    );
    await promise;
    stopListening();
    until.removeEventListener('abort', wake);
  }

  /** The same for a call, which the window counts as being on the line. */
  async hold(request: ApprovalRequest, until: AbortSignal): Promise<void> {
    this.#countCallers(request, 1);
    await this.watch(request, until);
    this.#countCallers(request, -1);
  }

  /** One approval runs one call. */
  use(request: ApprovalRequest): void {
    if (request.state !== 'approved') throw new Error('The request is not approved.');
    this.#move(request, 'used');
  }

  /** A denial also takes back an approval that has not been used. */
  decide(id: string, { approve, by, note, allowanceId }: Answer): void {
    const request = this.get(id);
    if (approve && request.state === 'approved') return;
    this.#settle(request, approve ? 'approved' : 'denied', by, note, allowanceId);
  }

  cancelWhere(isOver: (request: ApprovalRequest) => boolean, note: string): void {
    for (const request of this.#requests)
      if (isOpen(request) && isOver(request)) this.#settle(request, 'cancelled', null, note);
  }

  sweep(): void {
    for (const request of this.#requests) {
      if (!request.expiry.hasPassed) continue;
      if (!isOpen(request)) this.#requests.delete(request);
      else
        this.#settle(
          request,
          'expired',
          null,
          request.state === 'approved' ? 'The agent did not use the approval in time.' : '',
        );
    }
  }

  waiting(): ApprovalRequest[] {
    return this.#current().filter(({ state }) => state === 'waiting');
  }

  views(): ApprovalView[] {
    return this.#current()
      .filter(isOpen)
      .map(({ id, state, question, toolName, args, host, change, callers, askedAt, expiry }) => ({
        id,
        state: state === 'approved' ? 'approved' : 'waiting',
        tool: toolName,
        arguments: this.#parts.mask.fields(args),
        host: host ?? null,
        diff: change ? this.#parts.mask.text(change.diff) : null,
        ...question,
        callers,
        askedAt,
        expiresAt: expiry.at,
      }));
  }

  #countCallers(request: ApprovalRequest, change: number): void {
    request.callers += change;
    this.#parts.changes.announce('approvals');
  }

  #current(): ApprovalRequest[] {
    this.sweep();
    return [...this.#requests];
  }

  #settle(
    request: ApprovalRequest,
    decision: ApprovalEntry['decision'],
    by: Answerer | null,
    note: string,
    allowanceId?: string,
  ): void {
    const { audit, mask } = this.#parts;
    const { agent, subject, risk, ruleDraft } = request.question;
    try {
      audit.append({
        type: 'approval',
        approvalId: request.id,
        agent,
        subject: subject ?? undefined,
        tool: request.toolName,
        ...risk,
        arguments: abridge(request.args, mask),
        host: request.host && mask.text(request.host),
        diff: request.change && cutText(maskCredentials(mask.text(request.change.diff)), 4000),
        ...(ruleDraft?.canAllow === true && { conditions: ruleDraft.conditions }),
        decision,
        by,
        note: mask.text(note),
        allowanceId,
        waitedMs: Math.max(0, Date.now() - request.askedAt),
      });
    } catch (error) {
      // A denial holds even if it cannot be recorded; an approval does not.
      if (decision === 'approved') throw error;
      logFailure(`record that a request was ${decision}`, error);
    }
    this.#move(Object.assign(request, { by, note }), decision);
  }

  #move(request: ApprovalRequest, state: ApprovalRequest['state']): void {
    request.state = state;
    request.expiry = new Deadline(state === 'approved' ? APPROVAL_LASTS_MS : ENDING_KEPT_MS);
    this.#parts.changes.announce('approvals');
  }
}
