import { harden } from './harden.ts';
import { defineGlobals } from './lazy-globals.ts';
import type { Body, Bridge, CompiledTool, Guest, Reply, WorkerFunctions } from './wire.ts';

// Tool code can replace any global or prototype. The code that talks to the host uses only these, taken before it runs.
const { stringify, parse } = JSON;
const { hasOwn } = Object;
// oxlint-disable-next-line no-eval -- runs the sandbox's own modules, inside the isolate
const evaluate = eval as (source: string) => { create(bridge: Bridge): Record<string, unknown> };
const text = String;
const Bytes = Uint8Array;
const BaseError = Error;
const refusals = new WeakMap<object, number>();
const markRefused = refusals.set.bind(refusals);
const refusalOf = refusals.get.bind(refusals);

interface Blocking {
  applySyncPromise(receiver: undefined, args: [string, Body]): Reply;
}
type Worker = Omit<WorkerFunctions, 'wait'>;

/** Runs once in each fresh context. Neither argument may ever be reachable from tool code. */
export function install(blocking: Blocking, worker: Worker): Guest {
  const wait = blocking.applySyncPromise.bind(blocking);
  const modules = Object.create(null) as Record<string, Record<string, unknown>>;
  const tickets = Object.create(null) as Record<number, (reply: Reply) => void>;
  let lastTicket = 0;
  let linesLeft = 0;
  let ended = false;
  let preloaded: CompiledTool | undefined;

  function fail(error: unknown): void {
    let message = 'The tool threw a value that cannot be shown';
    let stack = '';
    try {
      if (error instanceof BaseError) {
        message = error.name === 'Error' && error.message ? text(error.message) : text(error);
        stack = text(error.stack);
      } else {
        message = typeof error === 'object' ? text(stringify(error)) : text(error);
      }
    } catch {
      // A getter threw.
    }
    ended = true;
    worker.threw(message, stack, refusalOf(error as object));
  }

  const bridge: Bridge = {
    fail,
    load: (name) => (modules[name] ??= evaluate(worker.source(text(name))).create(bridge)),
    serve(name, ...[body, ...args]) {
      const reply = worker.serve(
        typeof name === 'string' ? name : 'atob',
        text(stringify(args)),
        plain(body),
      );
      if (reply.error !== undefined) throw new TypeError(reply.error);
      return reply.value as never;
    },
    wait: (request, body = '') => opened(wait(undefined, [json(request), plain(body)])),
    async ask(request, body = '') {
      const ticket = ++lastTicket;
      // Made now, while the author's line is on the stack.
      const error = new BaseError();
      worker.ask(ticket, json(request), plain(body));
      return opened(await new Promise<Reply>((resolve) => (tickets[ticket] = resolve)), error);
    },
    after(ms, run) {
      const ticket = ++lastTicket;
      tickets[ticket] = () => run();
      worker.wake(ticket, typeof ms === 'number' ? ms : 0);
      return () => {
        delete tickets[ticket];
        worker.wake(ticket, -1);
      };
    },
    log(level, line) {
      // One past the limit, so the host knows that lines were dropped.
      if (linesLeft-- >= 0) worker.log(typeof level === 'string' ? level : 'log', text(line()));
    },
  };

  async function start(make: () => CompiledTool, setup: string, bindings: string) {
    const [names, consoleLines] = parse(setup) as [string[], number];
    const values = parse(bindings) as Record<string, unknown>;
    linesLeft = consoleLines;
    try {
      const tool = preloaded ?? make();
      const result = await tool(...names.map((name) => (hasOwn(values, name) ? values[name] : undefined)))();
      const sent: string | undefined = typeof result === 'string' ? result : stringify(result, asJson);
      ended = true;
      worker.returned(sent ?? '', sent !== undefined && typeof result !== 'string');
    } catch (error) {
      fail(error);
    }
  }

  function resume(ticket: number, reply: Reply): void {
    // The worker may have queued this before it heard of the ending.
    if (ended) return;
    const waiting = tickets[ticket];
    delete tickets[ticket];
    try {
      waiting?.(reply);
    } catch (error) {
      fail(error);
    }
  }

  harden();
  defineGlobals(bridge);
  return (...event) => {
    if (event[0] === 'preload') (preloaded = event[1]()).preload?.();
    else if (event[0] === 'start') void start(event[1], event[2], event[3]);
    else resume(event[1], event[2]);
  };
}

function json(request: object): string {
  return stringify(request) ?? 'null';
}

/** A copy that no getter or proxy of the tool's stands behind. */
function plain(body: Body): Body {
  return typeof body === 'string' ? body : new Bytes(body);
}

function opened(reply: Reply, early?: Error): { value: unknown; body: unknown } {
  if (reply.error === undefined) return { value: reply.value, body: reply.body };
  const error = early ?? new BaseError(reply.error);
  error.message = reply.error;
  if (reply.refused !== undefined) markRefused(error, reply.refused);
  throw error;
}

/** For JSON.stringify, which by itself turns a Map, a Set or a buffer into `{}`, and throws on a bigint. */
function asJson(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return JSON.rawJSON(String(value));
  if (typeof value !== 'object') return value;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  const isList = value instanceof Set || (ArrayBuffer.isView(value) && Symbol.iterator in value);
  return isList ? [...(value as Iterable<unknown>)] : value;
}
