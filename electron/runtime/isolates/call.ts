import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { describeBytes } from '#shared/limits.ts';
import type { SandboxEnding, SandboxError, SandboxReport } from '#shared/sandbox-report.ts';
import { AccessDenied } from '../../base/access-denied.ts';
import { messageOf } from '../../base/user-error.ts';
import type { Connections } from '../network/connections.ts';
import { cutText, PARALLEL_FETCHES, residentLimit } from './bounds.ts';
import { createBroker, type Broker } from './broker.ts';
import { CallRecord } from './call-record.ts';
import type { SandboxJob, SandboxOptions } from './contract.ts';
import { watchResidentSize } from './pool/resident-size.ts';
import type { WorkerProcess } from './pool/worker-process.ts';
import type { CallMessage, ReplyMessage } from './protocol.ts';

export const CANCELLED: SandboxError = { kind: 'cancelled', message: 'The call was cancelled.' };
const REMEMBERED_REFUSALS = 200;
const SETTLE_MS = 1000;

interface CallParts {
  options: SandboxOptions;
  connections: Connections;
  worker: WorkerProcess;
  job: SandboxJob;
}

/** One call on one worker. The host alone decides when it is over, and kills a worker that did not end it cleanly. */
export class Call {
  readonly #parts: CallParts;
  readonly #record: CallRecord;
  readonly #ending = Promise.withResolvers<SandboxEnding>();
  readonly #refusals = new Map<number, string>();
  #access: { broker: Broker; ended: AbortController } | undefined;
  #unanswered = 0;
  #over = false;

  constructor(parts: CallParts) {
    this.#parts = parts;
    this.#record = new CallRecord(parts.options.limits.consoleLines, parts.job.records === true);
  }

  async perform(type: 'run' | 'check'): Promise<SandboxReport> {
    const { worker, job, options } = this.#parts;
    const { code, codeType, module, bindings, signal } = job;
    if (signal.aborted) return { ok: false, error: CANCELLED, logs: [], accesses: [] };
    worker.begin(
      {
        type,
        code,
        codeType,
        module,
        names: Object.keys(bindings),
        consoleLines: options.limits.consoleLines,
      },
      Buffer.from(JSON.stringify(bindings)),
      { onMessage: (message, body) => this.#receive(message, body), onExit: (cause) => this.#exited(cause) },
    );

    const timeoutMs = job.timeoutMs ?? options.limits.sandboxMs;
    const message = `The tool ran past its time limit of ${timeoutMs / 1000} s and was stopped.`;
    const deadline = setTimeout(() => this.#stop({ kind: 'timeout', message }), timeoutMs);
    const stopWatching = watchResidentSize(worker.pid, residentLimit(worker.heapBytes), () =>
      this.#stop(this.#outOfMemory()),
    );
    const cancel = () => this.#stop(CANCELLED);
    signal.addEventListener('abort', cancel);

    const ending = await this.#ending.promise;
    clearTimeout(deadline);
    stopWatching();
    signal.removeEventListener('abort', cancel);
    if (this.#access) {
      this.#access.ended.abort(new Error('The call ended first'));
      // A write that is under way lands, or not, before the report says so.
      await Promise.race([this.#access.broker.settled(), delay(SETTLE_MS, undefined, { ref: false })]);
    }
    return { ...ending, ...this.#record.snapshot() };
  }

  #receive(message: CallMessage, body: Buffer): void {
    switch (message.type) {
      case 'log':
        return this.#record.log({ level: message.level, text: message.text });
      case 'request':
        return void this.#answer(message, body);
      case 'returned':
        return this.#end({ ok: true, text: body.toString(), isJson: message.isJson }, message.spent);
      case 'failed': {
        if (message.kind === 'memory') return this.#stop(this.#outOfMemory());
        // Only a refusal that the host made in this call counts, and in the host's own words.
        const refusal = message.refused === undefined ? undefined : this.#refusals.get(message.refused);
        const error: SandboxError = {
          kind: refusal === undefined ? message.kind : 'blocked',
          message: refusal ?? message.message,
          ...(message.line !== undefined && {
            ...(message.file !== undefined && { file: message.file }),
            line: message.line,
            column: message.column,
          }),
        };
        return this.#end({ ok: false, error }, message.spent);
      }
    }
  }

  async #answer({ call, id, request }: CallMessage & { type: 'request' }, body: Buffer): Promise<void> {
    if (++this.#unanswered > 4 * PARALLEL_FETCHES) {
      return this.#stop({ kind: 'crashed', message: 'The sandbox worker flooded the host and was stopped.' });
    }
    const reply: ReplyMessage = { type: 'reply', call, id };
    let replyBody: Uint8Array | undefined;
    try {
      const { value, text, bytes } = await this.#broker().answer(request, body);
      Object.assign(reply, { value, bodyIs: (text && 'text') ?? (bytes && 'bytes') });
      replyBody = text ?? bytes;
    } catch (error) {
      reply.error = cutText(messageOf(error));
      reply.refused = error instanceof AccessDenied;
      if (reply.refused) this.#remember(id, reply.error);
    }
    if (!this.#over) await this.#parts.worker.reply(reply, replyBody);
    this.#unanswered--;
  }

  #remember(id: number, refusal: string): void {
    this.#refusals.set(id, refusal);
    const [oldest = id] = this.#refusals.keys();
    if (this.#refusals.size > REMEMBERED_REFUSALS) this.#refusals.delete(oldest);
  }

  #broker(): Broker {
    if (!this.#access) {
      const { options, connections, job } = this.#parts;
      const ended = new AbortController();
      setMaxListeners(0, ended.signal);
      const scope = {
        options,
        connections,
        grants: job.grants,
        scratch: job.scratch,
        fixtures: job.fixtures,
        record: this.#record,
        guard: job.guard,
      };
      this.#access = { ended, broker: createBroker({ ...scope, ended: ended.signal }) };
    }
    return this.#access.broker;
  }

  #exited(cause: string): void {
    // V8 ends the whole process when one allocation is more than it can ever make.
    const exhausted = /out of memory|\bOOM\b|invalid (?:size|array length|table size)/i.test(cause);
    const message = `The sandbox worker stopped while it ran the tool: ${cause.split('\n', 1)[0]}.`;
    this.#stop(exhausted ? this.#outOfMemory() : { kind: 'crashed', message });
  }

  #outOfMemory(): SandboxError {
    const limit = describeBytes(this.#parts.worker.heapBytes);
    return { kind: 'memory', message: `The tool went past its memory limit of ${limit} and was stopped.` };
  }

  #stop(error: SandboxError): void {
    this.#end({ ok: false, error }, true);
  }

  #end(ending: SandboxEnding, kill: boolean): void {
    if (this.#over) return;
    this.#over = true;
    this.#parts.worker.endCall();
    if (kill) this.#parts.worker.kill();
    this.#ending.resolve(ending);
  }
}
