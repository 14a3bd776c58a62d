import type { AuditLog } from '../audit/audit-log.ts';
import { messageOf } from '../base/user-error.ts';
import type { ToolRun } from '../runtime/runnable-tool.ts';
import type { Mask } from '../scanning/masking/mask.ts';
import type { Identities } from '../state/agents/identities.ts';
import type { Pause } from '../state/agents/pause.ts';
import type { Authorizer, Permit } from './authorize.ts';
import { CallRecord } from './call-record.ts';
import { Refusal, type Answer, type Call } from './call.ts';
import type { Completer } from './complete.ts';
import type { Relay } from './relay.ts';
import type { CallWatch } from './sandbox/call-watch.ts';

interface GateSteps {
  identities: Identities;
  authorizer: Authorizer;
  relay: Relay;
  completer: Completer;
  watch(permit: Permit, call: Call, record: CallRecord): CallWatch;
  pause: Pause;
  audit: AuditLog;
  mask: Mask;
}

/** The one path that every call takes: authorize, execute, complete. */
export class Gate {
  readonly #steps: GateSteps;
  readonly #running = new Set<Promise<Answer>>();

  constructor(steps: GateSteps) {
    this.#steps = steps;
  }

  /** Never rejects: an error in any step refuses the call. */
  call(call: Call): Promise<Answer> {
    const answer: Promise<Answer> = this.#pass(call).finally(() => this.#running.delete(answer));
    this.#running.add(answer);
    return answer;
  }

  /** Resolves when each call under way has its last audit row. */
  async settled(): Promise<void> {
    await Promise.all(this.#running);
  }

  async #pass(made: Call): Promise<Answer> {
    const { identities, authorizer, completer, pause, audit, mask } = this.#steps;
    using stop = pause.watch(made.cancelled);
    const credential = made.feature
      ? made.credential
      : identities.inConversation(made.credential, made.name, made.args);
    const call = { ...made, credential, cancelled: stop.signal };
    const record = new CallRecord(audit, mask, call);
    let run: ToolRun;
    try {
      await using permit = await authorizer.authorize(call, record);
      const { result, notices } = await this.#execute(permit, call, record);
      run = completer.withNotices(completer.complete(permit, call, result, record), notices);
    } catch (error) {
      run = record.refused(
        error instanceof Refusal
          ? error
          : new Refusal('error', `Gatehouse stopped this call: ${messageOf(error)}`),
      );
    }
    return record.end(completer.noteRepeats(call, run, record));
  }

  /** The start is logged first. If that fails, the tool does not run. */
  async #execute(permit: Permit, call: Call, record: CallRecord) {
    record.step('record');
    record.start();
    record.step('run');
    using guard = this.#steps.watch(permit, call, record);
    const result = await permit.tool.run(permit.realArgs, {
      ...this.#steps.relay.contextFor(permit, call, record),
      guard,
      callId: record.callId,
      detach() {
        guard.detach();
        return permit.release();
      },
    });
    return { result, notices: await guard.finish() };
  }
}
