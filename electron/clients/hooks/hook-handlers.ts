import { join } from 'node:path';
import { HOOK_NAMES, type HookedClient } from '#shared/client-hooks.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import { ENTRY_NAME, lastingNodePath, type Installed } from '../connect/gatehouse-entry.ts';
import { shellOf } from './hook-command.ts';

/** Longer than `gatehouse hook` waits, so that Gatehouse answers before the client gives up and carries on. */
const TIMEOUT_SECONDS = 660;
/** The most that Codex gives a hook at the end of a session. */
const END_TIMEOUT_SECONDS = 3;

export const GEMINI_HOOK_NAME = 'gatehouse';

/** A failure blocks a `tool` or `guard` event. Blocking a `notice` or the `end` would loop, or do nothing. */
type Role = 'tool' | 'guard' | 'notice' | 'end';

export const HOOK_EVENTS: Record<HookedClient, Record<string, Role>> = {
  'claude-code': {
    SessionStart: 'notice',
    SessionEnd: 'end',
    UserPromptSubmit: 'guard',
    PreToolUse: 'tool',
    PostToolUse: 'tool',
    PostToolUseFailure: 'tool',
    ConfigChange: 'guard',
    Stop: 'notice',
  },
  codex: {
    SessionStart: 'notice',
    SessionEnd: 'end',
    UserPromptSubmit: 'guard',
    PreToolUse: 'tool',
    PermissionRequest: 'guard',
    PostToolUse: 'tool',
    Stop: 'notice',
  },
  'gemini-cli': {
    SessionStart: 'notice',
    SessionEnd: 'end',
    BeforeAgent: 'guard',
    BeforeTool: 'tool',
    AfterTool: 'tool',
    AfterAgent: 'notice',
  },
  cursor: {
    sessionStart: 'notice',
    sessionEnd: 'end',
    beforeSubmitPrompt: 'guard',
    preToolUse: 'tool',
    postToolUse: 'tool',
    postToolUseFailure: 'tool',
    beforeReadFile: 'guard',
    stop: 'notice',
  },
};

export interface HookTarget {
  client: HookedClient;
  agent: string;
  /** The name of Gatehouse's entry among the client's servers. */
  entry: string;
  platform: NodeJS.Platform;
  /** For Gemini CLI's policy. */
  mark: string | null;
  /** For tool events that go straight to the host. */
  http: { port: number; token: string } | null;
}

/** Gatehouse's handler for each event, as the client's hook file spells it. */
export function handlersFor(target: HookTarget, installed: Installed): Record<string, Json> {
  const events = Object.entries(HOOK_EVENTS[target.client]);
  return Object.fromEntries(events.map(([event, role]) => [event, handlerFor(role, target, installed)]));
}

function handlerFor(role: Role, target: HookTarget, { home, installation }: Installed): Json {
  const { client, agent, entry, platform, mark, http } = target;
  const blocks = role === 'tool' || role === 'guard';
  const timeout = role === 'end' ? END_TIMEOUT_SECONDS : TIMEOUT_SECONDS;
  const names = { agent, ...(entry !== ENTRY_NAME && { server: entry }) };
  if (http && role === 'tool') {
    const url = `http://127.0.0.1:${http.port}/hook/${HOOK_NAMES[client]}?${new URLSearchParams(names).toString()}`;
    return {
      type: 'http',
      url,
      headers: { Authorization: `Bearer ${http.token}` },
      timeout,
      onFailure: 'block',
    };
  }

  const launcher = join(installation.root, 'bin', 'gatehouse.js');
  const options = Object.entries({ ...names, ...(mark !== null && { mark }), home }).flatMap(
    ([name, value]) => [`--${name}`, value],
  );
  const command = shellOf(platform).line(
    [lastingNodePath(), launcher, 'hook', HOOK_NAMES[client], ...options],
    blocks ? `If the hook cannot start, run: gatehouse agent connect ${client} --hooks` : null,
  );
  if (client === 'cursor') return { command, timeout, ...(blocks && { failClosed: true }) };
  if (client === 'gemini-cli')
    return { name: GEMINI_HOOK_NAME, type: 'command', command, timeout: timeout * 1000 };
  // The others use PowerShell on Windows unasked.
  const shell = client === 'claude-code' && platform === 'win32' && { shell: 'powershell' };
  return { type: 'command', command, ...shell, timeout, ...(blocks && { onFailure: 'block' }) };
}

/** What one of Gatehouse's handlers says. */
export interface OwnHandler {
  agent: string;
  entry: string;
  /** Undefined if it names none. */
  home: string | undefined;
  /** The words that launch Gatehouse. */
  launch: string[];
  http: { port: number; token: string } | null;
}

/** Undefined for a handler that is not Gatehouse's. One that was written by hand counts. */
export function readHandler(handler: unknown, platform: NodeJS.Platform): OwnHandler | undefined {
  const { command, url, headers } = fieldsOf(handler);
  if (typeof url === 'string') return readHttpHandler(url, fieldsOf(headers).Authorization);
  if (typeof command !== 'string') return undefined;
  const words = shellOf(platform).wordsOf(command);
  const at = words.findIndex(
    (word, index) => /(?:^|[\\/])gatehouse(?:\.(?:js|cmd|exe))?$/i.test(word) && words[index + 1] === 'hook',
  );
  if (at === -1) return undefined;
  const option = (name: string) =>
    words.includes(name)
      ? words[words.indexOf(name) + 1]
      : words.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
  return {
    agent: option('--agent') ?? 'default',
    entry: option('--server') ?? ENTRY_NAME,
    home: option('--home'),
    launch: words.slice(0, at + 1),
    http: null,
  };
}

function readHttpHandler(address: string, authorization: unknown): OwnHandler | undefined {
  const url = URL.parse(address);
  const agent = url?.searchParams.get('agent');
  if (url?.hostname !== '127.0.0.1' || url.pathname !== '/hook/claude-code' || !agent) return undefined;
  const token = typeof authorization === 'string' ? authorization.replace(/^Bearer /, '') : '';
  const entry = url.searchParams.get('server') ?? ENTRY_NAME;
  return { agent, entry, home: undefined, launch: [], http: { port: Number(url.port), token } };
}
