import { randomUUID } from 'node:crypto';
import { inputRequired, type InputRequiredResult, type ServerContext } from '@modelcontextprotocol/server';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { fieldsOf } from '../../base/json.ts';
import { sha256 } from '../../base/tokens.ts';
import { YES_OR_NO } from '../../gate/ask-in-client.ts';

/** Approvals through MCP elicitation. An answer counts once, and only for the call that was shown. */
export class Questions {
  readonly #callsByState = new Map<string, string>();

  ask(call: unknown, message: string): InputRequiredResult {
    const requestState = randomUUID();
    this.#callsByState.set(requestState, sha256(JSON.stringify(call)));
    setTimeout(() => this.#callsByState.delete(requestState), DEFAULT_LIMITS.clientAnswerMs).unref();
    const approval = inputRequired.elicit({ message, requestedSchema: YES_OR_NO });
    return inputRequired({ inputRequests: { approval }, requestState });
  }

  /** Undefined if the request answers no open question. */
  answerIn({ mcpReq }: ServerContext, call: unknown): boolean | undefined {
    const state = mcpReq.requestState<string>() ?? '';
    const asked = this.#callsByState.get(state);
    this.#callsByState.delete(state);
    if (asked === undefined || asked !== sha256(JSON.stringify(call))) return undefined;
    const { action, content } = fieldsOf(mcpReq.inputResponses?.approval);
    return action === 'accept' && (fieldsOf(content).approve ?? true) === true;
  }
}
