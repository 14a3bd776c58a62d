import { z } from 'zod';
import type { Exposure } from './agent-views.ts';
import type { CallFacts, Outcome, Signal } from './audit-entries.ts';
import { LEVELS, type Risk } from './levels.ts';
import type { Arguments } from './tool-definition.ts';

export const LONGEST_MESSAGE = 100_000;
export const LONGEST_TITLE = 80;

export const chatSetupSchema = z.object({
  providerId: z.string().nullable(),
  model: z.string().trim().max(200),
  /** The system prompt. */
  instructions: z.string().max(LONGEST_MESSAGE),
  /** Tool ids. The gate would read a `*` as a wildcard, and a server can put one in a name. */
  tools: z.array(z.string().regex(/^[\w.-]+\/[^\s*][^*]*$/, 'pick each tool by its id, with no *')).max(2000),
  maxRisk: z.enum(LEVELS),
  ratePerMinute: z.int().min(1).max(6000),
  /** Requests to the model for one message. */
  maxSteps: z.int().min(1).max(100),
});
export type ChatSetup = z.infer<typeof chatSetupSchema>;

export interface ChatView {
  id: string;
  /** '' until it has a message or is renamed. */
  title: string;
  setup: ChatSetup;
  updatedAt: number;
  replying: boolean;
  exposure: Exposure | null;
}

/** A tool that a chat could be given. */
export interface PickableTool {
  id: string;
  name: string;
  source: string;
  description: string;
  risk: Risk;
  withheld: string | null;
  /** Why a chat that picks it cannot use it, or null if it can. */
  obstacle: string | null;
}

export interface CallEnd {
  outcome: Outcome;
  /** What the model was told. */
  result: string;
  /** Null if the call never reached the gate, or its row could not be written. */
  record: {
    callId: string;
    seq: number;
    toolId: string | null;
    durationMs: number;
    runMs: number | null;
    approvedBy: NonNullable<CallFacts['approvedBy']> | null;
    findings: { signal: Signal; summary: string }[];
  } | null;
}

export interface ChatCall {
  /** The provider's id for it. */
  id: string;
  tool: string;
  arguments: Arguments;
  /** What the model sent, if that was no JSON object. */
  malformed: string | null;
  /** Null for a tool that the chat cannot use. */
  risk: Risk | null;
  /** Null until it is over. */
  end: CallEnd | null;
}

/** One answer of the model, with the calls that it asked for. */
export interface ChatStep {
  kind: 'step';
  model: string;
  text: string;
  reasoning: string;
  calls: ChatCall[];
  /** Null if the provider did not count. */
  tokens: { input: number; output: number } | null;
}

/** Why a reply ended before the model had finished. The model is not shown it. */
export interface ChatNotice {
  kind: 'notice';
  cause: 'failure' | 'limit' | 'stop';
  text: string;
}

export type ChatEntry = { kind: 'user'; text: string } | ChatStep | ChatNotice;

/** The entries from a position on. They replace what was there. */
export interface TranscriptUpdate {
  from: number;
  entries: ChatEntry[];
  replying: boolean;
}
