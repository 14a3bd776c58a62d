import type { GrantFix } from './grants.ts';
import type { HttpReply } from './tool-fixtures.ts';

export interface ConsoleLine {
  level: 'log' | 'info' | 'warn' | 'error' | 'debug';
  text: string;
}

/** One thing that tool code asked the host for, written down by the host whatever the code did with the answer. */
export interface Access {
  kind: 'fetch' | 'file' | 'command';
  /** `GET`, `writeText`, `exec`. */
  action: string;
  /** A URL, a path or a command line. */
  target: string;
  /** `blocked` is a guard's refusal; `failed` is an access that was allowed and went wrong. */
  status: 'ok' | 'blocked' | 'failed';
  /** `200 OK, 1.2 KB`, or why it was blocked or failed. */
  detail: string;
  fix?: GrantFix;
}

export interface SandboxError {
  kind: 'syntax' | 'thrown' | 'blocked' | 'timeout' | 'memory' | 'cancelled' | 'crashed';
  message: string;
  /** Set for a tool that is a module. */
  file?: string | undefined;
  /** In the author's own code, from 1. */
  line?: number;
  column?: number;
}

export type SandboxEnding =
  /** `text` is the returned string, or the JSON of any other value (`isJson`). Returning nothing gives ''. */
  { ok: true; text: string; isJson: boolean } | { ok: false; error: SandboxError };

export type SandboxReport = SandboxEnding & {
  logs: ConsoleLine[];
  accesses: Access[];
  /** If it was asked to record them. */ replies?: HttpReply[];
};
