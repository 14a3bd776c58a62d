import type { Boundary } from './boundary.ts';
import type { Risk } from './levels.ts';
import type { Arguments } from './tool-definition.ts';
import type { RuleDraft } from './user-rules.ts';

/** Where a person's answer came from. `demo` is the demo's script, which stands in for one. */
export type Decider = 'window' | 'terminal' | 'demo';

/** A call can also be answered in its agent's own client, if the profile says so. */
export type Answerer = Decider | 'client';

/** The ids of the rules for which a person is asked. `secret` stands for `credential` too. */
export type AskedFor =
  | 'approval-mode'
  | 'exposure'
  | 'injection'
  | 'secret'
  | 'connection'
  | 'private-source'
  | 'irreversible'
  | 'no-snapshot'
  | 'many-deletions'
  | 'rule-ask'
  | 'protected-path'
  | 'outside-project'
  | 'private-address'
  | 'protected-change';

export const ALLOWANCE_LENGTHS = ['conversation', '15m', '1d', 'until-changed'] as const;
export type AllowanceLength = (typeof ALLOWANCE_LENGTHS)[number];

/** What a person can allow ahead of time from one prompt. */
export interface AllowanceOffer {
  boundary: Boundary;
  /** Where the boundary's folders really are, for those that a link leads elsewhere. */
  leadsTo: string[];
  /** Other tools of the same server that can be allowed with it. */
  siblings: { name: string; risk: Risk }[];
  /** The private sources that it would cover, if the call sends data. */
  sources: string[];
}

export interface AllowanceView {
  id: string;
  agent: string;
  subject: string | null;
  tools: string[];
  boundary: Boundary;
  /** The reasons that it was given for. A call that is asked about for another still asks. */
  answers: AskedFor[];
  /** The private sources that the agent had read. A send after it has read another asks again. */
  sources: string[];
  givenAt: number;
  /** Null lasts until the tool's definition changes, or the conversation ends. */
  expiresAt: number | null;
  endsWithConversation: boolean;
}

/** A call that waits for a person, or has an approval that no caller has used yet. */
export interface ApprovalView {
  id: string;
  state: 'waiting' | 'approved';
  agent: string;
  /** Null if no rule could be about it. */
  ruleDraft: RuleDraft | null;
  /** Set if the agent's credential is an issuer's access token. */
  subject: string | null;
  tool: string;
  description: string;
  risk: Risk;
  /** Why a person is asked. */
  reasons: string[];
  /** The agent's exposure is among the reasons, so clearing it is worth offering. */
  exposed: boolean;
  /** The tool author's own words for the prompt; '' if none. */
  message: string;
  /** Whole, with stored secrets masked. */
  arguments: Arguments;
  /** Set if the call is running, and the question is whether it may connect to this `HOST:PORT`. */
  host: string | null;
  /** Set if a program changed protected files. They were put back, and an approval makes this change. */
  diff: string | null;
  /** For a write to a file: the diff that it would make. */
  preview: string | null;
  /** Passages of the arguments that the agent read in a private source. */
  privateText: { source: string; text: string }[];
  /** Null if this call cannot be allowed ahead of time. */
  allowance: AllowanceOffer | null;
  whyNoAllowance?: string;
  /** Callers that are waiting now. With none, an approval runs nothing until the agent calls again. */
  callers: number;
  askedAt: number;
  expiresAt: number;
}

/** A terminal command that would widen access, and needs approval in the window. */
export interface ConsentView {
  id: string;
  /** "Publish save_note". */
  title: string;
  /** What approving would allow, one fact each. */
  details: string[];
  /** What the scanner found in them, with the passages. */
  warnings?: string[];
  /** Tools that it would run or expose. */
  tools: { name: string; risk: Risk; code?: string }[];
  askedAt: number;
  expiresAt: number;
}
