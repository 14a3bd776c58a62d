import type { Outcome } from '#shared/audit-entries.ts';
import type { DecisionReason, ReasonValue } from '#shared/decision.ts';
import type { Facts, Policy } from './facts.ts';

type Values = Record<string, ReasonValue>;

interface Definition<Matched extends Values> {
  /** When it applies, in one sentence, for docs/reference/rules.md. */
  about: string;
  /** Returns the values that it matched on, or true if there are none. `asks` are the unanswered ones above it. */
  when(facts: Facts, policy: Policy, asks: DecisionReason[]): Matched | boolean | null | undefined;
  /** For the person, and for the agent unless `tellsAgent` is given. */
  says(values: Matched): string;
  tellsAgent?(values: Matched, facts: Facts): string;
  /** For an `allow`: the `ask` rules that it answers, if not all those above it. */
  answers?: string[];
  /** Under the flow guard setting `watch`, it is only recorded. */
  isFlowGuard?: boolean;
}

export interface Rule extends Definition<Values> {
  id: string;
  decision: 'allow' | 'ask' | 'deny';
  /** What a denied call is logged as. */
  outcome?: Outcome;
}

export function deny<Matched extends Values>(id: string, outcome: Outcome, rule: Definition<Matched>): Rule {
  return { id, decision: 'deny', outcome, ...rule };
}

export function ask<Matched extends Values>(id: string, rule: Definition<Matched>): Rule {
  return { id, decision: 'ask', ...rule };
}

export function allow<Matched extends Values>(id: string, rule: Definition<Matched>): Rule {
  return { id, decision: 'allow', ...rule };
}
