import type { Json } from '../../base/json.ts';
import type { SandboxedProgram } from '../sandbox/sandboxed-program.ts';

/** More than the largest result that the gate lets through, in base64. */
export const MOST_MESSAGE_BYTES = 64 * 1024 * 1024;

export interface SendOptions {
  headers?: Record<string, string> | undefined;
  /** Ends the request's own response stream, where it has one. */
  signal?: AbortSignal | undefined;
  onStreamEnd?: (() => void) | undefined;
}

export interface WireEvents {
  onMessage(message: Json): void;
  /** The reason follows the server's name. */
  onClose(reason: string): void;
}

/** Carries JSON-RPC messages to one process or session. */
export interface Wire {
  readonly kind: 'stdio' | 'http' | 'sse';
  /** The server's program, if it runs in the OS sandbox. */
  readonly sandboxed?: SandboxedProgram | undefined;
  send(message: Json, options?: SendOptions): Promise<void>;
  setProtocolVersion?(version: string): void;
  close(): Promise<void>;
}

export type OpenWire = (events: WireEvents) => Promise<Wire>;
