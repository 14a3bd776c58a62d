import { z, ZodError } from 'zod';
import { parseExact } from '#shared/exact-json.ts';
import { isDeeperThan } from '#shared/is-deeper-than.ts';
import { isRecord } from '#shared/is-record.ts';
import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import { cutDeepParts, DEEPEST_MESSAGE, type Json } from '../../base/json.ts';
import { UserError } from '../../base/user-error.ts';
import type { ToolSource } from '../../gate/call.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import type { Agents } from '../../state/agents/agents.ts';
import type { ClientConversations } from '../../state/exposure/client-conversations.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import type { ClientCalls } from './client-calls.ts';
import { CLAUDE_CODE } from './clients/claude-code.ts';
import { CODEX } from './clients/codex.ts';
import { CURSOR } from './clients/cursor.ts';
import { GEMINI } from './clients/gemini.ts';
import { SANDBOX_NOTICE } from './describe-call.ts';
import type { Lifecycle } from './lifecycle.ts';
import { readsMentionedIn } from './mentions.ts';
import type { Reporter } from './open-call.ts';
import type { HookEvent, Protocol, Verdict } from './protocol.ts';

const PROTOCOLS = new Map<string, Protocol>([
  ['claude-code', CLAUDE_CODE],
  ['codex', CODEX],
  ['gemini', GEMINI],
  ['cursor', CURSOR],
]);
const PASS = { type: 'pass' } as const;
/** A subagent in the background may be just starting a call when the turn ends. */
const AFTER_TURN_MS = 3000;

export const hookRequestSchema = z.object({
  client: z.string(),
  agent: z.string(),
  /** The name of Gatehouse's own entry among the client's MCP servers. */
  server: z.string().default('gatehouse'),
  mark: z
    .string()
    .regex(/^[\w-]+$/)
    .optional(),
  env: z.record(z.string(), z.string()).default({}),
});
export type HookRequest = z.infer<typeof hookRequestSchema>;

interface HooksParts {
  agents: Agents;
  clientConversations: ClientConversations;
  lifecycle: Lifecycle;
  calls: ClientCalls;
  exposures: Exposures;
  tools: ToolSource;
  sandbox: Pick<OsSandbox, 'problem' | 'hasJustPutBack'>;
}

/** Answers the events of clients' hooks. */
export class Hooks {
  readonly #parts: HooksParts;

  constructor(parts: HooksParts) {
    this.#parts = parts;
  }

  /** The reply in the client's protocol. If this rejects, the hook must block what it was called for. */
  async answer(request: HookRequest, body: Buffer, gone: AbortSignal): Promise<string> {
    const { agents, clientConversations, lifecycle } = this.#parts;
    const { client, env } = request;
    const protocol = PROTOCOLS.get(client);
    if (!protocol)
      throw new UserError(
        `There is no client named ${client}. Pick one of ${[...PROTOCOLS.keys()].join(', ')}.`,
      );
    const agent = agents.named(request.agent);
    const [raw, event] = readEvent(protocol, body, request);
    if (!event) return '';
    const conversation = lifecycle.note(agent, event, env);
    const reporter = {
      principal: clientConversations.principalOf(agent, conversation),
      conversation,
      protocol,
      client,
    };
    const reply = protocol.reply(
      await this.#judge(reporter, event, request.server, gone),
      event,
      raw,
      request.mark,
    );
    return reply ? `${JSON.stringify(reply)}\n` : '';
  }

  async #judge(reporter: Reporter, event: HookEvent, ownServer: string, gone: AbortSignal): Promise<Verdict> {
    const { calls, clientConversations, tools, sandbox } = this.#parts;
    switch (event.type) {
      case 'prompt':
        return this.#judgePrompt(reporter, event, gone);
      case 'stop':
        // One that still waits for approval is a subagent's, which works on.
        calls.abandonWhere((open) => open.isIn(reporter.conversation) && open.hasStarted, AFTER_TURN_MS);
        return PASS;
      case 'end':
        calls.abandonWhere((open) => open.isIn(reporter.conversation));
        return PASS;
      case 'settings':
        return (await sandbox.hasJustPutBack())
          ? {
              type: 'deny',
              reason: 'A sandboxed program has just changed a protected file, so no settings were loaded.',
            }
          : PASS;
      case 'start':
        return reporter.protocol.canChangeCommands &&
          reporter.conversation.project !== null &&
          sandbox.problem === undefined
          ? { type: 'result', masked: undefined, notice: SANDBOX_NOTICE }
          : PASS;
      default:
    }
    const { action } = event;
    const isGatehouses =
      action.kind === 'mcp' &&
      (action.server === ''
        ? action.tool === CONFIRM_TOOL_NAME || tools.offer().has(action.tool)
        : action.server === ownServer);
    if (!isGatehouses)
      return event.type === 'before'
        ? calls.before(reporter, event, gone)
        : calls[event.type](reporter, event);
    // The gate judges it when it reaches the MCP endpoint.
    if (event.type === 'before')
      clientConversations.announce(reporter.conversation, action.tool, event.input);
    return event.type === 'after' ? PASS : { type: 'allow' };
  }

  async #judgePrompt(
    reporter: Reporter,
    event: HookEvent & { type: 'prompt' },
    gone: AbortSignal,
  ): Promise<Verdict> {
    const { calls, exposures } = this.#parts;
    const { text, folder: cwd, conversation } = event;
    // Claude Code reports a background command's output as a prompt, and its links are not the user's.
    if (!text.includes('<task-notification>'))
      exposures
        .journalOf(reporter.principal)
        .noteRead(text, { tool: 'your prompt', origin: null, at: Date.now() }, true);
    const call = { type: 'before', id: undefined, name: '@file', input: {}, hasNoAfter: true } as const;
    for (const action of readsMentionedIn(text, cwd, reporter.protocol.readsMentionedFolders === true)) {
      const verdict = await calls.before(reporter, { ...call, cwd, conversation, action }, gone);
      if (verdict.type === 'deny') return verdict;
    }
    return PASS;
  }
}

function readEvent(
  protocol: Protocol,
  body: Buffer,
  { client, env }: HookRequest,
): [Json, HookEvent | undefined] {
  try {
    const raw = parseExact(cutDeepParts(new TextDecoder().decode(body)));
    if (!isRecord(raw) || isDeeperThan(raw, DEEPEST_MESSAGE)) throw new SyntaxError('Not an object.');
    return [raw, protocol.read(raw, env)];
  } catch (error) {
    const cause =
      error instanceof ZodError ? z.prettifyError(error).replaceAll(/\s+/g, ' ') : 'It is not a JSON object.';
    throw new UserError(
      `This is not an event of ${client} that Gatehouse can read. ${cause} Check that the hook names the right client, and update Gatehouse.`,
    );
  }
}
