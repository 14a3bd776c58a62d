import { z } from 'zod';
import type { FieldChange } from '../field-diff.ts';
import { EFFECTS, type Level, type Reason } from '../levels.ts';
import type { Effect, Label, Posture } from '../posture.ts';
import type { DenialView, SandboxView } from '../program-grants.ts';
import type { Finding, UpstreamTool } from '../scan/finding.ts';
import { APPROVAL_MODES } from '../tool-definition.ts';
import type { AgentReach, LedgerState } from '../tool-views.ts';
import type { ServerConfig } from './server-config.ts';

/** A tool's effect, with `unknown` where nothing says. That one is treated as a write. */
export type InferredEffect = Effect | 'unknown';

/** What a person has set for one tool. Null leaves it as the server or the inference has it. */
export const toolChoicesSchema = z.object({
  alias: z
    .string()
    .regex(/^[\w-]{1,48}$/, 'use up to 48 letters, digits, "_" or "-"')
    .nullable()
    .default(null),
  description: z.string().nullable().default(null),
  effect: z.enum(EFFECTS).nullable().default(null),
  labels: z
    .array(z.enum(['untrusted', 'outbound']))
    .nullable()
    .default(null),
  approval: z.enum(APPROVAL_MODES).nullable().default(null),
});
export type ToolChoices = z.infer<typeof toolChoicesSchema>;

/** One entry of the ledger, as a person reviews it. */
export interface Reviewed {
  /** A tool's own name; or `:instructions`, `:prompts` or `:resources`. */
  name: string;
  state: LedgerState;
  /** Of what the server offers now. An acceptance must name it. */
  fingerprint: string;
  /** From what was accepted to what is offered now. */
  changes: FieldChange[];
  findings: Finding[];
}

export interface UpstreamToolView extends Reviewed, Omit<Posture, 'effect'> {
  exposedAs: string;
  /** As the server offers it now. */
  definition: UpstreamTool;
  effect: InferredEffect;
  /** Before any correction. `basis` says what it rests on: an `annotation` is the server's word alone. */
  inferred: { effect: InferredEffect; labels: Label[]; basis: 'catalog' | 'text' | 'annotation' | 'none' };
  choices: ToolChoices;
  /** Why no agent can use it now, and what to do; null if it is not withheld. */
  withheld: string | null;
  /** Which agents can use it once it is accepted. */
  reach: AgentReach[];
  outlook: Outlook;
}

/** What the policy does with a tool once it is accepted. `guarded` needs approval only after untrusted content. */
export interface Outlook {
  group: 'works' | 'guarded' | 'asks' | 'hidden';
  /** Set for `hidden`: why no agent can use it. */
  obstacle: string | null;
}

export type Prospect = Pick<UpstreamToolView, 'name' | 'inherent' | 'reasons' | 'outlook'>;

/** What the catalog knows of a server that was never started. */
export interface Forecast {
  tools: Prospect[];
  /** Whether the catalog has checked this very release. */
  isChecked: boolean;
  /** Why no agent could use even its least risky tool, or null. */
  obstacle: string | null;
}

export type FeatureName = ':instructions' | ':prompts' | ':resources';

export interface ServerPartView extends Reviewed {
  name: FeatureName;
  definition: Record<string, unknown>;
}

export interface ConnectionStatus {
  /** `stopped` is disabled, or imported and never launched. */
  state: 'stopped' | 'connecting' | 'connected' | 'unresponsive' | 'needs-sign-in' | 'failed';
  /** What is wrong, and the fix. A server stays `failed` during each new try, until one works. */
  detail: string;
  protocolVersion: string | null;
  /** The server's own name and version for itself. */
  serverInfo: string | null;
  /** Epoch ms of the next try. */
  retryAt: number | null;
  /** Epoch ms at which the try that is under way began. */
  connectingSince: number | null;
  /** While its definitions are being scanned. */
  scan: { done: number; total: number } | null;
  /** If its program ended by itself in the last day. */
  lastCrash: { at: number; detail: string; count: number } | null;
  /** The scopes of its OAuth sign-in; null if it has none. */
  oauthScopes: string[] | null;
}

export interface ServerSummary {
  name: string;
  /** The command line or URL, with secrets masked. */
  target: string;
  level: Level;
  reasons: Reason[];
  enabled: boolean;
  sandbox: SandboxView;
  /** What its sandbox has refused since Gatehouse started, the latest first. */
  denials: DenialView[];
  status: ConnectionStatus;
  counts: { tools: number; active: number; awaitingReview: number; changed: number };
}

export interface ServerView extends ServerSummary {
  /** With each secret as its mask. A mask that is sent back unchanged keeps its value. */
  config: ServerConfig;
  /** Labels of the secrets that were found in its arguments or URL. */
  foundSecrets: string[];
  parts: ServerPartView[];
  tools: UpstreamToolView[];
}

/** A server's question for the user, which the calling client could not put to them. It is not an approval. */
export interface ServerQuestionView {
  id: string;
  server: string;
  /** Null if it came outside any one agent's call. */
  agent: string | null;
  message: string;
  /** MCP's flat form schema; or, for a question in URL mode, the page to visit. */
  request: { mode: 'form'; schema: Record<string, unknown> } | { mode: 'url'; url: string };
  askedAt: number;
  expiresAt: number;
}
