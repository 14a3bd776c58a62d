import { type Reach, agentProfileSchema } from '#shared/agent-profile.ts';
import type { ObstacleKind } from '#shared/agent-views.ts';
import type { Decision } from '#shared/decision.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { decide, describeReason } from './decide.ts';
import type { ToolFacts, Policy, ConnectionFacts } from './facts.ts';

export interface Obstacle {
  kind: ObstacleKind;
  reason: string;
  /** Only a change of its definition is in the way. */
  changed: boolean;
}

const KINDS: Record<string, ObstacleKind> = {
  allowlist: 'allowlist',
  scope: 'scope',
  'token-scope': 'scope',
  cap: 'cap',
};

/** For facts that belong to no agent. */
export const NO_AGENT: Policy = { profile: agentProfileSchema.parse({ tools: [] }), limits: DEFAULT_LIMITS };

/** What would happen to a call of this tool, whatever its arguments. Limits bear only on arguments. */
export function decideForTool(tool: ToolFacts, profile: Reach, isExposed = false): Decision {
  return decide(
    {
      tool,
      exposure: isExposed ? { sources: [] } : null,
    },
    { profile, limits: DEFAULT_LIMITS },
  );
}

/** Why a tool is not in a profile's list, or null if it is. */
export function obstacleTo(tool: ToolFacts, profile: Reach): Obstacle | null {
  const {
    decision,
    reasons: [first],
  } = decideForTool(tool, profile);
  if (decision !== 'deny' || !first) return null;
  return {
    kind: KINDS[first.rule] ?? 'withheld',
    reason: describeReason(first),
    changed: first.rule === 'definition-changed',
  };
}

/** What a program's grants alone say of a connection. No profile bears on that. */
export function decideConnection(connection: ConnectionFacts): Decision {
  return decide({ connection }, NO_AGENT);
}
