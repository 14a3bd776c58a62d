import type { AgentProfile } from './agent-profile.ts';

export const CLIENT_NAMES = {
  'claude-code': 'Claude Code',
  'claude-desktop': 'Claude Desktop',
  cursor: 'Cursor',
  vscode: 'VS Code',
  codex: 'Codex',
  'gemini-cli': 'Gemini CLI',
  windsurf: 'Windsurf',
} as const;
/** Also the name offered for the client's agent. */
export type ClientId = keyof typeof CLIENT_NAMES;
export const CLIENT_IDS = Object.keys(CLIENT_NAMES) as ClientId[];

export interface ClientStatus {
  client: ClientId;
  path: string;
  /** Its config or its folder is there. */
  installed: boolean;
  /** `broken` has an entry for Gatehouse that cannot work, and `by-hand` one that holds a token. */
  state: 'connected' | 'by-hand' | 'broken' | 'not-connected' | 'unreadable';
  /** The agent that its entry names. */
  agent: string | null;
  /** For `broken` and `unreadable`. */
  problem: string | null;
  canUndo: boolean;
  hooks: HookStatus;
}

/** `waiting` is installed but not heard from yet. `not-firing` has missed a call since it was last heard from. */
export type HookState = 'not-supported' | 'not-installed' | 'waiting' | 'working' | 'not-firing' | 'broken';

export interface HookCoverage {
  covered: string[];
  notCovered: string[];
}

export interface HookStatus extends HookCoverage {
  client: ClientId;
  /** The project's config that they go with; null for the user's own. */
  project: string | null;
  /** The hook file; null for `not-supported`. */
  path: string | null;
  state: HookState;
  /** The agent that the hooks name, or else the client's entry. */
  agent: string | null;
  /** For `not-firing` and `broken`. */
  problem: string | null;
  /** For those two and `waiting`. */
  fix: string | null;
  lastEventAt: number | null;
}

/** One of the client's own servers. */
export interface OwnServer {
  entry: string;
  /** The command line or URL, with secrets masked. */
  target: string;
  /** Why it cannot be moved behind Gatehouse; null if it can. */
  stays: string | null;
  /** Its name behind Gatehouse, if it already runs there too. */
  runsAs?: string | undefined;
}

/** How a client's hooks reach Gatehouse. */
export const HOOK_KINDS = ['command', 'http'] as const;
export type HookKind = (typeof HOOK_KINDS)[number];

export interface HookEdit {
  path: string;
  /** '' if the file stays as it is, or is the config itself, whose diff then shows the hooks. */
  diff: string;
  /** For Gemini CLI, the rules that keep it from asking a second time. */
  policy: { path: string; diff: string } | null;
}

export interface HookPlan extends HookEdit {
  kind: HookKind;
  /** The file has hooks of Gatehouse's already. */
  installed: boolean;
  changes: boolean;
  /** What the user must still do before they run. */
  stepsLeft: string[];
}

/** What connecting would do. It holds no secret. */
export interface ConnectPlan {
  client: ClientId;
  path: string;
  agent: string;
  agentExists: boolean;
  profile: AgentProfile;
  /** Unified, as if every picked server moves; '' if the file stays as it is. */
  diff: string;
  /** Null if the client is left without hooks. */
  hooks: HookPlan | null;
  /** False if all is in place already. */
  changes: boolean;
  servers: OwnServer[];
  /** Connecting must name it, and is refused if file or agent have changed since. */
  basis: string;
}

export interface MovedServer {
  entry: string;
  /** Its name behind Gatehouse; null if it was refused. */
  server: string | null;
  /** Why it is still in the client's config; null if it was taken out. */
  stays: string | null;
  /** Definitions that no agent gets until a person accepts them. */
  awaitingReview: number;
}

export interface Connected extends Omit<ConnectPlan, 'basis' | 'changes'> {
  changed: boolean;
  /** A copy of the file as it was; null if there was none, or it did not change. */
  backup: string | null;
  /** The same for the hook file, or for Gemini CLI's policy. */
  hooksBackup: string | null;
  moved: MovedServer[];
}

export interface UndoPlan {
  client: ClientId;
  path: string;
  diff: string;
  /** Null if no hooks are taken out. */
  hooks: HookEdit | null;
  /** Entries that come back, by which the client reaches a server without the gate. */
  restored: string[];
  /** Agents that connecting made, and that nothing else uses. */
  removedAgents: string[];
  basis: string;
}
