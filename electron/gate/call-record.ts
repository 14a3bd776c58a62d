import { randomUUID } from 'node:crypto';
import type { Answerer } from '#shared/approval-views.ts';
import type { CallEntry, CallFacts, CallWaitEntry, GateStep, Signal } from '#shared/audit-entries.ts';
import { limitIn } from '#shared/cut-notices.ts';
import { type Decision, type ExplainedDecision, mapReasonText } from '#shared/decision.ts';
import { riskIn } from '#shared/levels.ts';
import type { Effect } from '#shared/posture.ts';
import type { Access } from '#shared/sandbox-report.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { abridge, cutText } from '../audit/abridge.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import { messageOf } from '../base/user-error.ts';
import { describeReason, explainDecision } from '../policy/decide.ts';
import type { ToolRun } from '../runtime/runnable-tool.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { Principal } from '../state/agents/agents.ts';
import type { ApprovalRequest } from '../state/approvals/inbox.ts';
import type { Answer, Call, Refusal, Target } from './call.ts';
import { withoutMedia } from './output/message-text.ts';

const RESULT_KEPT = 4000;
const REASON_KEPT = 1000;
const ACCESSES_KEPT = 100;
const FLOOD_ARGUMENTS_KEPT = 200;
const CONFIRM_TOKEN = /confirm_[\w-]{43}/g;

/** Gathers what the gate learns of one call, and writes it to the audit log. */
export class CallRecord {
  readonly callId = randomUUID();
  readonly trace: Trace;
  principal: Principal | undefined;
  readonly #audit: AuditLog;
  readonly #mask: Mask;
  readonly #startedAt = performance.now();
  readonly #steps: { step: GateStep; at: number }[] = [];
  readonly #facts: Omit<CallFacts, 'arguments'>;
  #args: Arguments;
  #abridgedArgs: unknown;
  #decision: Decision | undefined;
  #hasStarted = false;
  readonly #connections: Access[] = [];

