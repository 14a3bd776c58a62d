import ivm from 'isolated-vm';
import { MB } from '#shared/limits.ts';
import { messageOf } from '../../../base/user-error.ts';
import { cutText, LONGEST_RESULT, residentLimit } from '../bounds.ts';
import type { Guest, Reply, WorkerFunctions } from '../guest/wire.ts';
import type { CallMessage, ReplyMessage, StartMessage } from '../protocol.ts';
import { BadSyntax } from './bad-syntax.ts';
import { isLight, isSpent } from './footprint.ts';
import { compilePrelude, guestSource } from './guest-code.ts';
import { HostRequests } from './host-requests.ts';
import { createServices } from './services.ts';
import type { ToolSource } from './strip-types.ts';
import { compileTool, positionInStack } from './tool-source.ts';

const WATCH_MS = 20;
/** The isolate need not wait for these. They still arrive before the end of the task that called them. */
const ENDINGS = new Set(['returned', 'threw']);

type Failure = Omit<CallMessage & { type: 'failed' }, 'type' | 'call' | 'spent'>;
type OnOver = (outcome: { hasReturned: boolean; preloads: boolean }) => void;
type Ending = Failure | { text: string; isJson: boolean };

/** An isolate that is made ahead of time, serves one call and is thrown away. */
export class GuestCall {
  readonly prepared: Promise<{ context: ivm.Context; guest: ivm.Reference<Guest> }>;
  readonly #heapBytes: number;
  readonly #send: (message: CallMessage, body?: Uint8Array) => void;
  readonly #isolate: ivm.Isolate;
  readonly #timers = new Map<number, NodeJS.Timeout>();
  readonly #requests = new HostRequests((id, request, body) => {
    if (!this.#over) this.#send({ type: 'request', call: this.#call, id, request }, body);
  });
  #started: { message: StartMessage; onOver: OnOver } | undefined;
  #tool: { make: ivm.Reference; source: ToolSource; keepBytecode: () => void } | undefined;
  #watch: NodeJS.Timeout | undefined;
  #tasks = 0;
  #ending: Ending | undefined;
  #over = false;

  constructor(heapBytes: number, send: (message: CallMessage, body?: Uint8Array) => void) {
    this.#heapBytes = heapBytes;
    this.#send = send;
    this.#isolate = new ivm.Isolate({
      memoryLimit: Math.ceil(heapBytes / MB),
      onCatastrophicError: () => this.#outOfMemory(),
      // The code may yet await the promise, so this is not a failure.
      onUnhandledRejection: () => undefined,
    });
    this.prepared = this.#prepare();
  }

  /** Loads a module's packages before there is a call. False if they need a call, or take too much. */
  async preload(start: StartMessage): Promise<boolean> {
    // No call waits on this worker, so it can simply end. An isolate cannot always be stopped.
    const endIfSpent = () => isSpent() && process.kill(process.pid, 'SIGKILL');
    const watch = setInterval(endIfSpent, WATCH_MS);
    try {
      const { guest } = await this.prepared;
      await guest.apply(undefined, ['preload', (await this.#load(start)).derefInto()]);
      return !this.#ending && isLight(this.#isolate);
    } catch {
      return false;
    } finally {
      clearInterval(watch);
      endIfSpent();
    }
  }

  /** `onOver` is not called if the worker can take no more calls. */
  async start(start: StartMessage, bindingsJson: string, onOver: OnOver): Promise<void> {
    this.#started = { message: start, onOver };
    const { guest } = await this.prepared;
    try {
      const tool = await this.#load(start);
      if (start.type === 'check') return this.#report({ text: '', isJson: false });
      this.#watch = setInterval(() => {
        if (process.memoryUsage.rss() > residentLimit(this.#heapBytes)) this.#outOfMemory();
      }, WATCH_MS);
      const setup = JSON.stringify([start.names, start.consoleLines]);
      await this.#enter(() => guest.apply(undefined, ['start', tool.derefInto(), setup, bindingsJson]));
    } catch (error) {
      if (this.#isolate.isDisposed) return this.#outOfMemory();
      if (!(error instanceof BadSyntax)) throw error;
      this.#report({ kind: 'syntax', message: cutText(error.message), ...error.position });
    }
  }

  keepBytecode(): void {
    this.#tool?.keepBytecode();
  }

  discard(): void {
    if (!this.#isolate.isDisposed) this.#isolate.dispose();
  }

  hear(reply: ReplyMessage, body: Buffer): void {
    if (reply.call === this.#call) this.#requests.hear(reply, body);
  }

  // No tool code has run yet, so these calls cannot block this thread for long.
  async #prepare(): Promise<{ context: ivm.Context; guest: ivm.Reference<Guest> }> {
    const context = this.#isolate.createContextSync();
    const prelude: ivm.Reference<unknown> = compilePrelude(this.#isolate).runSync(context, {
      reference: true,
    });
    const { wait, ...callbacks } = this.#functions();
    const guest = context.evalClosureSync(
      `return $0.install($1, {${Object.keys(callbacks)
        .map((name, index) => `${name}: $${index + 2}`)
        .join()}})`,
      [
        prelude.derefInto(),
        new ivm.Reference(async (...args: Parameters<typeof wait>) => transferable(await wait(...args))),
        ...Object.entries(callbacks).map(
          ([name, callback]) => new ivm.Callback(callback, ENDINGS.has(name) ? { ignored: true } : {}),
        ),
      ],
      { result: { reference: true } },
    );
    return { context, guest: guest as ivm.Reference<Guest> };
  }

  get #call(): number {
    return this.#started?.message.call ?? 0;
  }

  /** Runs none of the tool's code. */
  async #load(start: StartMessage): Promise<ivm.Reference> {
    if (!this.#tool) {
      const { context } = await this.prepared;
      const { script, ...compiled } = await compileTool(this.#isolate, start);
      this.#tool = { ...compiled, make: script.runSync(context, { reference: true, release: true }) };
    }
    return this.#tool.make;
  }

  /** Before its call, an isolate reaches nothing and can leave nothing to run later. If it tries, it gets no call. */
  #onlyInCall<Args extends unknown[], Result>(work: (...args: Args) => Result): (...args: Args) => Result {
    return (...args) => {
      if (this.#started) return work(...args);
      this.#ending = { kind: 'thrown', message: 'There is no call' };
      throw new Error(this.#ending.message);
    };
  }

  #functions(): WorkerFunctions {
    return {
      source: guestSource,
      serve: createServices(),
      wait: this.#onlyInCall((json, body) => this.#requests.ask(json, body)),
      ask: this.#onlyInCall((ticket, json, body) => {
        void this.#requests.askInTurn(json, body).then((reply) => this.#resume(ticket, reply));
      }),
      wake: this.#onlyInCall((ticket, ms) => {
        clearTimeout(this.#timers.get(ticket));
        this.#timers.delete(ticket);
        const fire = () => this.#timers.delete(ticket) && this.#resume(ticket, {});
        if (ms >= 0)
          this.#timers.set(
            ticket,
            setTimeout(() => void fire(), ms),
          );
      }),
      log: this.#onlyInCall((level, text) => {
        if (!this.#over) this.#send({ type: 'log', call: this.#call, level, text: cutText(text) });
      }),
      returned: (text, isJson) => {
        this.#ending ??= {
          text: text.slice(0, LONGEST_RESULT),
          isJson: isJson && text.length <= LONGEST_RESULT,
        };
      },
      threw: (message, stack, refused) => {
        const position = this.#tool && positionInStack(stack, this.#tool.source);
        // The isolate refuses a buffer that would pass its limit with an ordinary error.
        const kind = message === 'RangeError: Array buffer allocation failed' ? 'memory' : 'thrown';
        this.#ending ??= { kind, message: cutText(message), refused, ...position };
      },
    };
  }

  async #resume(ticket: number, reply: Reply): Promise<void> {
    const { guest } = await this.prepared;
    if (this.#ending || this.#over) return;
    await this.#enter(() => guest.apply(undefined, ['resume', ticket, transferable(reply)]));
  }

  /** The ending is reported only once the isolate is at rest, so no tool code runs on behind a finished call. */
  async #enter(task: () => Promise<unknown>): Promise<void> {
    this.#tasks++;
    try {
      await task();
    } catch (error) {
      if (this.#isolate.isDisposed) return this.#outOfMemory();
      this.#ending ??= { kind: 'thrown', message: cutText(messageOf(error)) };
    }
    if (--this.#tasks === 0 && this.#ending) this.#report(this.#ending);
  }

  #outOfMemory(): void {
    this.#report({ kind: 'memory', message: '' });
  }

  #report(ending: Ending): void {
    if (this.#over) return;
    this.#over = true;
    clearInterval(this.#watch);
    for (const timer of this.#timers.values()) clearTimeout(timer);
    const exhausted = 'kind' in ending && ending.kind === 'memory';
    const spent = exhausted || isSpent();
    const hasReturned = !('kind' in ending) && this.#started?.message.type === 'run';
    // Without a `call`, a module gives its definition, which is read only once.
    const isModuleCall = this.#tool?.source.canPreload === true && this.#started?.message.names[0] === 'call';
    const preloads = hasReturned && !spent && isModuleCall && isLight(this.#isolate);
    const call = this.#call;
    if ('kind' in ending) this.#send({ type: 'failed', call, spent, ...ending });
    else
      this.#send(
        { type: 'returned', call, spent, preloads, isJson: ending.isJson },
        Buffer.from(ending.text),
      );
    // Disposing of an exhausted isolate can crash. The host kills a spent worker.
    if (!spent) this.#started?.onOver({ hasReturned, preloads });
  }
}

function transferable({ value, body, error, refused }: Reply): ivm.Copy<Reply> {
  return new ivm.ExternalCopy<Reply>({ value, body, error, refused }).copyInto({ release: true });
}
