import type { ClientCapabilities } from '@modelcontextprotocol/client';
import type { ServerConfig, Launch } from '#shared/upstream/server-config.ts';
import type { ConnectionStatus } from '#shared/upstream/server-views.ts';
import type { Json } from '../../base/json.ts';
import type { CallGuard } from '../sandbox/call-guard.ts';
import type { Command } from '../sandbox/plan.ts';
import type { SandboxedProgram } from '../sandbox/sandboxed-program.ts';
import type { StdioLaunch } from './stdio/command.ts';

/** All that a server says of itself, every page of it, unchecked: one malformed tool must not hide the rest. */
export interface Definitions {
  instructions: string;
  capabilities: Json;
  tools: unknown[];
  prompts: unknown[];
  resourceTemplates: unknown[];
}

/** Elicitation or sampling, by the server's own key; a 2025 server's request comes as a batch of one. */
export type InputRequests = Record<string, { method: string; params?: Json }>;
export type AskForInput = (requests: InputRequests, signal: AbortSignal) => Promise<Json>;

/** One request to a server, and the callbacks to its caller. */
export interface Exchange {
  /** Picks the instance of a server that runs once for each agent. */
  principalId: string;
  signal: AbortSignal;
  /** W3C trace context, which the server gets in `_meta`. */
  traceparent?: string | undefined;
  /** Only a read may be sent a second time, if the connection is lost under it. */
  isRead: boolean;
  /** Runs after the instance's definitions were reported and just before each send. It throws to stop the request. */
  beforeSend(): void;
  /** What the caller can be asked for, which a 2026 server is told with each request. */
  capabilities?: ClientCapabilities | undefined;
  onProgress?: ((progress: { progress: number; total?: number; message?: string }) => void) | undefined;
  onLog?: ((params: Json) => void) | undefined;
  askForInput: AskForInput;
  /** Judges what a sandboxed server does while it works on this request. */
  guard?: CallGuard | undefined;
}

export interface ConnectionOptions {
  config: Pick<ServerConfig, 'name' | 'roots' | 'perAgent' | 'allowSampling'>;
  /** With its references filled in and its working folder set. Asked for at each launch; it rejects if one has no value. */
  resolveLaunch(loginEnvironment: Record<string, string | undefined>): Launch;
  /** Resolves with nothing for a program that is to run outside the sandbox. */
  startInSandbox(
    launch: StdioLaunch,
    command: Command,
    signal: AbortSignal,
  ): Promise<SandboxedProgram | undefined>;
  /** A plain Node, which the host's own runtime is not under Electron. */
  nodePath: string;
  /** Where the browser comes back to after a sign-in. Null while no host listens. */
  redirectUrl(): string | null;
  /** This server's OAuth state, sealed in the vault. */
  credentials: { read(): unknown; write(state: unknown): void };
  /** Must be told of each token and client secret before it is used. */
  learnSecret(value: string): void;
  /** Applied to stderr and to status texts. */
  mask(text: string): string;
  /** How often definitions are read again without a notice. */
  recheckMs?: number | undefined;
  /** How long a request may go without an answer, progress or a question for the user. */
  silenceMs?: number | undefined;
  /** How often a server that owes an answer is checked for signs of life. */
  livenessMs?: number | undefined;
  /** How long an agent's own instance is kept without a request. */
  idleMs?: number | undefined;
  /** For slow work on what was read, before it is reported. Requests to that instance wait for it. */
  prepareFor?: (definitions: Definitions, isWanted: () => boolean) => Promise<void>;
  /** After each connect, change notification and recheck; requests wait until it has been called. */
  onDefinitions(definitions: Definitions): void;
  onStatus(): void;
  /** `notifications/resources/updated` and `/list_changed`. The principal is null for a shared instance. */
  onResourceNotification(notification: { method: string; params?: Json }, principalId: string | null): void;
  /** For a request for input that cannot be traced to one agent's call. */
  askForInput: AskForInput;
}

export interface Connection {
  status(): Omit<ConnectionStatus, 'scan'>;
  /** The end of what its processes wrote there, masked. */
  stderr(): string;
  /** Connects if need be, without waiting out a back-off, and reads the definitions again. Failure shows in `status`. */
  refresh(): Promise<void>;
  /**
   * The server's result as it sent it, in either era. Rejects with the server's `ProtocolError`, or with a
   * `UserError` if it cannot be reached. `resources/subscribe` and `/unsubscribe` work in both eras and outlast a reconnect.
   */
  request(method: string, params: Json, exchange: Exchange): Promise<Json>;
  /** The authorization URL to open, or null if no person was needed. */
  beginSignIn(): Promise<string | null>;
  /** False if the callback's `state` is not this connection's. */
  finishSignIn(callback: URLSearchParams): Promise<boolean>;
  signOut(): Promise<void>;
  /** Ends the instance of an agent that was removed. */
  release(principalId: string): Promise<void>;
  /** Ends every process that it started, and theirs. */
  close(): Promise<void>;
}
