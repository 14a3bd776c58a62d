import type { Tool } from '@modelcontextprotocol/server';
import type { AuditRow } from '#shared/audit-entries.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { isRecord } from '#shared/is-record.ts';
import { riskIn } from '#shared/levels.ts';
import type { Limits } from '#shared/limits.ts';
import type { CallEnd, ChatCall } from '#shared/playground.ts';
import { cutText } from '../../audit/abridge.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { textOf } from '../../gate/call-record.ts';
import type { ToolSource } from '../../gate/call.ts';
import type { Gate } from '../../gate/gate.ts';
import { listTools } from '../../gate/tool-list.ts';
import { obstacleTo } from '../../policy/reach.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Chats } from '../../state/agents/chats.ts';
import type { UserRules } from '../../state/settings/user-rules.ts';
import type { Database } from '../../storage/database.ts';
import type { ModelCall } from './ask-model.ts';

const LONGEST_NAME = 200;
const LONGEST_MALFORMED = 4000;

interface ChatCallsParts {
  gate: Gate;
  tools: ToolSource;
  userRules: UserRules;
  chats: Chats;
  database: Database;
  audit: AuditLog;
  mask: Mask;
  limits: Limits;
}

/** A chat's tools and calls, which take the gate as an agent's do. */
export class ChatCalls {
  readonly #parts: ChatCallsParts;

  constructor(parts: ChatCallsParts) {
    this.#parts = parts;
  }

  toolsOf(chatId: string): Tool[] {
    const { tools, chats } = this.#parts;
    return listTools(tools.offer(), chats.get(chatId).principal.profile, this.#parts.userRules);
  }

  /** A call as the chat keeps and shows it, with secrets masked. */
  cardOf(chatId: string, { id, tool: name, input }: ModelCall): ChatCall {
    const { tools, chats, mask, limits } = this.#parts;
    const tool = tools.offer().get(name);
    const posture = tool && !obstacleTo(tool, chats.get(chatId).principal.profile) ? tool.posture : null;
    return {
      id: mask.text(id),
      tool: cutText(mask.text(name), LONGEST_NAME),
      arguments: isRecord(input) && !isDeeperThan(input, limits.argumentDepth) ? mask.fields(input) : {},
      malformed: isRecord(input) ? null : cutText(mask.text(asSent(input)), LONGEST_MALFORMED),
      risk: posture && riskIn(posture),
      end: null,
    };
  }

  async run({
    chatId,
    model,
    call,
    stopped,
  }: {
    chatId: string;
    model: string;
    call: ModelCall;
    stopped: AbortSignal;
  }): Promise<CallEnd> {
    const { gate, database, audit } = this.#parts;
    const { tool, input } = call;
    const lastBefore = audit.chain.last()?.seq ?? 0;
    const { outcome, result, callId } = await gate.call({
      credential: { chat: chatId },
      name: tool,
      args: isRecord(input) ? input : { sent: asSent(input) },
      malformed: !isRecord(input),
      cancelled: stopped,
      claims: { client: `Playground (${model})`, conversation: chatId, requestId: call.id },
    });
    const text = textOf(result) || (result.structuredContent ? JSON.stringify(result.structuredContent) : '');
    audit.flush();
    return { outcome, result: text, record: recordOf(database, callId, lastBefore) };
  }
}

function asSent(input: unknown): string {
  return typeof input === 'string' ? input : JSON.stringify(input);
}

/** Read back from the audit log, so that a card says what Activity says. No index has the call's id, hence `after`. */
function recordOf(database: Database, callId: string, after: number): CallEnd['record'] {
  const rows = database
    .prepare<[number, string], { seq: number; body: string }>(
      'SELECT seq, body FROM audit WHERE seq > ? AND call_id = ?',
    )
    .all(after, callId)
    .map(({ seq, body }) => ({ ...(JSON.parse(body) as AuditRow), seq }));
  const call = rows.find((row) => row.type === 'call');
  if (!call) return null;
  const { seq, toolId, durationMs, runMs, approvedBy = null } = call;
  const findings = rows
    .filter((row) => row.type === 'signal')
    .map(({ signal, summary }) => ({ signal, summary }));
  return { callId, seq, toolId, durationMs, runMs, approvedBy, findings };
}
