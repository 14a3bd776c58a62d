import type { Reach } from '#shared/agent-profile.ts';
import type { ObstacleKind } from '#shared/agent-views.ts';
import type { Decision } from '#shared/decision.ts';
import { DEFAULT_LIMITS } from '#shared/limits.ts';
import { decide, describeReason } from './decide.ts';
import type { ToolFacts } from './facts.ts';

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

/** What would happen to a call of this tool, whatever its arguments. Limits bear only on arguments. */
export function decideForTool(tool: ToolFacts, profile: Reach, isExposed = false): Decision {
  return decide({ tool, exposure: isExposed ? { sources: [] } : null }, { profile, limits: DEFAULT_LIMITS });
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
