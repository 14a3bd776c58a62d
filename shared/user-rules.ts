import type { Decision } from './decision.ts';
import type { Effect } from './posture.ts';

export type Verdict = Decision['decision'];

/** A call must meet every one that is given. */
export interface Conditions {
  tools?: string[] | undefined;
  agents?: string[] | undefined;
  effects?: Effect[] | undefined;
  paths?: string[] | undefined;
  hosts?: string[] | undefined;
  commands?: string[] | undefined;
  /** By the argument's name. A nested one has dots in it. */
  args?: Record<string, string[]> | undefined;
}

export interface UserRule extends Conditions {
  id: string;
  decision: Verdict;
  reason?: string | undefined;
}

/** A mistake in a file, or an example that comes out wrong. */
export interface Mistake {
  line: number;
  message: string;
}

/** The conditions that fit a call that waits for approval. */
export interface RuleDraft {
  conditions: Conditions;
  /** False if the call would need approval even with a rule that allows it. */
  canAllow: boolean;
}

/** A logged call that other rules would have decided differently. */
export interface ReplayedCall {
  callId: string;
  at: string;
  agent: string;
  tool: string;
  /** Set if it is about one of the call's connections. */
  host: string | null;
  before: Verdict;
  after: Verdict;
  /** The rule that decides it now. Null if none matches. */
  rule: string | null;
}

export function conditionEntries({
  tools,
  agents,
  effects,
  paths,
  hosts,
  commands,
  args = {},
}: Conditions): [string, string[]][] {
  return [
    ...Object.entries({ tools, agents, effects, paths, hosts, commands }).flatMap(
      ([name, values]): [string, string[]][] => (values ? [[name, values]] : []),
    ),
    ...Object.entries(args).map(([name, values]): [string, string[]] => [`args.${name}`, values]),
  ];
}
