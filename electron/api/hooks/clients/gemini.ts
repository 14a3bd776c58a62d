import { z } from 'zod';
import type { Arguments } from '#shared/tool-definition.ts';
import { fieldsOf, type Json } from '../../../base/json.ts';
import { replacing, type Action } from '../../../gate/client-tools/action.ts';
import { wordSet } from '../../../scanning/effects/words.ts';
import { name, path, readSession, toolSchema, type Protocol, type ToolEvent } from '../protocol.ts';

const INTERNAL =
  wordSet(`update_topic write_todos enter_plan_mode exit_plan_mode ask_user activate_skill invoke_agent complete_task
  get_internal_docs list_background_processes read_background_output list_mcp_resources`);

/** The tools that Gemini CLI asks about. It tells the model of any changed input, so the others are left alone. */
const MARKED = wordSet('run_shell_command write_file replace web_fetch');

const text = z.string();
const mcpSchema = z.object({ server_name: name, tool_name: name }).optional();

export const GEMINI: Protocol = {
  read(event, env) {
    const {
      eventName,
      cwd,
      session,
      event: sessionEvent,
    } = readSession(event, env.GEMINI_PROJECT_DIR, { prompt: 'BeforeAgent', stop: 'AfterAgent' });
    if (sessionEvent) return sessionEvent;
    if (eventName !== 'BeforeTool' && eventName !== 'AfterTool') return undefined;

    const { tool_name: toolName, tool_input: input } = toolSchema.parse(event);
    const mcp = mcpSchema.parse(event.mcp_context);
    const action: Action = mcp
      ? { kind: 'mcp', server: mcp.server_name, tool: mcp.tool_name }
      : actionOf(toolName, input);
    const { llmContent = event.tool_response, error } = fieldsOf(event.tool_response);
    const type = eventName === 'BeforeTool' ? 'before' : 'after';
    return {
      ...session,
      type,
      id: undefined,
      name: toolName,
      input,
      cwd,
      action,
      output: llmContent,
      hasFailed: Boolean(error),
    };
  },

  reply(verdict, event, raw, mark) {
    const specific = (output: Json) => ({
      hookSpecificOutput: { hookEventName: raw.hook_event_name, ...output },
    });
    if (verdict.type === 'deny') return { decision: 'deny', reason: verdict.reason };
    if (verdict.type === 'allow' && event.type === 'before' && mark !== undefined && MARKED.has(event.name))
      return specific({ tool_input: marked(event, verdict.input, mark) });
    if (verdict.type !== 'result') return verdict.input && specific({ tool_input: verdict.input });
    return verdict.masked
      ? { decision: 'block', reason: (verdict.notice ?? '') + verdict.masked.text }
      : specific({ additionalContext: verdict.notice });
  },

  canChangeCommands: true,
  pastesCommands: true,
  readsMentionedFolders: true,
};

/** No reply skips Gemini CLI's own prompt, so a policy file allows the calls that carry this word. */
function marked({ name: toolName, input: given }: ToolEvent, input = given, mark: string): Arguments {
  // Of a command's input, its policies see only the command and the folder.
  if (toolName === 'run_shell_command')
    return { ...input, dir_path: `${path.parse(input.dir_path || '.')}/${mark}/..` };
  return { ...input, gatehouse: mark };
}

function actionOf(toolName: string, input: Arguments): Action {
  const folder = () => path.parse(input.dir_path || '.');
  switch (toolName) {
    case 'read_file':
      return { kind: 'read', path: path.parse(input.file_path) };
    case 'list_directory':
    case 'glob':
      return { kind: 'read', path: folder() };
    case 'grep_search':
    case 'search_file_content':
      return {
        kind: 'grep',
        path: folder(),
        pattern: text.parse(input.pattern),
        include: text.optional().parse(input.include_pattern),
      };
    case 'write_file': {
      const content = text.parse(input.content);
      return {
        kind: 'edit',
        files: [{ path: path.parse(input.file_path), after: () => content }],
        text: { content },
      };
    }
    case 'replace': {
      const edit = z.object({ old_string: text, new_string: text }).parse(input);
      return {
        kind: 'edit',
        files: [
          { path: path.parse(input.file_path), after: replacing([[edit.old_string, edit.new_string]]) },
        ],
        text: edit,
      };
    }
    case 'run_shell_command':
      return { kind: 'shell', command: text.parse(input.command), cwd: folder() };
    case 'web_fetch': {
      // It fetches each word of its prompt that is an address.
      const urls = [input.prompt, input.url]
        .flatMap((given) => text.catch('').parse(given).split(/\s+/))
        .filter((word) => word.includes('://'));
      return urls.length > 0 ? { kind: 'fetch', urls } : { kind: 'unknown' };
    }
    case 'google_web_search':
      return { kind: 'search', query: text.parse(input.query) };
    default:
      if (toolName.startsWith('mcp_'))
        return {
          kind: 'mcp',
          server: toolName.split('_')[1] ?? '',
          tool: toolName.split('_').slice(2).join('_'),
        };
      return { kind: INTERNAL.has(toolName) || toolName.startsWith('tracker_') ? 'internal' : 'unknown' };
  }
}
