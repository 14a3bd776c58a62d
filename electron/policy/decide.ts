import type { Decision, DecisionReason, ExplainedDecision } from '#shared/decision.ts';
import type { CallFacts, Facts, Policy, ToolFacts } from './facts.ts';
import type { Rule } from './rule.ts';
import { RULES } from './rules.ts';

/** Every allow, ask and deny comes from here. It reads nothing but its arguments, and changes nothing. */
export function decide(known: Facts, policy: Policy, rules: Rule[] = RULES): Decision {
  const facts = known.tool && !known.call ? { ...known, call: worstCaseOf(known.tool) } : known;
  const denials: DecisionReason[] = [];
  const others: DecisionReason[] = [];
  let asks: DecisionReason[] = [];
  for (const rule of rules) {
    const values = rule.when(facts, policy, asks);
    if (!values) continue;
    const reason: DecisionReason = { rule: rule.id, ...(values !== true && values) };
    if (rule.isFlowGuard === true && policy.profile.flowGuard === 'watch') reason.watched = true;
    else if (rule.decision === 'ask') asks.push(reason);
    else if (rule.decision === 'allow')
      asks = asks.filter((ask) => rule.answers?.includes(ask.rule) === false);
    (rule.decision === 'deny' && !reason.watched ? denials : others).push(reason);
  }
  if (denials.length > 0) return { decision: 'deny', reasons: denials };
  if (asks.length === 0) return { decision: 'allow', reasons: others };
  return { decision: 'ask', reasons: others.filter((reason) => reason.watched ?? asks.includes(reason)) };
}

/** A call whose arguments are not known. */
export function worstCaseOf({ posture: { effect, labels, isContained } }: ToolFacts): CallFacts {
  const sends = labels.includes('outbound');
  return { effect, sends, leavesMachine: sends, isUndoable: isContained };
}

export function ruleOf({ rule: id }: DecisionReason): Rule {
  const rule = RULES.find((each) => each.id === id);
  if (!rule) throw new Error(`There is no rule ${id}.`);
  return rule;
}

export function describeReason(reason: DecisionReason): string {
  return ruleOf(reason).says(reason);
}

export function explainDecision({ decision, reasons }: Decision): ExplainedDecision {
  return { decision, reasons: reasons.map((reason) => ({ ...reason, message: describeReason(reason) })) };
}
