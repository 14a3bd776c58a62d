import { isDeepStrictEqual } from 'node:util';
import {
  ProtocolError,
  ProtocolErrorCode,
  type ClientCapabilities,
  type InputRequiredResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { makeToken } from '../../base/tokens.ts';
import type { Answer } from '../../gate/call.ts';
import { OpenCall, type Start } from './open-call.ts';

/** A client need not say that it has given a call up, so the oldest makes room. */
const MOST_PARKED = 32;

interface Parked {
  call: OpenCall;
  request: unknown;
  expiry: NodeJS.Timeout;
}

/** One agent's calls that wait for its 2026 client to come back with answers. Their states mean nothing to another. */
export class ParkedCalls {
  readonly #answerMs: number;
  readonly #byState = new Map<string, Parked>();

  constructor(answerMs: number) {
    this.#answerMs = answerMs;
  }

  /** Starts a call, or goes on with the one that its `requestState` names. `request` is what the two must share. */
  async serve(
    request: unknown,
    context: ServerContext,
    capabilities: ClientCapabilities,
    start: Start,
  ): Promise<Answer | InputRequiredResult> {
    const state = context.mcpReq.requestState<string>();
    const call =
      state === undefined ? new OpenCall(context, capabilities, start) : this.#resume(state, request);
    const next = await call.attend(context);
    if (!('inputRequests' in next)) return next;
    const inputRequests = next.inputRequests as NonNullable<InputRequiredResult['inputRequests']>;
    return { resultType: 'input_required', inputRequests, requestState: this.#park(call, request) };
  }

  close(): void {
    for (const state of this.#byState.keys()) this.#remove(state)?.cancel();
  }

  #park(call: OpenCall, request: unknown): string {
    const [oldest] = this.#byState.keys();
    if (oldest !== undefined && this.#byState.size >= MOST_PARKED) this.#remove(oldest)?.cancel();
    const state = makeToken('input');
    const expiry = setTimeout(() => this.#remove(state)?.cancel(), this.#answerMs).unref();
    this.#byState.set(state, { call, request, expiry });
    return state;
  }

  #resume(state: string, request: unknown): OpenCall {
    const call = isDeepStrictEqual(this.#byState.get(state)?.request, request) && this.#remove(state);
    if (call) return call;
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      'This requestState is unknown, used, expired or for another request. Make the request afresh if it is still needed.',
      { reason: 'invalid_request_state' },
    );
  }

  #remove(state: string): OpenCall | undefined {
    const parked = this.#byState.get(state);
    this.#byState.delete(state);
    clearTimeout(parked?.expiry);
    return parked?.call;
  }
}
