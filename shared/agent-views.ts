import type { AgentProfile } from './agent-profile.ts';
import type { Risk } from './levels.ts';
import type { Effect, Label } from './posture.ts';

/** An exposure's `tool` after a restore. With its spaces it names no tool, so no allowance takes it for its own. */
export const UNKNOWN_SOURCE = 'calls before the restore';

/** When, and through which tool, untrusted content last reached an agent's conversation. */
export interface Exposure {
  at: number;
  tool: string;
  /** The host that the call named, if any. */
  origin: string | null;
  /** What the scanner took for an instruction in this tool's results, masked. */
  passage: string | null;
}

/** One call that an agent keeps making although it fails each time. */
export interface RepeatedFailure {
  tool: string;
  times: number;
  lastAt: number;
}

export interface HookActivity {
  lastEventAt: number | null;
  /** Its last MCP call that no hook announced, since Gatehouse started. */
  lastUnseenCallAt: number | null;
}

export interface AgentView extends AgentProfile {
  name: string;
  createdAt: number;
  /** The agent `default` has no token until one is made for it. */
  hasToken: boolean;
  /** Whether `gatehouse stdio` can act as it. */
  hasStdioCredential: boolean;
  lastCallAt: number | null;
  exposure: Exposure | null;
  /** Each subject is a conversation of its own. */
  subjectExposures: { subject: string; exposure: Exposure }[];
  repeatedFailure: RepeatedFailure | null;
  hooks: HookActivity;
}

/** A tool, or a server's prompts, resources or instructions, and whether one profile can use it. */
export interface ReachedTool {
  id: string;
  /** What the agent calls it. */
  name: string;
  source: string;
  fingerprint: string;
  risk: Risk;
  effect: Effect;
  labels: Label[];
  /** Null if the agent can use it. */
  obstacle: { kind: ObstacleKind; reason: string } | null;
}

export type ObstacleKind = 'allowlist' | 'scope' | 'cap' | 'withheld';

/** What saving a profile would do. */
export interface ProfileChange {
  /** Each way in which it allows more. With any, it needs approval. */
  widenings: string[];
  gained: ReachedTool[];
  lost: ReachedTool[];
}

/** The smaller profile that would have served an agent's recent calls. */
export interface ProfileSuggestion {
  profile: AgentProfile;
  since: number;
  calls: number;
  lost: ReachedTool[];
}
