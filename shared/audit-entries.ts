import { z } from 'zod';
import type { Answerer, Decider } from './approval-views.ts';
import type { ExplainedDecision } from './decision.ts';
import type { Grants } from './grants.ts';
import { LEVELS, type Level, type Risk } from './levels.ts';
import type { Effect } from './posture.ts';
import type { Access } from './sandbox-report.ts';
import type { Conditions } from './user-rules.ts';

export const OUTCOMES = [
  'ok',
  'error',
  'invalid',
  'rate-limited',
  'pending',
  'staged',
  'denied',
  'expired',
  'withheld',
  'timeout',
  'blocked',
  'unreachable',
  'cancelled',
  'interrupted',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The outcomes that mean a guard or a person stopped the call. */
export const BLOCKED_OUTCOMES: Outcome[] = [
  'invalid',
  'rate-limited',
  'denied',
  'expired',
  'withheld',
  'blocked',
  'unreachable',
];

export const SIGNALS = [
  'sandbox-block',
  'rate-limit',
  'ledger-mismatch',
  'flow-guard',
  'exposure-changed',
  'repeated-failure',
  'poisoning',
  'credential',
  'floor-override',
  'server-risk',
  'tool-risk',
] as const;
export type Signal = (typeof SIGNALS)[number];

export type GateStep = 'identify' | 'meter' | 'resolve' | 'check' | 'ask' | 'record' | 'run' | 'inspect';

/** What a client says of itself and its request. None of it is verified, and no decision rests on it. */
export interface CallerFacts {
  /** Its name and version. */
  client?: string | undefined;
  protocol?: string | undefined;
  sessionId?: string | undefined;
  requestId?: string | undefined;
  conversation?: string | undefined;
}

/** What is known of a call before it runs. */
export interface CallFacts extends CallerFacts {
  /** W3C ids. The trace is the caller's, if it sent one. */
  traceId: string;
  spanId: string;
  parentSpanId?: string | undefined;
  origin?: 'local' | 'upstream' | 'client';
  /** The server, for a proxied tool. */
  upstream?: string;
  /** What the sandbox let a local tool reach, where that differs from nothing. */
  grants?: Partial<Grants>;
  callId: string;
  /** `(author)` for a test run, which no agent can be named. */
  agent: string;
  /** Of the issuer's access token that the call came with. */
  subject?: string | undefined;
  /** The name that was called. */
  tool: string;
  /** Null, like the three below, when the call was refused before a tool was found. */
  toolId: string | null;
  fingerprint: string | null;
  inherent: Level | null;
  effective: Level | null;
  approval?: Risk['approval'];
  reasons: Risk['reasons'];
  /** With secrets masked and very long strings cut. */
  arguments: unknown;
  /** The request to a person that this call made or used. */
  approvalId?: string;
  approvedBy?: Answerer | 'token' | 'allowance';
  allowanceId?: string;
  /** What this one call does, judged from its arguments. */
  effect?: Effect;
  /** The ids of the user's rules that decided it. */
  matchedRules?: string[];
}

export interface CallEntry extends CallFacts {
  type: 'call';
  outcome: Outcome;
  durationMs: number;
  /** The tool's own time, without any wait for a person. Null if it did not run. */
  runMs: number | null;
  /** The steps that the call reached. A refused call ends at the step that refused it. */
  steps: { step: GateStep; ms: number }[];
  /** The decision that let it run or stopped it. Missing if a crash or an error came first. */
  policy?: ExplainedDecision | undefined;
  /** The start of what the caller was told. */
  result: string;
  /** The caller got only a part of the result, which was over a limit. */
  isCut?: true;
  accesses: Access[];
}

export interface CallStartEntry extends CallFacts {
  type: 'call-start';
}

/** Written when a call has to wait, so that a crash during the wait leaves a trace of it. */
export interface CallWaitEntry extends CallFacts {
  type: 'call-wait';
  waitsFor: 'approval' | 'slot';
}

export interface ApprovalEntry {
  type: 'approval';
  approvalId: string;
  agent: string;
  subject?: string | undefined;
  tool: string;
  inherent: Level;
  effective: Level;
  approval?: Risk['approval'];
  reasons: Risk['reasons'];
  arguments: unknown;
  /** Set if it was about a connection of the call. */
  host?: string | undefined;
  /** Set if it was about a change to protected files: the start of its diff. */
  diff?: string | undefined;
  /** Of a rule that would have allowed it. */
  conditions?: Conditions;
  decision: (typeof DECISIONS)[number];
  by: Answerer | null;
  note: string;
  /** The allowance that was given with it. */
  allowanceId?: string | undefined;
  waitedMs: number;
}

export interface SignalEntry {
  type: 'signal';
  signal: Signal;
  summary: string;
  agent?: string;
  tool?: string;
  callId?: string;
}

export interface PolicyEntry {
  type: 'policy';
  /** `tool.publish`, `agent.add`. */
  action: string;
  summary: string;
  by: Decider | 'host';
  agent?: string;
  tool?: string;
  /** Null where the thing did not exist. */
  before: unknown;
  after: unknown;
}

export type AuditEntry =
  | CallEntry
  | CallStartEntry
  | CallWaitEntry
  | ApprovalEntry
  | SignalEntry
  | PolicyEntry;

/** An entry as stored. `ts` is an ISO 8601 time in UTC. */
export type AuditRow<Entry extends AuditEntry = AuditEntry> = Entry & { seq: number; ts: string };

export const AUDIT_TYPES = ['call', 'approval', 'signal', 'policy'] as const;
/** Lists and exports leave these out, since the row for the call's end repeats them. */
export const UNLISTED_TYPES = ['call-start', 'call-wait'];
export const DECISIONS = ['approved', 'denied', 'expired', 'cancelled'] as const;
export const EXPORT_FORMATS = ['jsonl', 'csv'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const MOST_TERMS = 64;

const epochMs = z
  .number()
  .min(0)
  .max(Date.UTC(9999, 11, 31));

/** A row must meet every part. `outcomes`, `signals` and `decisions` count as one part, so they add up. */
export const auditFilterSchema = z.object({
  since: epochMs.optional(),
  until: epochMs.optional(),
  types: z.array(z.enum(AUDIT_TYPES)).optional(),
  outcomes: z.array(z.enum(OUTCOMES)).optional(),
  signal: z.enum(SIGNALS).optional(),
  signals: z.array(z.enum(SIGNALS)).optional(),
  decisions: z.array(z.enum(DECISIONS)).optional(),
  inherent: z.enum(LEVELS).optional(),
  agent: z.string().optional(),
  tool: z.string().optional(),
  subject: z.string().optional(),
  upstream: z.string().optional(),
  callId: z.string().optional(),
  traceId: z.string().optional(),
  sessionId: z.string().optional(),
  conversation: z.string().optional(),
  approvalId: z.string().optional(),
  /** Leaves out test runs, as the Safety figures do. */
  agentsOnly: z.boolean().optional(),
  /** Found anywhere in the row, in any letter case. */
  text: z.string().max(1000).optional(),
  /** The row's JSON must hold one text of each list, in any letter case. */
  terms: z
    .array(z.array(z.string().max(6000)).min(1).max(MOST_TERMS))
    .max(MOST_TERMS)
    .optional(),
});
export type AuditFilter = z.infer<typeof auditFilterSchema>;

export interface AuditPage {
  rows: AuditRow[];
  /** Null at the end of the log. */
  nextCursor: number | null;
  /** Time ran out before the page was full. Asking again from `nextCursor` goes on searching. */
  unfinished: boolean;
}

export interface ChainCheck {
  ok: boolean;
  rows: number;
  /** The `seq` of the first row that does not follow from those before it. */
  firstBad: number | null;
  /** What is wrong there, as a sentence. Absent when all is well. */
  cause?: string;
  /** Where it is broken. Each break is placed at the first listed row at or after it. */
  breaks?: { seq: number; cause: string }[];
  /** Retention has removed the rows up to this one. */
  prunedTo?: { seq: number; ts: string };
  /** The breaks that a person has accepted, as sentences. They do not count against `ok`. */
  accepted?: string[];
}

export const TEST_RUN_AGENT = '(author)';
/** Likewise for `gatehouse exec`. */
export const EXEC_AGENT = '(terminal)';
