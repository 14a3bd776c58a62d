import type { CallToolResult, Tool } from '@modelcontextprotocol/server';
import type { Outcome } from '#shared/audit-entries.ts';
import type { Grants } from '#shared/grants.ts';
import type { SandboxReport } from '#shared/sandbox-report.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { Json } from '../base/json.ts';
import type { ToolFacts } from '../policy/facts.ts';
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
  /** Where a server may start a relative path. */
  folders?: string[];
  /** Set for a server that runs on this machine. */
  machine?: MachineAccess | undefined;
  /** What it returns is public, as a search engine's results are. */
  isPublic?: boolean;
  /** Its server was launched with a database connection that cannot write. */
  isReadOnlyConnection?: boolean;
  promptTemplate: string;
  argumentProblems(args: Arguments): string[];
  run(args: Arguments, context: RunContext): Promise<ToolRun>;
}

export interface MachineAccess {
  isConfined: boolean;
  isBrowser: boolean;
  /** The folders and files that it was granted. */
  read: string[];
  write: string[];
  secretFiles: string[];
}

export type RunContext = Omit<Exchange, 'isRead' | 'beforeSend'>;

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
}

/** The tools that could be offered, by the name that agents call. */
export type ToolsByName = ReadonlyMap<string, RunnableTool>;
