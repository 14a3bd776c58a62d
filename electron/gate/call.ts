import type { CallToolResult, ClientCapabilities } from '@modelcontextprotocol/server';
import type { CallerFacts, Outcome } from '#shared/audit-entries.ts';
import type { Limits } from '#shared/limits.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { AccessTokens } from '../agents/access-tokens.ts';
import type { Agents, Principal } from '../agents/agents.ts';
import type { CallSlots } from '../agents/call-slots.ts';
import type { Chats } from '../agents/chats.ts';
import type { Pause } from '../agents/pause.ts';
import type { RateBuckets } from '../agents/rate-buckets.ts';
import type { RepeatedFailures } from '../agents/repeated-failures.ts';
import type { Allowances } from '../approvals/allowances.ts';
import type { CallPaths } from '../approvals/call-paths.ts';
import type { ApprovalRequest, Inbox } from '../approvals/inbox.ts';
import type { StagedCalls } from '../approvals/staged-calls.ts';
import type { AuditLog } from '../audit/audit-log.ts';
import type { Exposures } from '../flow/exposures.ts';
import type { Offer, OfferedTool, ToolRun } from '../offered-tool.ts';
import type { Mask } from '../secrets/mask.ts';
import type { Settings } from '../settings/settings.ts';
import type { AskForInput, Json } from '../upstream/connection/contract.ts';
import type { OfferedPart } from '../upstream/offer.ts';
import type { PartMethod } from '../upstream/part-requests.ts';
import type { ServerQuestions } from '../upstream/server-questions.ts';

export interface GateParts {
  home: string;
  agents: Agents;
  chats: Chats;
  accessTokens: AccessTokens;
  pause: Pause;
  buckets: RateBuckets;
  slots: CallSlots;
  failures: RepeatedFailures;
  offer: () => Offer;
  offeredParts: () => OfferedPart[];
  questions: ServerQuestions;
  inbox: Inbox;
  staged: StagedCalls;
  allowances: Allowances;
  paths: CallPaths;
  exposures: Exposures;
  /** The calls now in the gate. The database stays open until each has its last row. */
  running: Set<Promise<unknown>>;
  audit: AuditLog;
  mask: Mask;
  limits: Limits;
  settings: Settings;
}

/** An agent's token; or, which only the host itself can present, an author's draft or the id of a Playground chat. */
export type Credential = { token: string } | { draft: OfferedTool } | { chat: string };

/** The client that made a call, which can be asked for input until the call ends. It is the same in both protocol eras. */
export interface CallingClient {
  capabilities: ClientCapabilities;
  /** Resolves only with well-formed answers to these very requests. It sends them as they are given. */
  ask: AskForInput;
  /** A 2026 client is off the line from when it is asked until it answers. */
  leavesToAnswer: boolean;
}

export interface PartRequest {
  method: PartMethod;
  /** It names a web address that its server never offered, and so could carry data out. */
  outbound?: boolean;
}

/** What the caller says of itself, for the record. */
export interface Claims extends CallerFacts {
  traceparent?: string | undefined;
}

export interface Call {
  credential: Credential;
  name: string;
  args: Arguments;
  /** A model sent arguments that are no JSON object. Then `args` only holds them for the record. */
  malformed?: boolean;
  /** Given for a request for a server's prompts or resources. Then `name` is the id of that part. */
  part?: PartRequest | undefined;
  /** The caller said to stop. */
  cancelled: AbortSignal;
  /** The caller's connection dropped without a word. */
  gone?: AbortSignal | undefined;
  /** Cancels it. Called once its caller is gone and another call needs its turn. */
  evict?: () => void;
  /** Given if the caller asked for progress. */
  onProgress?: ((progress: { progress: number; total?: number; message?: string }) => void) | undefined;
  /** Given if the caller takes log messages. */
  onLog?: ((params: Json) => void) | undefined;
  client?: CallingClient | undefined;
  claims?: Claims | undefined;
}

/** What a call turned out to mean. For `confirm_action`, that is the call which its token stands for. */
export interface Target {
  principal: Principal;
  tool: OfferedTool;
  args: Arguments;
  confirms?: ApprovalRequest | 'staged';
}

export interface Answer extends ToolRun {
  callId: string;
  /** Null if the call was refused before a tool was found. */
  toolId: string | null;
  durationMs: number;
}

/** How a step stops a call. The message tells the model what happened and what to do. */
export class Refusal extends Error {
  readonly outcome: Outcome;
  readonly meta: CallToolResult['_meta'];

  constructor(outcome: Outcome, message: string, meta?: CallToolResult['_meta']) {
    super(message);
    this.outcome = outcome;
    this.meta = meta;
  }
}
