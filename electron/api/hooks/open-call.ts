import { isDeepStrictEqual } from 'node:util';
import type { Outcome } from '#shared/audit-entries.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { textOf } from '../../gate/call-record.ts';
import type { Answer, Target } from '../../gate/call.ts';
import type { ToolRun } from '../../runtime/runnable-tool.ts';
import type { Principal } from '../../state/agents/principal.ts';
import type { ClientConversation } from '../../state/exposure/client-conversations.ts';
import type { Protocol, ToolEvent, Verdict } from './protocol.ts';

/** A client may ask its own user before it runs a call, or never run it. */
const PATIENCE_MS = 10 * 60_000;

/** Who reports a call. */
export interface Reporter {
  principal: Principal;
  conversation: ClientConversation;
  protocol: Protocol;
  /** For the log. */
  client: string;
}

/** A call of a client's own tool, from the hook before it to the hook after it. */
export class OpenCall {
  readonly reporter: Reporter;
  readonly event: ToolEvent;
  /** The reply to the hook before it. */
  readonly verdict = Promise.withResolvers<Verdict>();
  /** The gate's, once the call is in the log and its snapshot has ended. */
  answer: Promise<Answer> | undefined;
  target: Target | undefined;
  callId: string | undefined;
  isInSandbox = false;
  readonly #report = Promise.withResolvers<ToolRun>();
  readonly #abandoned = new AbortController();
  #input: Arguments | undefined;

  constructor(reporter: Reporter, event: ToolEvent) {
    this.reporter = reporter;
    this.event = event;
  }

  /** The client has been told to run it. */
  get hasStarted(): boolean {
    return this.callId !== undefined;
  }

  /** Aborts when the client is no longer expected to run it. */
  get abandoned(): AbortSignal {
    return this.#abandoned.signal;
  }

  /** What the client said of its end. */
  get reported(): Promise<ToolRun> {
    return this.#report.promise;
  }

  start(callId: string, verdict: Verdict & { type: 'pass' | 'allow' }): void {
    [this.callId, this.#input] = [callId, verdict.input];
    const timer = setTimeout(() => this.abandon(), PATIENCE_MS).unref();
    void this.reported.then(() => clearTimeout(timer));
    this.verdict.resolve(verdict);
  }

  isIn({ id }: ClientConversation): boolean {
    return this.reporter.conversation.id === id;
  }

  matches({ id, name, input }: ToolEvent): boolean {
    if (!this.hasStarted || name !== this.event.name) return false;
    if (id !== undefined && this.event.id !== undefined) return id === this.event.id;
    // A client may add to the input, as its mark does.
    const isKept = (known: Arguments) =>
      ['command', 'file_path'].some((key) => key in known && known[key] === input[key]) ||
      Object.keys(known).every((key) => isDeepStrictEqual(known[key], input[key]));
    return isKept(this.#input ?? this.event.input) || isKept(this.event.input);
  }

  /** The text has been through the output filter already. */
  report(outcome: Outcome, text: string): void {
    this.#report.resolve({ ...textRun(outcome, text), hasNoServerText: true });
  }

  /** It may have run all the same, so it still counts as exposure. */
  abandon(): void {
    this.#abandoned.abort();
    this.#report.resolve(textRun('cancelled', 'The client reported no result.'));
  }
}

/** For a command, whose own output was passed on as it came: why it was refused, or what its sandbox denied. */
export function gatesWordsIn({ notices, isRefusal, result }: Answer): string {
  return (isRefusal ? [textOf(result)] : (notices ?? [])).map((line) => `${line}\n`).join('');
}

export function textRun(outcome: Outcome, text: string): ToolRun {
  return { outcome, result: { content: [{ type: 'text', text }] } };
}
