import { z } from 'zod';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Json } from '../../base/json.ts';
import type { Action } from '../../gate/client-tools/action.ts';

/** A client's event, in terms that are the same for every client. */
export type HookEvent = { conversation: string; folder: string } &
  /** Not every client says whether the conversation is new. */
  (
    | { type: 'start'; source: string | undefined }
    | { type: 'prompt'; text: string }
    /** `stop` ends a turn, and `end` the client's session. */
    | { type: 'stop' | 'end' }
    /** The client is about to load settings that have changed. */
    | { type: 'settings' }
    | ToolEvent
  );

export interface ToolEvent {
  /** `permission`: the client is about to ask its own user. */
  type: 'before' | 'permission' | 'after';
  conversation: string;
  /** Not every client gives its calls one. */
  id: string | undefined;
  name: string;
  input: Arguments;
  cwd: string;
  action: Action;
  /** What the model is shown of the result. */
  output?: unknown;
  hasFailed?: boolean;
  /** A `cd` lasts until the next command. */
  keepsFolder?: boolean;
  /** No event will tell of its end. */
  hasNoAfter?: boolean;
}

export type Verdict =
  /** With `allow` the client need not ask its user. `input` replaces the call's. */
  | { type: 'pass' | 'allow'; input?: Arguments | undefined }
  | { type: 'deny'; reason: string }
  /** `masked` is set if the model must get that in place of the output, and `text` is the same as one text. */
  | { type: 'result'; masked: { output: unknown; text: string } | undefined; notice: string | undefined };

export interface Protocol {
  /** Throws on an event that it cannot read. Undefined for one that needs no answer. */
  read(event: Json, env: Record<string, string>): HookEvent | undefined;
  /** Undefined is the reply that changes nothing. `mark` is the word by which the client's settings know an allowed call. */
  reply(verdict: Verdict, event: HookEvent, raw: Json, mark?: string): Json | undefined;
  /** Whether a hook can change a command, and so have it run in the sandbox. */
  canChangeCommands: boolean;
  /** The folder whose settings it reloads as it runs, hooks included. */
  watchedFolder?: string;
  /** It pastes a command into a script of its own, out of which one with a stray bracket could break. */
  pastesCommands?: boolean;
  /** An `@` mention of a folder or a pattern sends the text of its files, and not only their names. */
  readsMentionedFolders?: boolean;
  /** A search's input, changed so that it leaves out these files. Undefined if it cannot be. */
  leaveOut?(input: Arguments, secrets: string[]): Arguments | undefined;
}

export const name = z.string().min(1).max(500);
export const path = z
  .string()
  .min(1)
  .max(4096)
  .refine((text) => !text.includes('\0'), 'holds a NUL character');
export const fields = z.record(z.string(), z.unknown());

/** What Claude Code, Codex and Gemini CLI all send. */
const sessionSchema = z.object({ hook_event_name: name, session_id: name, cwd: path });
export const toolSchema = z.object({ tool_name: name, tool_input: fields, tool_use_id: name.optional() });

/** `mcp__SERVER__TOOL`. A server's name may hold the separator too, so a known one comes first. */
export function mcpActionOf(toolName: string, server = toolName.split('__')[1] ?? ''): Action {
  const prefix = `mcp__${server.replaceAll(/[^\w-]/g, '_')}__`;
  return {
    kind: 'mcp',
    server,
    tool: toolName.startsWith(prefix) ? toolName.slice(prefix.length) : toolName,
  };
}

/** Reads what those three have in common. `event` is set if it is about the conversation, and not about a tool. */
export function readSession(
  raw: Json,
  project: string | undefined,
  names = { prompt: 'UserPromptSubmit', stop: 'Stop' },
) {
  const { hook_event_name: eventName, session_id: conversation, cwd } = sessionSchema.parse(raw);
  const session = { conversation, folder: project || cwd };
  let event: HookEvent | undefined;
  if (eventName === 'SessionStart')
    event = { ...session, type: 'start', source: z.string().parse(raw.source) };
  else if (eventName === names.prompt)
    event = { ...session, type: 'prompt', text: z.string().parse(raw.prompt) };
  else if (eventName === names.stop) event = { ...session, type: 'stop' };
  else if (eventName === 'SessionEnd') event = { ...session, type: 'end' };
  return { eventName, cwd, session, event };
}
