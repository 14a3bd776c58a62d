import { z } from 'zod';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Json } from '../../../base/json.ts';
import { replacing, type Action, type FileEdit } from '../../../gate/client-tools/action.ts';
import { wordSet } from '../../../scanning/effects/words.ts';
import { mcpActionOf, path, readSession, toolSchema, type Protocol, type ToolEvent } from '../protocol.ts';

const INTERNAL =
  wordSet(`update_plan request_user_input tool_search list_agent_models spawn_agent send_input wait_agent close_agent
  resume_agent list_mcp_resources list_mcp_resource_templates`);
const TOOL_EVENTS: Record<string, ToolEvent['type']> = {
  PreToolUse: 'before',
  PermissionRequest: 'permission',
  PostToolUse: 'after',
};
/** Codex trims a line before it looks for these. */
const FILE_HEADER = /^[\s\u0085]*\*\*\* (Add File|Update File|Delete File|Move to): ([^]*?)[\s\u0085]*$/;

/** Codex applies this itself, and the sandbox has no such program. */
const PATCH_COMMAND = /^apply_patch <<'(\w+)'\n((?:(?!\1\n)[^\n]*\n)*)\1\n?$/;

const text = z.string();

export const CODEX: Protocol = {
  read(event) {
    const { eventName, cwd, session, event: sessionEvent } = readSession(event, undefined);
    if (sessionEvent) return sessionEvent;
    const type = TOOL_EVENTS[eventName];
    if (!type) return undefined;
    const { tool_name: name, tool_input: input, tool_use_id: id } = toolSchema.parse(event);
    const action = actionOf(name, input);
    return {
      ...session,
      type,
      id,
      name,
      input,
      cwd,
      action,
      hasNoAfter: name === 'Bash' && action.kind !== 'shell',
      output: event.tool_response,
    };
  },

  reply(verdict, event, raw) {
    const specific = (output: Json) => ({
      hookSpecificOutput: { hookEventName: raw.hook_event_name, ...output },
    });
    if (verdict.type === 'result')
      return verdict.masked
        ? { decision: 'block', reason: (verdict.notice ?? '') + verdict.masked.text }
        : specific({ additionalContext: verdict.notice });
    if (event.type === 'permission')
      return verdict.type === 'allow' ? specific({ decision: { behavior: 'allow' } }) : undefined;
    if (verdict.type === 'deny')
      return event.type === 'before'
        ? specific({ permissionDecision: 'deny', permissionDecisionReason: verdict.reason })
        : { decision: 'block', reason: verdict.reason };
    // An `allow` with no new input counts as a failure of the hook.
    return verdict.input && specific({ permissionDecision: 'allow', updatedInput: verdict.input });
  },

  canChangeCommands: true,
};

function actionOf(name: string, input: Arguments): Action {
  if (name === 'Bash') {
    const command = text.parse(input.command);
    const patch = PATCH_COMMAND.exec(command)?.[2];
    return patch === undefined ? { kind: 'shell', command } : actionOf('apply_patch', { command: patch });
  }
  if (name === 'view_image') return { kind: 'read', path: path.parse(input.path) };
  if (name === 'apply_patch') {
    const patch = text.parse(input.command);
    const files = filesIn(patch);
    return files.length > 0
      ? { kind: 'edit', files, text: { patch_text: patch }, patch }
      : { kind: 'unknown' };
  }
  if (name === 'read_mcp_resource')
    return { kind: 'mcp', server: text.parse(input.server), tool: 'read_resource' };
  if (name.startsWith('mcp__')) return mcpActionOf(name);
  return { kind: INTERNAL.has(name) ? 'internal' : 'unknown' };
}

function filesIn(patch: string): FileEdit[] {
  const sections: { verb: string; path: string; lines: string[] }[] = [];
  for (const line of patch.split('\n')) {
    const [, verb, named] = FILE_HEADER.exec(line) ?? [];
    if (verb !== undefined) sections.push({ verb, path: path.parse(named), lines: [] });
    else if (!/^\*\*\* End (?:Patch|of File)$|^$/.test(line)) sections.at(-1)?.lines.push(line);
  }
  const isNamedOnce = (named: string) =>
    sections.filter((other) => other.path.endsWith(named.split('/').at(-1) ?? '')).length === 1;
  return sections.map(({ verb, path: named, lines }, index) => {
    const isPlain = isNamedOnce(named) && sections[index + 1]?.verb !== 'Move to';
    if (isPlain && verb === 'Add File') return { path: named, after: () => sideOf(lines, '-') };
    if (!isPlain || verb !== 'Update File') return { path: named };
    const hunks = lines
      .join('\n')
      .split(/^@@.*\n?/m)
      .filter(Boolean)
      .map((hunk) => hunk.replace(/\n$/, '').split('\n'));
    const after = replacing(hunks.map((hunk) => [`\n${sideOf(hunk, '+')}`, `\n${sideOf(hunk, '-')}`]));
    return { path: named, after: (before) => after(`\n${before}`)?.slice(1) };
  });
}

function sideOf(lines: string[], leftOut: '+' | '-'): string {
  return lines.flatMap((line) => (line.startsWith(leftOut) ? [] : [`${line.slice(1)}\n`])).join('');
}
