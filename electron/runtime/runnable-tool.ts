import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import type { Outcome } from '#shared/audit-entries.ts';
import type { Grants } from '#shared/grants.ts';
import type { SandboxReport } from '#shared/sandbox-report.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Json } from '../base/json.ts';
import type { ArgumentFacts, ToolFacts } from '../policy/facts.ts';
import type { Exchange } from './connections/contract.ts';

/** A tool as the gate sees it, whatever runs it. */
export interface RunnableTool extends ToolFacts {
  fingerprint: string;
  /** A hash of the launch, variables and secret values that it runs with. An approval ends when it changes. Never shown or stored as it is. */
  setup: string;
  /** The accepted text, which is all that an agent is ever shown. */
  listing: Tool;
  /** A local tool's grants, where they differ from none. */
  grants?: Partial<Grants>;
  /** The words that a local tool's commands start with. An offline run has none. */
  commands?: string[][];
  /** Where a server may start a relative path. */
  folders?: string[] | undefined;
  /** Set for a server that runs on this machine. */
  machine?: MachineAccess | undefined;
  /** What it returns is public, as a search engine's results are. */
  isPublic?: boolean;
  /** Its server was launched with a database connection that cannot write. */
  isReadOnlyConnection?: boolean;
  /** Set for one call of a client's own tool. */
  client?: ClientCall;
  promptTemplate: string;
  argumentProblems(args: Arguments): string[];
  run(args: Arguments, context: RunContext): Promise<ToolRun>;
}

export interface ClientCall {
  /** What its arguments lead to, as the disk has it now. Without this, they are read as a server's would be. */
  facts?: (() => ArgumentFacts) | undefined;
  /** The change that it would make, if its arguments hold a patch. */
  patch?: string | undefined;
  /** How to get what its sandbox denied. */
  advice?: string | undefined;
}

export interface MachineAccess {
  isConfined: boolean;
  isBrowser: boolean;
  /** The folders and files that it was granted. */
  read: string[];
  write: string[];
  secretFiles: string[];
}

export interface RunContext extends Omit<Exchange, 'isRead' | 'beforeSend'> {
  callId: string;
  /** Who called. */
  agent?: { id: string; name: string };
  /** For a command that goes on in the background: ends its snapshot and frees its slot. */
  detach(): Promise<void>;
}

export interface ToolRun {
  outcome: Outcome;
  result: CallToolResult;
  report?: SandboxReport;
  /** The JSON-RPC error that an upstream answered with, which its caller gets in place of `result`. */
  protocolError?: { code: number; message: string; data?: unknown };
  /** What an upstream answered to a request for its prompts or resources, likewise. */
  featureResult?: Json;
  /** None of the server's words will reach the caller, as with an empty list. */
  hasNoServerText?: boolean;
  /** `result` holds only Gatehouse's own words. */
  isRefusal?: boolean;
  /** What Gatehouse has added to the end of `result`. */
  notices?: string[];
}

/** The tools that could be offered, by the name that agents call. */
export type ToolsByName = ReadonlyMap<string, RunnableTool>;
