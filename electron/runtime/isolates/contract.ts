import type { Grants } from '#shared/grants.ts';
import type { Limits } from '#shared/limits.ts';
import type { SandboxError, SandboxReport } from '#shared/sandbox-report.ts';
import type { CodeType, ToolModule } from '#shared/tool-definition.ts';
import type { Fixtures } from '#shared/tool-fixtures.ts';
import type { NetworkStandIn } from '../network/connections.ts';
import type { CallGuard } from '../sandbox/call-guard.ts';
import type { OsSandbox } from '../sandbox/os-sandbox.ts';

export interface SandboxOptions {
  /** The self-contained folder with the worker's code and its addon. */
  workerDir: string;
  /** A plain Node 24 or 26, which the host's own runtime is not under Electron. */
  nodePath: string;
  /** No tool may access it, except for the workspace, which may lie inside it. */
  home: string;
  workspace: string;
  /** Where the host listens, which no tool may reach. Null while it does not. */
  ownPort: () => number | null;
  limits: Limits;
  osSandbox: OsSandbox;
  /** For tests. Every check still runs, on the addresses that `resolve` gives. */
  network?: NetworkStandIn;
}

export interface ToolCode {
  code: string;
  codeType: CodeType;
  /** A module takes one binding, `call`, with `args` and `secrets`. Without it, it returns its definition. */
  module?: ToolModule | undefined;
}

export interface SandboxJob extends ToolCode {
  /** Parameters and variables by name. An omitted parameter is there, as `undefined`. */
  bindings: Record<string, unknown>;
  grants: Grants;
  /** Null for the default limit. */
  timeoutMs: number | null;
  /** A test run: it reads the real root, but its changes go to a scratch folder that ends with it. */
  scratch: boolean;
  /** Makes it an offline run, which gets these in place of the network, the disk and programs. */
  fixtures?: Fixtures | undefined;
  /** Has the report list the replies to its fetches. */
  records?: boolean | undefined;
  signal: AbortSignal;
  /** Judges what the programs that it starts do. */
  guard?: CallGuard | undefined;
}

export interface SandboxStatus {
  nodeVersion: string;
  /** Whether Node's permission model denies a worker the network, which it can from Node 26. */
  networkDenied: boolean;
}

export interface Sandbox {
  /** Never rejects: every failure is in the report. */
  run(job: SandboxJob): Promise<SandboxReport>;
  /** Compiles the code and runs none of it. Null too if no worker could: that is no fault of the code's, and a run reports it. */
  findSyntaxError(source: ToolCode): Promise<SandboxError | null>;
  /** Starts a spare worker, so that the first call does not wait for one. */
  warm(): void;
  /** Asks a real worker. Rejects, with the cause, if none can start. */
  status(): Promise<SandboxStatus>;
  close(): Promise<void>;
}
