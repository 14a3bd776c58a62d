// oxlint-disable typescript/no-deprecated -- the low-level Server is the SDK's way to serve tools that it does not hold
import {
  isInputRequiredResult,
  Server,
  type CallToolResult,
  type JSONRPCRequest,
  type Result,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { isExactNumber } from '#shared/exact-json.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { fieldsOf } from '../../base/json.ts';

type Handler = (request: JSONRPCRequest, context: ServerContext) => Promise<Result>;

const sentArguments = new WeakMap<ServerContext, Arguments>();

/**
 * The SDK hands on its schemas' copy of a call's arguments and result. That copy lacks unknown fields and keys named
 * `__proto__`, and an exact number fails the schemas. This server keeps the originals; `readToolResult` checks results.
 */
export class ExactServer extends Server {
  argumentsOf(context: ServerContext): Arguments {
    const args = sentArguments.get(context);
    if (!args) throw new Error('The request is not a tool call.');
    return args;
  }

  /** The SDK would take an exact number for an object, which 2025 clients get unwrapped. */
  override projectCallToolResult(result: CallToolResult, outputSchema: Tool['outputSchema']): CallToolResult {
    const { content, structuredContent: number } = result;
    if (!isExactNumber(number)) return super.projectCallToolResult(result, outputSchema);
    const isWrapped =
      super.projectCallToolResult({ content, structuredContent: 0 }, outputSchema).structuredContent !== 0;
    const hasText = content.some(({ type }) => type === 'text');
    return {
      ...result,
      content: hasText ? content : [...content, { type: 'text', text: number.rawJSON }],
      structuredContent: isWrapped ? { result: number } : number,
    };
  }

  protected override _wrapHandler(method: string, handler: Handler): Handler {
    if (method !== 'tools/call') return super._wrapHandler(method, handler);
    return async (request, outerContext) => {
      let finished: Result | undefined;
      const checked = await super._wrapHandler(method, async (_request, context) => {
        sentArguments.set(context, fieldsOf(request.params?.arguments));
        const result = await handler(request, context);
        if (isInputRequiredResult(result)) return result;
        finished = result;
        return { content: [] };
      })(request, outerContext);
      return finished ?? checked;
    };
  }
}
