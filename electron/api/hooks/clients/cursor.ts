import { z } from 'zod';
import type { Arguments } from '#shared/tool-definition.ts';
import { parseFields, type Json } from '../../../base/json.ts';
import { replacing, type Action } from '../../../gate/client-tools/action.ts';
import { wordSet } from '../../../scanning/effects/words.ts';
import { fields, name, path, type Protocol, type ToolEvent } from '../protocol.ts';

const INTERNAL = wordSet('Task TodoWrite AskQuestion SwitchMode CreatePlan ReadLints Await');

const text = z.string();
const eventSchema = z.object({
  hook_event_name: name,
  conversation_id: name,
  workspace_roots: z.array(path).default([]),
});
const inputSchema = z.union([fields, text.transform(parseFields)]);

export const CURSOR: Protocol = {
  // It is said to, but a command would run unguarded if it did not.
  canChangeCommands: false,

  read(event, env) {
    const {
      hook_event_name: eventName,
      conversation_id: conversation,
      workspace_roots: roots,
    } = eventSchema.parse(event);
    const session = {
      conversation,
      folder: roots[0] ?? env.CURSOR_PROJECT_DIR ?? path.parse(event.cwd || '/'),
    };
    if (eventName === 'sessionStart')
      return { ...session, type: 'start', source: text.optional().parse(event.source) };
    if (eventName === 'beforeSubmitPrompt')
      return { ...session, type: 'prompt', text: text.parse(event.prompt) };
    if (eventName === 'stop' || eventName === 'sessionEnd')
      return { ...session, type: eventName === 'stop' ? 'stop' : 'end' };
    const call = callIn(eventName, event);
    if (!call) return undefined;
    const cwd = path.parse(event.cwd || session.folder);
    const id = name.optional().parse(event.tool_use_id);
    return { ...session, ...call, id, cwd, action: actionOf(call.name, call.input, event) };
  },

  reply(verdict, event) {
    if (event.type === 'prompt')
      return verdict.type === 'deny' ? { continue: false, user_message: verdict.reason } : { continue: true };
    if (verdict.type === 'result') {
      const isMcp = event.type === 'after' && event.action.kind === 'mcp';
      return {
        updated_mcp_tool_output: isMcp ? verdict.masked?.output : undefined,
        additional_context: verdict.notice,
      };
    }
    if (verdict.type === 'deny')
      return { permission: 'deny', user_message: verdict.reason, agent_message: verdict.reason };
    // With `failClosed`, no reply would count as a failure.
    return event.type === 'before' ? { permission: 'allow', updated_input: verdict.input } : {};
  },
};

function callIn(
  eventName: string,
  event: Json,
): Pick<ToolEvent, 'type' | 'name' | 'input' | 'output' | 'hasFailed' | 'hasNoAfter'> | undefined {
  const tool = () => ({ name: name.parse(event.tool_name), input: inputSchema.parse(event.tool_input) });
  const alone = { type: 'before', hasNoAfter: true } as const;
  switch (eventName) {
    case 'preToolUse':
      return { type: 'before', ...tool() };
    case 'postToolUse':
      return { type: 'after', ...tool(), output: event.tool_output };
    case 'postToolUseFailure':
      return { type: 'after', ...tool(), output: event.error_message, hasFailed: true };
    case 'beforeReadFile':
      return { ...alone, name: 'Read', input: { file_path: event.file_path }, output: event.content };
    case 'beforeShellExecution':
      return { ...alone, name: 'Shell', input: { command: event.command } };
    case 'beforeMCPExecution':
      return { ...alone, ...tool(), name: `MCP:${tool().name}` };
    default:
      return undefined;
  }
}

function actionOf(toolName: string, input: Arguments, event: Json): Action {
  const named = input.file_path ?? input.path;
  switch (toolName) {
    case 'Read':
      return { kind: 'read', path: path.parse(named) };
    case 'Glob':
    case 'List':
      return { kind: 'read', path: path.parse(named ?? input.target_directory ?? '.') };
    case 'Grep':
      return {
        kind: 'grep',
        path: path.parse(named || '.'),
        pattern: text.catch('').parse(input.pattern),
        include: text.optional().parse(input.glob),
      };
    case 'Write':
    case 'Edit':
    case 'StrReplace':
    case 'Delete': {
      const { file_path: _file, path: _path, ...written } = input;
      const content = input.content ?? input.contents;
      const { data: edit } = z.object({ old_string: text, new_string: text }).safeParse(input);
      const after = edit
        ? replacing([[edit.old_string, edit.new_string]])
        : () => (typeof content === 'string' ? content : undefined);
      return { kind: 'edit', files: [{ path: path.parse(named), after }], text: written };
    }
    case 'Shell':
      return {
        kind: 'shell',
        command: text.parse(input.command),
        cwd: path.parse(input.working_directory || input.cwd || '.'),
      };
    case 'WebFetch':
      return { kind: 'fetch', urls: [text.parse(input.url)] };
    case 'WebSearch':
      return { kind: 'search', query: text.parse(input.query ?? input.search_term) };
    default:
      // Its events may not name the server. Then the tool's own name has to tell.
      if (toolName.startsWith('MCP:'))
        return { kind: 'mcp', server: text.catch('').parse(event.mcp_server_name), tool: toolName.slice(4) };
      return { kind: INTERNAL.has(toolName) ? 'internal' : 'unknown' };
  }
}
