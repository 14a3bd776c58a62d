import type { CallToolResult, ClientCapabilities } from '@modelcontextprotocol/server';
import type { CallerFacts, Outcome } from '#shared/audit-entries.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Json } from '../base/json.ts';
import type { AskForInput } from '../runtime/connections/contract.ts';
import type { RunnableTool, ToolRun } from '../runtime/runnable-tool.ts';
import type { Principal } from '../state/agents/agents.ts';
import type { Credential } from '../state/agents/identities.ts';
import type { BoundCall } from '../state/approvals/inbox.ts';
import type { FeatureMethod } from '../tools/servers/feature-requests.ts';
import type { Servers } from '../tools/servers/servers.ts';

/** The client that made a call, which can be asked for input until the call ends. It is the same in both protocol eras. */
export interface CallingClient {
  capabilities: ClientCapabilities;
  /** Resolves only with well-formed answers to these very requests. It sends them as they are given. */
  ask: AskForInput;
  /** A 2026 client is off the line from when it is asked until it answers. */
  leavesToAnswer: boolean;
}

export interface FeatureRequest {
  method: FeatureMethod;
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
  feature?: FeatureRequest | undefined;
  /** Given for a client's own tool, which a hook reports. */
  clientTool?: RunnableTool;
  /** The caller said to stop. */
  cancelled: AbortSignal;
  /** The caller's connection dropped without a word. */
  gone?: AbortSignal | undefined;
  /** Cancels it. Called once its caller is gone and another call needs its slot. */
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
  tool: RunnableTool;
  args: Arguments;
}

export interface Answer extends ToolRun {
  callId: string;
  /** Null if the call was refused before a tool was found. */
  toolId: string | null;
  durationMs: number;
}

/** Ends a call that is denied, or must wait. The message tells the model what happened and what to do. */
export class Refusal extends Error {
  readonly outcome: Outcome;
  readonly meta: CallToolResult['_meta'];

  constructor(outcome: Outcome, message: string, meta?: CallToolResult['_meta']) {
    super(message);
    this.outcome = outcome;
    this.meta = meta;
  }
}

/** Where the gate looks up tools, and servers' prompts and resources. */
export type ToolSource = Pick<Servers, 'offer' | 'features'>;

export function boundCallOf({ principal, tool, args }: Target): BoundCall {
  const { listing, fingerprint, setup } = tool;
  return {
    principalId: principal.id,
    toolName: listing.name,
    fingerprint,
    setup,
    args,
    clientTool: tool.client && tool,
  };
}

/** What Gatehouse adds to a result about something that happened in the sandbox. */
export interface Notice {
  text: string;
  outcome: Outcome;
  /** A call that succeeded all the same keeps its outcome. */
  onlyIfFailed?: boolean;
  token?: string;
}
