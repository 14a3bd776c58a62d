import { randomUUID } from 'node:crypto';
import type { CallEntry, CallFacts, CallWaitEntry, GateStep, Signal } from '#shared/audit-entries.ts';
import { maskCredentials } from '#shared/scan/credentials.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Principal } from '../agents/agents.ts';
import { abridge, cutText } from '../audit/abridge.ts';
import type { ToolRun } from '../offered-tool.ts';
import { logFailure, messageOf } from '../user-error.ts';
import type { Answer, Call, GateParts, Refusal, Target } from './call.ts';
import { withoutMedia } from './message-text.ts';
import { traceOf, type Trace } from './trace.ts';

const RESULT_KEPT = 4000;
const ACCESSES_KEPT = 100;
const FLOOD_ARGUMENTS_KEPT = 200;
const CONFIRM_TOKEN = /confirm_[\w-]{43}/g;

/** Gathers what the gate learns of one call, and writes it to the audit log. */
export class CallRecord {
  readonly callId = randomUUID();
  readonly trace: Trace;
  readonly #gate: GateParts;
  readonly #startedAt = performance.now();
  readonly #steps: { step: GateStep; at: number }[] = [];
  readonly #facts: Omit<CallFacts, 'arguments'>;
  #args: Arguments;
  #abridgedArgs: unknown;
  #recordingQueue: NodeJS.Immediate | undefined;
  #unsaidCause: string | undefined;

  constructor(gate: GateParts, { name, args, claims }: Call) {
    const { traceparent, ...said } = claims ?? {};
    this.trace = traceOf(this.callId, traceparent);
    this.#gate = gate;
    this.#args = args;
    const kept = (text: string) => cutText(maskCredentials(gate.mask.text(text)), 200);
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
    this.#steps.push({ step, at: performance.now() });
  }

  identified({ name, subject }: Principal): void {
    Object.assign(this.#facts, { agent: name, subject });
  }

  resolved({ tool: { id, source, listing, fingerprint, posture, grants }, args }: Target): void {
    const { inherent, effective, reasons } = posture;
    Object.assign(this.#facts, { tool: listing.name, toolId: id, fingerprint, inherent, effective, reasons });
    Object.assign(
      this.#facts,
      source === 'local' ? { origin: 'local', grants } : { origin: 'upstream', upstream: source },
    );
    this.#args = args;
  }

  approval(facts: Pick<CallFacts, 'approvalId' | 'approvedBy' | 'allowanceId'>): void {
    Object.assign(this.#facts, facts);
  }

  /** The summary must be masked already. */
  signal(signal: Signal, summary: string): void {
    const { agent, tool, callId } = this.#facts;
    this.#gate.audit.append({
      type: 'signal',
      signal,
      summary: cutText(maskCredentials(summary), 1000),
      agent,
      tool,
      callId,
    });
  }

  /** Throws if it cannot be written, and then the call is refused. */
  wait(waitsFor: CallWaitEntry['waitsFor']): void {
    clearImmediate(this.#recordingQueue);
    this.#gate.audit.append({ type: 'call-wait', ...this.#allFacts(), waitsFor });
  }

  /** A call with a free slot starts in this turn of the event loop. One that has not is queued, which is recorded. */
  expectTurn(): void {
    clearImmediate(this.#recordingQueue);
    this.#recordingQueue = setImmediate(() => {
      try {
        this.wait('turn');
      } catch (error) {
        logFailure('record that a call waits its turn', error);
      }
    });
  }

  /** Throws if it cannot be written, and then the tool does not run. */
  start(): void {
    clearImmediate(this.#recordingQueue);
    this.#gate.audit.append({ type: 'call-start', ...this.#allFacts() });
  }

  refused({ outcome, message, meta, cause }: Refusal): ToolRun {
    if (typeof cause === 'string') this.#unsaidCause = cause;
    const text = cutText(this.#gate.mask.text(message), 2 * RESULT_KEPT);
    return { outcome, result: { content: [{ type: 'text', text }], ...(meta && { _meta: meta }) } };
  }

  /** A result that cannot be recorded is not handed out. */
  end(run: ToolRun): Answer {
    clearImmediate(this.#recordingQueue);
    const entry = this.#entryOf(run);
    let told = run;
    try {
      this.#gate.audit.append(entry);
    } catch (error) {
      const effect =
        entry.runMs === null ? 'The tool did not run.' : 'The tool ran, but its result is held back.';
      const text = `Gatehouse cannot write its audit log (${messageOf(error)}). ${effect} Tell the user.`;
      told = { outcome: 'error', result: { content: [{ type: 'text', text }] } };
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

  #allFacts(): CallFacts {
    const { mask } = this.#gate;
    this.#abridgedArgs ??= abridge(this.#args, {
      text: (text) => withoutTokens(mask.text(text)),
      data: (value) => mask.data(value),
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

  #entryOf({ outcome, result, partResult, report }: ToolRun): CallEntry {
    const now = performance.now();
    const steps = this.#steps.map(({ step, at }, index) => ({
      step,
      ms: rounded((this.#steps[index + 1]?.at ?? now) - at),
    }));
    // Refusals are kept first: they are what the record is read for.
    const accesses = (report?.accesses ?? [])
      .filter((access, index) => index < ACCESSES_KEPT || access.status === 'blocked')
      .slice(0, 2 * ACCESSES_KEPT)
      .map(({ kind, action, target, status, detail }) => ({
        kind,
        action,
        target: cutText(maskCredentials(target), 500),
        status,
        detail: cutText(maskCredentials(detail), 500),
      }));
    const said = maskCredentials(partResult ? JSON.stringify(withoutMedia(partResult)) : textOf(result));
    return {
      type: 'call',
      ...(outcome === 'rate-limited' ? this.#floodFacts() : this.#allFacts()),
      outcome,
      durationMs: rounded(now - this.#startedAt),
      runMs: steps.find(({ step }) => step === 'run')?.ms ?? null,
      steps,
      result: withoutTokens(
        cutText(this.#unsaidCause ? `${said} (${this.#unsaidCause})` : said, RESULT_KEPT),
      ),
      accesses,
    };
  }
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