  constructor(audit: AuditLog, mask: Mask, { name, args, claims }: Call) {
    const { traceparent, ...said } = claims ?? {};
    this.trace = traceOf(this.callId, traceparent);
    this.#audit = audit;
    this.#mask = mask;
    this.#args = args;
    const kept = (text: string) => cutText(maskCredentials(mask.text(text)), 200);
    this.#facts = {
      callId: this.callId,
      ...this.trace,
      ...Object.fromEntries(Object.entries(said).map(([key, text]) => [key, text && kept(text)])),
      agent: '(unknown)',
      tool: kept(name),
      toolId: null,
      fingerprint: null,
      inherent: null,
      effective: null,
      reasons: [],
    };
  }

  step(step: GateStep): void {
    if (this.#steps.at(-1)?.step !== step) this.#steps.push({ step, at: performance.now() });
  }

  identified(principal: Principal): void {
    this.principal = principal;
    Object.assign(this.#facts, { agent: principal.name, subject: principal.subject });
  }

  resolved({ tool: { id, source, listing, fingerprint, posture, grants, client }, args }: Target): void {
    Object.assign(this.#facts, { tool: listing.name, toolId: id, fingerprint }, riskIn(posture));
    if (client) this.#facts.origin = 'client';
    else
      Object.assign(
        this.#facts,
        source === 'local' ? { origin: 'local', grants } : { origin: 'upstream', upstream: source },
      );
    this.#args = args;
  }

  /** The last decision before the tool runs is the one that is logged, unless a later one stops the call. */
  decided(decision: Decision): void {
    this.matched(decision);
    if (decision.decision === 'deny' || !this.#hasStarted) this.#decision = decision;
  }

  judged({ effect }: { effect: Effect }): void {
    this.#facts.effect = effect;
  }

  askedIn({ id }: ApprovalRequest): void {
    this.#facts.approvalId = id;
  }

  allowed(decision: Decision, isConfirmed: boolean): void {
    const reasonFrom = (id: string) => decision.reasons.find(({ rule }) => rule === id);
    const [approved, allowance] = [reasonFrom('approved'), reasonFrom('allowance')];
    if (approved) this.#facts.approvedBy = approved.by as Answerer;
    else if (isConfirmed) this.#facts.approvedBy = 'token';
    else if (allowance) this.#facts.approvedBy = 'allowance';
    if (allowance && !approved) this.#facts.allowanceId = String(allowance.id);
    if (decision.reasons.every(({ watched }) => watched)) this.signalFlowGuard(decision);
  }

  connected(host: string, { reasons }: Decision): void {
    const detail = reasons.map(describeReason).at(-1) ?? '';
    this.#connections.push({
      kind: 'fetch',
      action: 'CONNECT',
      target: this.#mask.text(host),
      status: 'ok',
      detail: this.#mask.text(detail),
    });
  }

  signalFlowGuard({ reasons }: Decision): void {
    const raised = reasons.filter(({ rule }) =>
      ['exposure', 'injection', 'secret', 'credential', 'private-source'].includes(rule),
    );
    if (raised.length === 0) return;
    const asked = raised.every(({ watched }) => watched) ? 'Would have asked' : 'Asked';
    this.signal('flow-guard', `${asked} before ${this.#facts.tool}. ${raised.map(describeReason).join(' ')}`);
  }

  signal(signal: Signal, summary: string): void {
    const { agent, tool, callId } = this.#facts;
    this.#audit.append({
      type: 'signal',
      signal,
      summary: cutText(maskCredentials(this.#mask.text(summary)), 1000),
      agent,
      tool,
      callId,
    });
  }

  /** Throws if it cannot be written, and then the call is refused. */
  wait(waitsFor: CallWaitEntry['waitsFor']): void {
    this.#audit.append({ type: 'call-wait', ...this.#allFacts(), waitsFor });
  }

  /** Throws if it cannot be written, and then the tool does not run. */
  start(): void {
    this.#hasStarted = true;
    this.#audit.appendQuickly({ type: 'call-start', ...this.#allFacts() });
  }

  refused({ outcome, message, meta }: Refusal): ToolRun {
    const text = cutText(this.#mask.text(message), 2 * RESULT_KEPT);
    return {
      outcome,
      isRefusal: true,
      result: { content: [{ type: 'text', text }], ...(meta && { _meta: meta }) },
    };
  }

  /** A result that cannot be recorded is not handed out. */
  end(run: ToolRun): Answer {
    const entry = this.#entryOf(run);
    let told = run;
    try {
      this.#audit.appendQuickly(entry);
    } catch (error) {
      const effect =
        entry.runMs === null ? 'The tool did not run.' : 'The tool ran, but its result is held back.';
      const text = `Gatehouse cannot write its audit log (${messageOf(error)}). ${effect} Tell the user.`;
      told = { outcome: 'error', isRefusal: true, result: { content: [{ type: 'text', text }] } };
    }
    const { outcome, result } = told;
    const marked =
      outcome === 'ok'
        ? result
        : { ...result, isError: true, _meta: { ...result._meta, 'gatehouse/outcome': outcome } };
    return {
      ...told,
      result: marked,
      callId: this.callId,
      toolId: entry.toolId,
      durationMs: entry.durationMs,
    };
  }

  matched({ reasons }: Decision): void {
    const ids = reasons.flatMap(({ rule, id, others = [] }) =>
      rule.startsWith('rule-') ? [id, others].flat().map(String) : [],
    );
    if (ids.length > 0)
      this.#facts.matchedRules = [...new Set([...(this.#facts.matchedRules ?? []), ...ids])];
  }

  #allFacts(): CallFacts {
    const mask = this.#mask;
    this.#abridgedArgs ??= abridge(this.#args, {
      text: (text, context) => withoutTokens(mask.text(text, context)),
      data: (value, context) => mask.data(value, context),
    });
    return { ...this.#facts, arguments: this.#abridgedArgs };
  }

  /** Nothing but the speed of a loop limits how many refused calls are written, so each is kept small. */
  #floodFacts(): CallFacts {
    const facts = this.#allFacts();
    const text = JSON.stringify(facts.arguments);
    return text.length <= FLOOD_ARGUMENTS_KEPT
      ? facts
      : { ...facts, arguments: cutText(text, FLOOD_ARGUMENTS_KEPT) };
  }

  #entryOf({ outcome, result, featureResult, report }: ToolRun): CallEntry {
    const now = performance.now();
    const steps = this.#steps.map(({ step, at }, index) => ({
      step,
      ms: rounded((this.#steps[index + 1]?.at ?? now) - at),
    }));
    // Refusals are kept first: they are what the record is read for.
    const accesses = [...(report?.accesses ?? []), ...this.#connections]
      .filter((access, index) => index < ACCESSES_KEPT || access.status === 'blocked')
      .slice(0, 2 * ACCESSES_KEPT)
      .map(({ kind, action, target, status, detail }) => ({
        kind,
        action,
        target: cutText(maskCredentials(target), 500),
        status,
        detail: cutText(maskCredentials(detail), 500),
      }));
    const said = maskCredentials(
      featureResult ? JSON.stringify(withoutMedia(featureResult)) : textOf(result),
    );
    const policy = this.#decision && maskDecision(explainDecision(this.#decision), this.#mask);
    // The agent was told only that there is no such tool.
    const hidden = outcome === 'unreachable' && policy?.reasons.find(({ rule }) => rule !== 'unknown-tool');
    const cause = hidden ? ` (${hidden.message})` : '';
    return {
      type: 'call',
      ...(outcome === 'rate-limited' ? this.#floodFacts() : this.#allFacts()),
      outcome,
      durationMs: rounded(now - this.#startedAt),
      runMs: steps.find(({ step }) => step === 'run')?.ms ?? null,
      steps,
      policy,
      result: withoutTokens(cutText(said + cause, RESULT_KEPT)),
      ...(limitIn(said) !== undefined && { isCut: true }),
      accesses,
    };
  }
}

/** A reason can quote an argument, or a result. */
export function maskDecision({ decision, reasons }: ExplainedDecision, mask: Mask): ExplainedDecision {
  const kept = (text: string) => cutText(maskCredentials(mask.text(text)), REASON_KEPT);
  return { decision, reasons: reasons.map((reason) => mapReasonText(reason, kept)) };
}

export function textOf({ content }: ToolRun['result']): string {
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}

function withoutTokens(text: string): string {
  return text.replace(CONFIRM_TOKEN, '[token]');
}

function rounded(ms: number): number {
  return Math.round(ms * 1000) / 1000;
}

const TRACEPARENT = /^00-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-[\da-f]{2}$/;

export type Trace = Pick<CallFacts, 'traceId' | 'spanId' | 'parentSpanId'>;

/** A call's place in its caller's trace, or in a new one. Both ids come from the call's own, which is random. */
function traceOf(callId: string, traceparent = ''): Trace {
  const digits = callId.replaceAll('-', '');
  const [, traceId = digits, parentSpanId] = TRACEPARENT.exec(traceparent) ?? [];
  return { traceId, spanId: digits.slice(16), parentSpanId };
}

export function traceparentOf({ traceId, spanId }: Trace): string {
  return `00-${traceId}-${spanId}-01`;
}
