import { fieldsOf, type Json } from '../../../base/json.ts';
import { encodeHeaderValue, paramHeaders } from '../../../runtime/connections/http/param-headers.ts';
import { revisionOf } from './messages.ts';

const NAMED_BY: Record<string, string> = {
  'tools/call': 'name',
  'prompts/get': 'name',
  'resources/read': 'uri',
};

/** Over HTTP, the 2026 revision repeats parts of a request in headers. A client on stdio sends none. */
export class RequestHeaders {
  readonly #inputSchemas = new Map<unknown, unknown>();

  note(request: Json, answer: Json): void {
    const { tools } = fieldsOf(answer.result);
    if (request.method !== 'tools/list' || !Array.isArray(tools)) return;
    for (const { name, inputSchema } of tools.map(fieldsOf)) this.#inputSchemas.set(name, inputSchema);
  }

  /** Nothing for a 2025 message, which takes its session's. */
  of(message: Json): { headers?: Record<string, string> } {
    const revision = revisionOf(message);
    if (revision === undefined) return {};
    const method = String(message.method);
    const params = fieldsOf(message.params);
    const name = params[NAMED_BY[method] ?? ''];
    const headers = {
      'mcp-protocol-version': encodeHeaderValue(revision),
      'mcp-method': encodeHeaderValue(method),
      ...(typeof name === 'string' && { 'mcp-name': encodeHeaderValue(name) }),
      ...(method === 'tools/call' && paramHeaders(this.#inputSchemas.get(name), params.arguments)),
    };
    return { headers };
  }
}
