import { basename } from 'node:path';
import { z } from 'zod';
import type { Arguments } from '#shared/tool-definition.ts';
import { fieldsOf, type Json } from '../../../base/json.ts';
import { replacing, type Action } from '../../../gate/client-tools/action.ts';
import { wordSet } from '../../../scanning/effects/words.ts';
import { mcpActionOf, path, readSession, toolSchema, type Protocol, type ToolEvent } from '../protocol.ts';

const INTERNAL =
  wordSet(`Agent Task Skill ToolSearch ListAgents ReportFindings ScheduleWakeup Workflow TodoWrite TaskCreate TaskGet
  TaskUpdate TaskList TaskStop TaskOutput BashOutput KillShell AskUserQuestion EnterPlanMode ExitPlanMode CronCreate CronDelete CronList
  RefreshMcpTools ListMcpResourcesTool`);
/** In these modes the user has ruled out what they have not allowed, which an `allow` would undo. With each, the commands that run only unchanged. */
const DENYING_MODES = new Map<unknown, 'all' | 'reads'>([
  ['plan', 'reads'],
  ['dontAsk', 'all'],
]);
const TOOL_EVENTS: Record<string, ToolEvent['type']> = {
  PreToolUse: 'before',
  PostToolUse: 'after',
  PostToolUseFailure: 'after',
};

const text = z.string();
const editSchema = z.object({ old_string: text, new_string: text });

export const CLAUDE_CODE: Protocol = {
  read(event, env) {
    // Cursor loads these hooks too, and has its own.
    if ('cursor_version' in event) return undefined;
    const { eventName, cwd, session, event: sessionEvent } = readSession(event, env.CLAUDE_PROJECT_DIR);
    if (sessionEvent) return sessionEvent;
    if (eventName === 'ConfigChange') return { ...session, type: 'settings' };
    const type = TOOL_EVENTS[eventName];
    if (!type) return undefined;

    const { tool_name: name, tool_input: input, tool_use_id: id } = toolSchema.parse(event);
    const action = actionOf(name, input, event);
    const hasFailed = eventName === 'PostToolUseFailure';
    // An edit's response holds the whole file, which the model is not shown.
    const output = hasFailed ? event.error : action.kind === 'edit' ? undefined : event.tool_response;
    return {
      ...session,
      type,
      id,
      name,
      input,
      cwd,
      action,
      output,
      hasFailed,
      keepsFolder: name === 'Bash' && event.agent_id === undefined,
    };
  },

  reply(verdict, event, raw) {
    const specific = (output: Json) => ({
      hookSpecificOutput: { hookEventName: raw.hook_event_name, ...output },
    });
    if (verdict.type === 'deny')
      return event.type === 'before'
        ? specific({ permissionDecision: 'deny', permissionDecisionReason: verdict.reason })
        : { decision: 'block', reason: verdict.reason };
    if (verdict.type === 'result') {
      const isMcp = event.type === 'after' && event.action.kind === 'mcp';
      const updated = verdict.masked &&
        raw.hook_event_name === 'PostToolUse' && {
          [isMcp ? 'updatedMCPToolOutput' : 'updatedToolOutput']: verdict.masked.output,
        };
      return specific({ ...updated, additionalContext: verdict.notice });
    }
    const allows = verdict.type === 'allow' && !DENYING_MODES.has(raw.permission_mode);
    if (!allows && !verdict.input) return undefined;
    return specific({ ...(allows && { permissionDecision: 'allow' }), updatedInput: verdict.input });
  },

  canChangeCommands: true,
  watchedFolder: '.claude',

  // The patterns are split at spaces and commas, and the last that matches a file decides.
  leaveOut(input, secrets) {
    const patterns = new Set(secrets.map((secret) => `!${basename(secret).replaceAll(/[^\w.-]/g, '?')}`));
    return { ...input, glob: [text.catch('').parse(input.glob), ...patterns].join(' ').trim() };
  },
};

function actionOf(name: string, input: Arguments, event: Json): Action {
  switch (name) {
    case 'Read':
      return { kind: 'read', path: path.parse(input.file_path) };
    case 'Glob':
    case 'LS':
      return { kind: 'read', path: path.parse(input.path || '.') };
    case 'Grep':
      return {
        kind: 'grep',
        path: path.parse(input.path || '.'),
        pattern: text.parse(input.pattern),
        include: text.optional().parse(input.glob),
      };
    case 'Write': {
      const content = text.parse(input.content);
      return {
        kind: 'edit',
        files: [{ path: path.parse(input.file_path), after: () => content }],
        text: { content },
      };
    }
    case 'Edit':
    case 'MultiEdit': {
      const written =
        name === 'Edit' ? editSchema.parse(input) : { edits: z.array(editSchema.loose()).parse(input.edits) };
      const edits = 'edits' in written ? written.edits : [written];
      const after = replacing(edits.map((edit) => [edit.old_string, edit.new_string]));
      return {
        kind: 'edit',
        files: [{ path: path.parse(input.file_path), after }],
        text: { ...written, ...(input.replace_all === true && { replace_all: true }) },
      };
    }
    case 'NotebookEdit':
      return {
        kind: 'edit',
        files: [{ path: path.parse(input.notebook_path) }],
        text: { new_source: input.new_source ?? '' },
      };
    case 'Bash':
    case 'PowerShell':
      return {
        kind: 'shell',
        command: text.parse(input.command),
        isPosix: name === 'Bash',
        keep: DENYING_MODES.get(event.permission_mode),
      };
    case 'Monitor':
      return typeof input.command === 'string' && !('ws' in input)
        ? { kind: 'shell', command: input.command }
        : { kind: 'unknown' };
    case 'WebFetch':
      return { kind: 'fetch', urls: [text.parse(input.url)] };
    case 'WebSearch':
      return { kind: 'search', query: text.parse(input.query) };
    case 'ReadMcpResourceTool':
      return { kind: 'mcp', server: text.parse(input.server), tool: 'read_resource' };
    default:
      if (name.startsWith('mcp__'))
        return mcpActionOf(name, text.optional().parse(fieldsOf(event.mcp_server).name));
      return { kind: INTERNAL.has(name) && input.isolation !== 'remote' ? 'internal' : 'unknown' };
  }
}
