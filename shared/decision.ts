export type ReasonValue = string | number | boolean | null | undefined | string[];

/** A rule that matched, with the values that it matched on. */
export interface DecisionReason {
  rule: string;
  /** The agent's flow guard is set to `watch`, so the rule is only recorded. */
  watched?: boolean;
  [value: string]: ReasonValue;
}

export interface Decision<Reason = DecisionReason> {
  decision: 'allow' | 'ask' | 'deny';
  reasons: Reason[];
}

/** A decision as it is logged and shown: each reason also has its sentence. */
export type ExplainedDecision = Decision<DecisionReason & { message: string }>;

/** Changes every text in a reason but the rule's id. */
export function mapReasonText<Reason extends DecisionReason>(
  reason: Reason,
  map: (text: string) => string,
): Reason {
  const mapped = Object.entries(reason).map(([key, value]) => {
    if (key !== 'rule' && typeof value === 'string') return [key, map(value)];
    return [key, Array.isArray(value) ? value.map((text) => map(text)) : value];
  });
  return Object.fromEntries(mapped) as Reason;
}
