import {
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  TRACEPARENT_META_KEY,
  type Implementation,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { fieldsOf } from '../../base/json.ts';
import type { Claims } from '../../gate/call.ts';

/** The protocol has no key for it, so each client has its own. */
const CONVERSATION_KEYS = [
  'gen_ai.conversation.id',
  'vscode.conversationId',
  'openai/session',
  'conversationId',
  'threadId',
];

/** What a 2025 client settled when it opened its session. */
interface Handshake {
  client: Implementation | undefined;
  protocol: string | undefined;
}

export function claimsOf({ mcpReq, http, sessionId }: ServerContext, handshake: Handshake): Claims {
  const meta = { ...fieldsOf(mcpReq._meta), ...fieldsOf(mcpReq.envelope) };
  const header = (name: string) => http?.req?.headers.get(name);
  const { name, version } = fieldsOf(meta[CLIENT_INFO_META_KEY] ?? handshake.client);
  return {
    client: typeof name === 'string' ? `${name} ${firstText(version) ?? ''}`.trim() : undefined,
    protocol: firstText(meta[PROTOCOL_VERSION_META_KEY], header('mcp-protocol-version'), handshake.protocol),
    sessionId,
    requestId: String(mcpReq.id),
    conversation: firstText(...CONVERSATION_KEYS.map((key) => meta[key])),
    traceparent: firstText(meta[TRACEPARENT_META_KEY], header('traceparent')),
  };
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value) => typeof value === 'string');
}
