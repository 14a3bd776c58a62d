import type { Attributes } from '@opentelemetry/api';
import { z } from 'zod';
import type { CallEntry } from '#shared/audit-entries.ts';

/** Requests for prompts and resources take the gate as calls, with their method among the arguments. */
const featureRequestSchema = z.object({
  method: z.enum([
    'prompts/get',
    'resources/list',
    'resources/read',
    'resources/subscribe',
    'completion/complete',
  ]),
  name: z.string().optional().catch(undefined),
  uri: z.string().optional().catch(undefined),
});

function featureRequestOf(call: CallEntry) {
  // No available tool has a slash in its name.
  return call.tool.includes('/') ? featureRequestSchema.safeParse(call.arguments).data : undefined;
}

export function methodOf(call: CallEntry): string {
  return featureRequestOf(call)?.method ?? 'tools/call';
}

/** Null for a name that only the caller knows, of which there can be any number. */
export function knownToolOf(call: CallEntry): string | null {
  return call.toolId === null || featureRequestOf(call) ? null : call.tool;
}

export function errorTypeOf({ outcome }: CallEntry): string | undefined {
  if (outcome === 'ok' || outcome === 'pending' || outcome === 'staged') return undefined;
  return outcome === 'error' ? 'tool_error' : outcome;
}

/** For metrics: no value here is one that a caller can choose. */
export function operationLabels(call: CallEntry): Attributes {
  const isTool = !featureRequestOf(call);
  return withValues({
    'mcp.method.name': methodOf(call),
    'gen_ai.operation.name': isTool ? 'execute_tool' : undefined,
    'gen_ai.tool.name': isTool ? (knownToolOf(call) ?? '_OTHER') : undefined,
    'error.type': errorTypeOf(call),
    'gatehouse.server': call.upstream,
  });
}

export function callAttributes(call: CallEntry): Attributes {
  const feature = featureRequestOf(call);
  return withValues({
    ...operationLabels(call),
    'gen_ai.tool.name': feature ? undefined : call.tool,
    'gen_ai.prompt.name': feature?.name,
    'gen_ai.conversation.id': call.conversation,
    'mcp.protocol.version': call.protocol,
    'mcp.session.id': call.sessionId,
    'jsonrpc.request.id': call.requestId,
    'enduser.id': call.subject,
    'gatehouse.agent': call.agent,
    'gatehouse.client': call.client,
    'gatehouse.call.id': call.callId,
    'gatehouse.outcome': call.outcome,
    'gatehouse.tool.fingerprint': call.fingerprint,
    'gatehouse.level.inherent': call.inherent,
    'gatehouse.level.effective': call.effective,
    'gatehouse.approved_by': call.approvedBy,
  });
}

/** Only after the user opted in. */
export function contentAttributes(call: CallEntry): Attributes {
  const feature = featureRequestOf(call);
  if (feature) return withValues({ 'mcp.resource.uri': feature.uri });
  return {
    'gen_ai.tool.call.arguments': JSON.stringify(call.arguments),
    'gen_ai.tool.call.result': call.result,
  };
}

export function withValues(attributes: Attributes): Attributes {
  return Object.fromEntries(
    Object.entries(attributes).filter(([, value]) => value !== undefined && value !== null),
  );
}
