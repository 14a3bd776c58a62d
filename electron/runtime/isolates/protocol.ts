import { z } from 'zod';
import { LONGEST_TEXT } from './bounds.ts';
import type { ToolCode } from './contract.ts';

const call = z.int();
const text = z.string().max(LONGEST_TEXT);
const position = z.int().positive().optional();
/** The worker holds too much memory, or is too damaged, to take another call. */
const spent = z.boolean();

/** All that a worker may say. It runs untrusted code, so the host believes none of it unchecked. */
export const workerMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready'), nodeVersion: z.string().max(64), networkDenied: z.boolean() }),
  z.object({ type: z.literal('log'), call, level: z.enum(['log', 'info', 'warn', 'error', 'debug']), text }),
  z.object({ type: z.literal('request'), call, id: z.int(), request: z.unknown() }),
  /** After `preloads`, the worker takes no call until it says `preloaded`. */
  z.object({ type: z.literal('returned'), call, spent, preloads: z.boolean(), isJson: z.boolean() }),
  z.object({ type: z.literal('preloaded') }),
  z.object({
    type: z.literal('failed'),
    call,
    spent,
    kind: z.enum(['syntax', 'thrown', 'memory']),
    message: text,
    file: text.optional(),
    line: position,
    column: position,
    /** The id of the request whose refusal was thrown. */
    refused: z.int().optional(),
  }),
]);
export type WorkerMessage = z.infer<typeof workerMessageSchema>;
export type CallMessage = Exclude<WorkerMessage, { type: 'ready' | 'preloaded' }>;

/** Its body is the JSON of the bindings. */
export interface StartMessage extends ToolCode {
  type: 'run' | 'check';
  call: number;
  names: string[];
  /** Where the worker keeps a module. `module` is left out if it has this one already. */
  slot?: number;
  consoleLines: number;
}

export interface ReplyMessage {
  type: 'reply';
  call: number;
  id: number;
  value?: unknown;
  bodyIs?: 'text' | 'bytes';
  error?: string;
  refused?: boolean;
}

export type HostMessage = StartMessage | ReplyMessage;
