import type { Reach } from '#shared/agent-profile.ts';
import type { Exposure } from '#shared/agent-views.ts';
import type { Answerer } from '#shared/approval-views.ts';
import type { Limits } from '#shared/limits.ts';
import type { Effect, Posture } from '#shared/posture.ts';
import type { RuleFacts, RuleSet } from './user-rules/rule-set.ts';

/** What a person has set. */
export interface Policy {
  profile: Reach;
  limits: Limits;
  /** Left out where no one call is judged, as for the tool list. */
  rules?: RuleSet;
}

/** All that a rule can know. The tool list, and the first steps of a call, give only some of it. */
export type Facts = Partial<CallerFacts & RequestFacts & SandboxFacts>;

export interface CallerFacts {
  /** Set if the credential no longer stands for anyone. */
  invalidCredential: 'token' | 'chat' | null;
  /** The rate limit that this call went over. `tools` is the pattern that it counts, if not all calls. */
  /** `isFallback` is this host's share of the limit, while the shared store is away. */
  overRate: { perMinute: number; tools: string | null; retryAfter: number; isFallback?: true } | null;
  /** Set if this many of the agent's calls already wait to run, and no more may. */
  fullQueue: number | null;
  /** What is wrong with a `confirm_action` call. */
  badConfirmation: 'malformed' | 'unknown' | null;
}

/** A call only runs after a decision on all of these. */
export interface RequestFacts {
  isPaused: boolean;
  /** Nobody is there to be asked. Given only with the whole call, since the worst case of a tool would ask more often. */
  isUnattended: boolean;
  isCancelled: boolean;
  /** A person pressed Run on a draft. */
  isTestRun: boolean;
  /** `tools/call`, or the method of a request for prompts or resources. */
  method: string;
  /** The name that was called. */
  name: string;
  /** Null if nothing has that name. */
  tool: ToolFacts | null;
  /** The tool's definition, launch or secrets are not those that the call was made for. */
  hasChangedSinceCall: boolean;
  /** The agent could use the tool when it made the call. Given only where the tool is looked up again. */
  wasAvailable?: boolean;
  args: ArgumentFacts;
  call: CallFacts;
  /** Null if the user has no rules, or the arguments cannot be read. */
  forRules: RuleFacts | null;
  /** Null if the agent has read no untrusted content. */
  exposure: ExposureFacts | null;
  /** The allowances whose tools and places cover this call. */
  allowances: AllowanceFacts[];
  /** The files that its conversation has deleted or emptied. Zero once a person has approved that. */
  filesLost: number;
  /** Set once a person has been asked about this call. */
  approval: ApprovalFacts | null;
  /** The agent sent back the token of a staged call. */
  isConfirmed: boolean;
  /** How many of the agent's calls wait for a person, and for `confirm_action`. */
  waiting: { approvals: number; confirmations: number };
}

/** What a sandboxed program is doing, in a call or outside one. */
export interface SandboxFacts {
  connection: ConnectionFacts & {
    /** The call only follows a link to this host, exactly as the agent found it. */
    isLink?: boolean;
    /** A person approved the call, and it names this host. */
    isNamedInApproval?: boolean;
    /** A browser is loading or reading a page that it was allowed to open, and nothing was typed into it. */
    isForOpenPage?: boolean;
  };
  /** The protected files that it changed. */
  protectedFiles: string[];
}

export interface ConnectionFacts {
  /** `HOST:PORT`. */
  host: string;
  /** How the program's granted hosts cover it. */
  grant: 'exact' | 'wildcard' | 'unlisted';
  /** It is this machine or the user's own network. False for a name that has not been looked up yet. */
  isPrivate: boolean;
  isOwnPort: boolean;
  isInCall: boolean;
}

/** The source of a client's own tools. No server can have this name. */
export const CLIENT_SOURCE = '_client';

export interface ToolFacts {
  /** `SOURCE/NAME`. */
  id: string;
  source: string;
  /** A draft has none yet. */
  fingerprint?: string;
  posture: Posture;
  /** Why no agent may use it now. `changed` is for a definition that is not the one accepted. */
  withheld: { reason: string; changed: boolean; isScanning?: boolean } | null;
}

/** What this one call does, judged from its arguments and its sandbox. */
export interface CallFacts {
  effect: Effect;
  /** It can send data to a destination of the agent's choice. */
  sends: boolean;
  /** It sends, or it writes on another machine. */
  leavesMachine: boolean;
  /** It is contained, and a snapshot covers all that it can write. */
  isUndoable: boolean;
  /** Why a contained call has no snapshot. */
  snapshotFailure?: string | undefined;
  /** What it does that cannot be taken back, such as "a force push". */
  irreversible?: string | undefined;
}

export interface AllowanceFacts {
  id: string;
  answers: string[];
  tools: string[];
  /** The private sources that the agent has read since it was given. Empty for a call that sends nothing. */
  newSources: string[];
}

export interface ArgumentFacts {
  isNotObject?: boolean;
  isTooDeep?: boolean;
  hasTooManyPaths?: boolean;
  bytes?: number;
  /** An argument that leads into Gatehouse's home. */
  homePath?: string | undefined;
  /** A secret file that an argument leads to, and that the server was not granted. */
  secretPath?: string | undefined;
  /** A protected file that an argument leads to, where no sandbox would put a change back. */
  protectedPath?: string | undefined;
  /** A file that a client's own tool would change outside its project. */
  outsidePath?: string | undefined;
  /** A secret file that a client's own search would read. */
  searchedSecret?: string | undefined;
  /** The file or program with which a client's own tool could turn off its hooks or widen its access. */
  ownGuard?: string | undefined;
  /** The `HOST:PORT`, on this machine or the user's own network, that a client's own tool would fetch from. */
  privateHost?: string | undefined;
  /** Gatehouse's own notice that it cut a result, about to be written in place of the real text. */
  cutNotice?: string | undefined;
  /** A placeholder for masked text, about to be written somewhere that the text did not come from. */
  strayPlaceholder?: string | undefined;
  schemaProblems?: string[];
  /** The names of the stored secrets in them. */
  secrets?: string[];
  /** The kind of credential that one of them looks like. */
  credential?: string | undefined;
  /** They hold only links exactly as the agent found them. */
  onlyFollowsLinks?: boolean;
}

export interface ExposureFacts {
  /** Every tool whose untrusted content the agent has read, or is about to get. */
  sources: string[];
  /** Undefined while the first such result is still on its way. */
  latest?: Exposure | undefined;
  /** The latest in which the scanner found instructions. */
  flagged?: Exposure | undefined;
}

export interface ApprovalFacts {
  state: 'waiting' | 'approved' | 'denied' | 'used' | 'expired' | 'cancelled';
  by: Answerer | null;
  note: string;
  /** A path in the call leads somewhere else than when the person was asked. */
  havePathsMoved: boolean;
}
