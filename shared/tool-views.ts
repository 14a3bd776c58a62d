import type { Outcome } from './audit-entries.ts';
import type { Posture } from './posture.ts';
import type { SandboxReport } from './sandbox-report.ts';
import type { Arguments, ToolDefinition } from './tool-definition.ts';

export type LedgerState = 'AWAITING_REVIEW' | 'ACTIVE' | 'AWAITING_REREVIEW' | 'REVOKED' | 'REVOKED_TAMPERED';

/** `DRAFT` until a version has passed; from then on, its state in the ledger. */
export type ToolState = 'DRAFT' | LedgerState;

/** The posture is the published version's if there is one, else the draft's. */
export interface ToolSummary extends Posture {
  /** Stays the same when the tool is renamed. */
  key: string;
  /** `local/NAME`. */
  id: string;
  name: string;
  description: string;
  category: string;
  tags: string[];
  builtIn: boolean;
  /** The agent that wrote it, until it is published. */
  draftedBy?: string;
  state: ToolState;
  enabled: boolean;
  /** The draft differs from the published version. */
  edited: boolean;
  /** Why no agent can use it now, and what to do; null if it is not withheld. */
  withheld: string | null;
  /** Of the published version. */
  fingerprint: string | null;
  updatedAt: number;
}

export interface ToolDetail extends ToolSummary {
  /** For a built-in, the same as `published`, and read-only. */
  draft: ToolDefinition;
  published: ToolDefinition | null;
  /** Secret names that a person has allowed this tool to read. */
  allowedSecrets: string[];
}

/** Whether an agent could use a tool, and if not, why. */
export interface AgentReach {
  agent: string;
  obstacle: string | null;
}

export interface ToolVersion {
  id: number;
  /** `published` passed its Local Pass; `draft` was set aside when an import or a rollback replaced it. */
  kind: 'published' | 'draft';
  at: number;
  fingerprint: string;
  definition: ToolDefinition;
}

/** One test run through the gate, with secrets masked. */
export interface TestRun {
  callId: string;
  outcome: Outcome;
  /** What an agent would be told. */
  text: string;
  durationMs: number;
  /** Null if the gate refused the run before the sandbox. */
  report: SandboxReport | null;
}

export interface PassCase {
  name: string;
  arguments: Arguments;
  /** Why it failed; null if it passed. */
  failure: string | null;
  /** Set if it returned something else than was expected. */
  mismatch?: { expected?: unknown; actual?: unknown } | undefined;
  run: TestRun;
}

export interface LocalPass {
  passed: boolean;
  cases: PassCase[];
}

export interface SecretView {
  name: string;
  /** Null for a name that a tool asks for and nothing supplies. */
  source: 'vault' | 'environment' | null;
  updatedAt: number | null;
  /** Tools, drafts included. */
  usedBy: string[];
  usedByServers: string[];
  usedByTelemetry: boolean;
  usedBySharedStore: boolean;
}
