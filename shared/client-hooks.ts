import {
  CLIENT_NAMES,
  type ClientId,
  type HookCoverage,
  type HookState,
  type HookStatus,
} from './connect-views.ts';

/** The clients that have hooks, and what `gatehouse hook` calls each. */
export const HOOK_NAMES = {
  'claude-code': 'claude-code',
  codex: 'codex',
  'gemini-cli': 'gemini',
  cursor: 'cursor',
} as const satisfies Partial<Record<ClientId, string>>;
export type HookedClient = keyof typeof HOOK_NAMES;
export const HOOKED_CLIENTS = Object.keys(HOOK_NAMES) as HookedClient[];

export function hasHooks(client: ClientId): client is HookedClient {
  return client in HOOK_NAMES;
}

/** What the user must still do before a client runs newly written hooks. */
export function stepLeftFor(client: ClientId): string | null {
  return client === 'codex'
    ? `Run /hooks in ${CLIENT_NAMES[client]} and trust Gatehouse's hooks. It skips them until you do.`
    : null;
}

export const HOOK_STATE_WORDS: Record<HookState, string> = {
  'not-supported': 'Not supported',
  'not-installed': 'Not installed',
  waiting: 'Not heard from yet',
  working: 'Working',
  'not-firing': 'Not firing',
  broken: 'Broken',
};

/** They are installed, and guard less than the user takes them to. */
export function isFailing({ state }: HookStatus): boolean {
  return state === 'not-firing' || state === 'broken';
}

const OWN_TOOLS = "The client's own shell, file and web tools";
const GATEWAY = "Calls of Gatehouse's tools and of the servers behind it";

export function coverageWithoutHooks(): HookCoverage {
  return { covered: [GATEWAY], notCovered: [OWN_TOOLS, 'MCP servers that it uses without Gatehouse'] };
}

export function coverageWithHooks(client: HookedClient, hasSandbox: boolean): HookCoverage {
  const isCursor = client === 'cursor';
  return {
    covered: [
      GATEWAY,
      hasSandbox && !isCursor
        ? 'Shell commands run in the OS sandbox'
        : 'Shell commands are judged: plain reads pass, and others need approval',
      client === 'codex'
        ? "Edits, image reads and other MCP servers' tools are judged"
        : "Reads, edits, fetches, searches and other MCP servers' tools are judged",
      ...(client === 'codex' ? [] : ['Files named with @ in a prompt are checked against the secret list']),
    ],
    notCovered: [
      ...(hasSandbox && !isCursor ? [] : ['What an approved command does, since it runs with no sandbox']),
      ...(client === 'codex' ? ["Codex's hosted web search"] : []),
      ...(client === 'gemini-cli' ? ['Folders that Gemini CLI does not trust, where it runs no hooks'] : []),
      isCursor ? 'Commands that you type yourself' : 'Commands that you type yourself, after !',
      ...(isCursor
        ? [
            "Secrets in the results of Cursor's own tools are not masked",
            'These hooks have not been tested with Cursor itself',
          ]
        : []),
    ],
  };
}
