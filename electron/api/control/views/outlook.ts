import { agentProfileSchema, type Reach } from '#shared/agent-profile.ts';
import type { DecisionReason } from '#shared/decision.ts';
import { highest } from '#shared/levels.ts';
import type { SandboxView } from '#shared/program-grants.ts';
import { catalogEntryOf } from '#shared/upstream/catalog/server-catalog.ts';
import { packageOf } from '#shared/upstream/package-runner.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import type { Launch } from '#shared/upstream/server-config.ts';
import { type Forecast, type Outlook, toolChoicesSchema } from '#shared/upstream/server-views.ts';
import type { ToolFacts } from '../../../policy/facts.ts';
import { obstacleTo, decideForTool } from '../../../policy/reach.ts';
import { assessTool } from '../../../tools/servers/assess-tool.ts';
import { gatePostureOf } from '../../../tools/servers/offer.ts';
import type { Assessed } from '../../../tools/servers/review.ts';

/**
 * The strictest that the policy is to any agent that can use the tool. If none can, it is judged for an agent
 * that has every tool and the highest cap in use, since giving it to an agent is the user's next step.
 */
export function outlookOf(tool: ToolFacts, profiles: Reach[]): Outlook {
  const users = profiles.filter((profile) => obstacleTo(tool, profile) === null);
  if (users.length === 0) {
    const caps = profiles.map(({ maxRisk }) => maxRisk);
    const next = agentProfileSchema.parse({
      tools: ['*'],
      ...(caps.length > 0 && { maxRisk: highest(caps) }),
    });
    const obstacle = obstacleTo(tool, next);
    if (obstacle) return { group: 'hidden', obstacle: obstacle.reason };
    users.push(next);
  }
  const asks = (isExposed: boolean) =>
    users.some((profile) => {
      const { decision, reasons } = decideForTool(tool, profile, isExposed);
      return decision === 'ask' && reasons.some(asksPerson);
    });
  if (asks(false)) return { group: 'asks', obstacle: null };
  return { group: asks(true) ? 'guarded' : 'works', obstacle: null };
}

function asksPerson({ rule, watched }: DecisionReason): boolean {
  return !watched && rule !== 'confirm';
}

/**
 * The tools of a server that was never launched, as far as the catalog knows them. Unless this very release
 * `isChecked`, each is rated as if it reached the open world, and each but a read as if it were marked destructive.
 */
export function forecastOf(launch: Launch, profiles: Reach[], sandbox?: SandboxView): Forecast {
  const entry = catalogEntryOf(launch);
  const isPinnedRelease = entry && packageOf(launch)?.version === packageOf(entry.launch)?.version;
  const hints = isPinnedRelease ? entry.hints : undefined;
  const server = {
    ...serverRiskOf({ launch, vouched: false, oauthScopes: null }),
    isContained: sandbox?.enforced === true && sandbox.hosts.length === 0,
  };
  const choices = toolChoicesSchema.parse({});
  const foresee = (posture: Assessed['posture']) =>
    outlookOf(
      { id: 'new/tool', source: 'new', posture: gatePostureOf({ posture }), withheld: null },
      profiles,
    );
  const tools = Object.entries(entry?.tools ?? {}).map(([name, reviewed]) => {
    const destructiveHint = hints ? hints.destructive?.test(name) : reviewed.effect !== 'read';
    const posture = assessTool({
      tool: { name, description: name, inputSchema: {}, annotations: { destructiveHint } },
      server,
      inferred: { ...reviewed, openWorld: hints?.openWorld ?? true },
      choices,
      trustContent: false,
      hasScannerFinding: false,
    });
    return { name, inherent: posture.inherent, reasons: posture.reasons, outlook: foresee(posture) };
  });
  const { level, reasons } = server;
  const { obstacle } = foresee({
    inherent: level,
    effective: level,
    reasons,
    effect: 'read',
    labels: [],
    approval: 'none',
    isContained: false,
  });
  return { tools, isChecked: hints !== undefined, obstacle };
}
