import type { ClientCapabilities, ServerContext } from '@modelcontextprotocol/server';
import type { Json } from '../../base/json.ts';
import type { Answer } from '../../gate/call.ts';
import type { InputRequests } from '../../runtime/connections/contract.ts';
import { isAnswerTo, notificationsOf, type ClientChannel } from './client-channel.ts';

export type Start = (channel: ClientChannel) => Promise<Answer>;

interface Question {
  /** Those that are still unanswered. */
  requests: Map<string, InputRequests[string]>;
  answers: Map<string, unknown>;
  resolve(answers: Json): void;
}

/** A 2026 client's call. It goes through the gate once, and goes on across the requests that bring the client's answers. */
export class OpenCall {
  readonly #cancelled = new AbortController();
  readonly #questions = new Set<Question>();
  readonly #answer: Promise<Answer>;
  #context: ServerContext | undefined;
  #onQuestion: (() => void) | undefined;
  /** The only question that the client has seen, and so the only one that it can answer. */
  #asked: Question | undefined;

  constructor(context: ServerContext, capabilities: ClientCapabilities, start: Start) {
    this.#context = context;
    if (context.mcpReq.signal.aborted) this.cancel();
    this.#answer = start({
      cancelled: this.#cancelled.signal,
      client: { capabilities, ask: (requests, signal) => this.#ask(requests, signal), leavesToAnswer: true },
      ...notificationsOf(context, () => this.#context),
    });
  }

  /** Takes a request's answers, and stays with the call until it ends or needs more. */
  async attend(context: ServerContext): Promise<Answer | { inputRequests: InputRequests }> {
    const { signal, inputResponses = {} } = context.mcpReq;
    const cancel = () => this.cancel();
    this.#context = context;
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    this.#take(inputResponses);
    try {
      for (;;) {
        [this.#asked] = this.#questions;
        if (this.#asked) return { inputRequests: Object.fromEntries(this.#asked.requests) };
        const questioned = new Promise<void>((resolve) => (this.#onQuestion = resolve));
        const answer = await Promise.race([this.#answer, questioned]);
        if (answer) return answer;
      }
    } finally {
      signal.removeEventListener('abort', cancel);
      this.#context = undefined;
    }
  }

  cancel(): void {
    this.#cancelled.abort();
  }

  #take(responses: Json): void {
    const question = this.#asked;
    if (!question) return;
    for (const [key, { method }] of question.requests) {
      if (!isAnswerTo(method, responses[key])) continue;
      question.answers.set(key, responses[key]);
      question.requests.delete(key);
    }
    if (question.requests.size > 0) return;
    this.#questions.delete(question);
    question.resolve(Object.fromEntries(question.answers));
  }

  async #ask(requests: InputRequests, signal: AbortSignal): Promise<Json> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Json>();
    const question = { requests: new Map(Object.entries(requests)), answers: new Map(), resolve };
    const withdraw = () => {
      this.#questions.delete(question);
      reject(signal.reason);
    };
    signal.addEventListener('abort', withdraw);
    this.#questions.add(question);
    this.#onQuestion?.();
    return promise.finally(() => signal.removeEventListener('abort', withdraw));
  }
}
