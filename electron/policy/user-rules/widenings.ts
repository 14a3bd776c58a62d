import { conditionEntries, type Conditions, type UserRule, type Verdict } from '#shared/user-rules.ts';

const STRICTNESS: Record<Verdict, number> = { allow: 0, ask: 1, deny: 2 };

/** Each way in which `after` may let through what `before` did not. A changed condition counts, whichever way it goes. */
export function wideningsOfRules(before: UserRule[], after: UserRule[]): string[] {
  const [was, now] = [before, after].map((rules) => Map.groupBy(rules, conditionsKeyOf));
  const added = after.filter(
    (rule) =>
      rule.decision === 'allow' &&
      !was?.get(conditionsKeyOf(rule))?.some(({ decision }) => decision === 'allow'),
  );
  const dropped = before.filter(
    (rule) =>
      rule.decision !== 'allow' &&
      !now
        ?.get(conditionsKeyOf(rule))
        ?.some(({ decision }) => STRICTNESS[decision] >= STRICTNESS[rule.decision]),
  );
  return [
    ...added.map((rule) => `The rule ${rule.id} allows ${describeConditions(rule)}.`),
    ...dropped.map(
      (rule) =>
        `The rule ${rule.id} no longer ${rule.decision === 'deny' ? 'denies' : 'asks about'} ${describeConditions(rule)}.`,
    ),
  ];
}

export function conditionsKeyOf(conditions: Conditions): string {
  return JSON.stringify(conditionEntries(conditions));
}

export function describeConditions(conditions: Conditions): string {
  return `calls with ${conditionEntries(conditions)
    .map(([name, values]) => `${name} ${values.join(' or ')}`)
    .join(', and ')}`;
}
