import { messageOf } from '../../base/user-error.ts';
import { textOf } from '../../gate/call-record.ts';
import { Refusal, type Answer, type Target } from '../../gate/call.ts';
import { clientToolOf } from '../../gate/client-tools/client-tool.ts';
import type { Gate } from '../../gate/gate.ts';
import type { OutputFilter } from '../../gate/output/filter.ts';
import type { ArgumentFacts } from '../../policy/facts.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import type { Shells } from '../../runtime/shell/shells.ts';
import { describeCall, type DescribedCall, type DescribingParts } from './describe-call.ts';
import { filterResult } from './filtered-result.ts';
import { OpenCall, type Reporter } from './open-call.ts';
import type { ToolEvent, Verdict } from './protocol.ts';
import { runInClient } from './run-in-client.ts';

/** Beyond the wait for a person. Most clients run the tool if their hook takes too long. */
const SPARE_SECONDS = 8;
const STILL_PREPARING =
  'Gatehouse is still taking its first look at this folder, so the call did not run. Make it again in a moment.';
const MOST_OPEN = 200;

interface ClientCallsParts extends DescribingParts {
  gate: Gate;
  filter: OutputFilter;
  shells: Shells;
}

/** Takes the calls of clients' own tools through the gate, and pairs each hook after a tool with the one before it. */
export class ClientCalls {
  readonly #parts: ClientCallsParts;
  readonly #open = new Set<OpenCall>();

  constructor(parts: ClientCallsParts) {
    this.#parts = parts;
  }

  /** `gone` aborts if the hook ends before it has its answer. */
  async before(reporter: Reporter, event: ToolEvent, gone: AbortSignal): Promise<Verdict> {
    const open = new OpenCall(reporter, event);
    this.#open.add(open);
    for (const oldest of this.#open) if (this.#open.size > MOST_OPEN) this.#drop(oldest);
    const deny = (reason: string) => {
      if (!open.hasStarted || event.hasNoAfter) this.#drop(open);
      open.verdict.resolve({ type: 'deny', reason });
    };
    const seconds = reporter.principal.profile.holdSeconds + SPARE_SECONDS;
    using _deadline = setTimeout(deny, seconds * 1000, STILL_PREPARING);
    describeCall(this.#parts, open)
      .then((call) => (open.answer = this.#putToGate(open, call, gone)))
      .then(
        ({ result }) => deny(textOf(result)),
        (error: unknown) => deny(`Gatehouse stopped this call: ${messageOf(error)}`),
      );
    return await open.verdict.promise;
  }

  /** The client need not ask about a call that Gatehouse has judged. A sandboxed command was not put to anyone. */
  permission(reporter: Reporter, event: ToolEvent): Promise<Verdict> | Verdict {
    const open = this.#find(reporter, event);
    return open && !open.isInSandbox ? open.verdict.promise : { type: 'pass' };
  }

  /** Masks and scans the result, also of a call that no hook reported before. */
  async after(reporter: Reporter, event: ToolEvent): Promise<Verdict> {
    const open = this.#find(reporter, event) ?? new OpenCall(reporter, event);
    this.#open.delete(open);
    if (event.action.kind === 'internal') return { type: 'pass' };
    const target = open.target ?? targetOf(open, await describeCall(this.#parts, open));
    const delivery = { ...target, callId: open.callId ?? crypto.randomUUID() };
    let filtered: ReturnType<typeof filterResult> | undefined;
    try {
      filtered = filterResult(this.#parts.filter, delivery, event);
    } finally {
      open.report(event.hasFailed ? 'error' : 'ok', filtered?.text ?? '');
    }
    if (!open.isInSandbox) await open.answer;
    return filtered.verdict;
  }

  /** For calls that their client will not run any more. A command that is running goes on. */
  abandonWhere(isOver: (open: OpenCall) => boolean, afterMs = 0): void {
    for (const open of [...this.#open].filter(isOver))
      if (afterMs === 0) this.#drop(open);
      else setTimeout(() => this.#drop(open), afterMs).unref();
  }

  /** The client's run of the tool stands for the gate's, so the gate answers only after the client has. */
  #putToGate(open: OpenCall, call: DescribedCall, gone: AbortSignal): Promise<Answer> {
    const { gate, commands, shells } = this.#parts;
    const { event, reporter } = open;
    let judged: ArgumentFacts | undefined;
    const facts = call.facts && (() => (judged = call.facts?.() ?? {}));
    const target = targetOf(open, { ...call, facts }, (realArgs, context) => {
      if (open.abandoned.aborted || gone.aborted)
        throw new Refusal('cancelled', 'The client no longer waited for this call.');
      if (call.setup) return commands.run(open, target, call.setup, context);
      return runInClient(shells, open, { ...call, judged, realArgs }, context);
    });
    open.target = target;
    return gate.call({
      credential: { principalId: reporter.principal.id },
      name: event.name,
      args: call.args,
      clientTool: target.tool,
      cancelled: new AbortController().signal,
      gone,
      claims: { client: reporter.client, conversation: event.conversation, requestId: event.id },
    });
  }

  #drop(open: OpenCall): void {
    this.#open.delete(open);
    open.abandon();
  }

  #find({ conversation }: Reporter, event: ToolEvent): OpenCall | undefined {
    return [...this.#open].findLast((open) => open.isIn(conversation) && open.matches(event));
  }
}

function targetOf({ reporter, event }: OpenCall, call: DescribedCall, run?: RunnableTool['run']): Target {
  const tool = clientToolOf(event.name, call, call.place.project ?? '', run);
  return { principal: reporter.principal, tool, args: call.args };
}
