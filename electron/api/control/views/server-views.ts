import { isRecord } from '#shared/is-record.ts';
import type { Finding } from '#shared/scan/finding.ts';
import { isInOwnDescription } from '#shared/upstream/finding-place.ts';
import { stringsIn } from '#shared/upstream/risk/tool-strings.ts';
import type { Reviewed, ServerSummary, ServerView, UpstreamToolView } from '#shared/upstream/server-views.ts';
import { obstacleTo } from '../../../policy/reach.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import { maskedConfig, namedSecretsOf } from '../../../tools/servers/launch-values.ts';
import { gatePostureOf, withheldOf } from '../../../tools/servers/offer.ts';
import type { ReviewedItem, ReviewedTool } from '../../../tools/servers/review.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import type { UpstreamServer } from '../../../tools/servers/upstream-server.ts';
import { outlookOf } from './outlook.ts';

export function summaryOf(servers: Servers, server: UpstreamServer): ServerSummary {
  const { launch, risk, sandbox, parts, tools } = servers.reviewOf(server);
  const count = (...states: Reviewed['state'][]) =>
    [...parts, ...tools].filter(({ state }) => states.includes(state)).length;
  return {
    name: server.name,
    target: launch,
    level: risk.level,
    reasons: risk.reasons,
    enabled: server.record.enabled,
    sandbox,
    denials: server.sandbox.denials(),
    status: server.status(),
    counts: {
      tools: tools.length,
      active: tools.filter((tool) => withheldOf(tool, server) === null).length,
      awaitingReview: count('AWAITING_REVIEW'),
      changed: count('AWAITING_REREVIEW', 'REVOKED_TAMPERED'),
    },
  };
}

export function viewOf(
  { servers, agents, mask }: { servers: Servers; agents: Agents; mask: Mask },
  server: UpstreamServer,
): ServerView {
  const { parts, tools } = servers.reviewOf(server);
  return {
    ...summaryOf(servers, server),
    config: maskedConfig(server.config),
    foundSecrets: namedSecretsOf(server.config).flatMap(({ label, found }) => (found ? [label] : [])),
    parts: parts.map((part) => ({
      ...reviewedOf(part, mask),
      name: part.name,
      definition: mask.fields(part.definition),
    })),
    tools: tools.map((tool) => toolViewOf(agents, mask, server, tool)),
  };
}

function toolViewOf(
  agents: Agents,
  mask: Mask,
  server: UpstreamServer,
  tool: ReviewedTool,
): UpstreamToolView {
  const { exposedAs, choices, live } = tool;
  const reachable = {
    id: `${server.name}/${tool.name}`,
    fingerprint: tool.fingerprint,
    source: server.name,
    posture: gatePostureOf(live),
    withheld: null,
  };
  const { inputSchema, ...definition } = mask.fields(live.definition);
  return {
    ...reviewedOf(tool, mask),
    ...live.posture,
    exposedAs,
    definition: { ...definition, name: tool.name, inputSchema: isRecord(inputSchema) ? inputSchema : {} },
    inferred: live.inferred,
    choices,
    withheld: withheldOf(tool, server)?.reason ?? null,
    reach: agents.all().map(({ name, profile }) => ({
      agent: name,
      obstacle: obstacleTo(reachable, profile)?.reason ?? null,
    })),
    outlook: outlookOf(
      reachable,
      agents.all().map(({ profile }) => profile),
    ),
  };
}

/** A mask is not as long as its secret, so a passage moves with the masks before it. */
function maskedFindings(item: ReviewedItem | ReviewedTool, mask: Mask): Finding[] {
  const fields = new Set(item.findings.flatMap(({ at }) => at?.field ?? []));
  const strings =
    fields.size === 0 ? [] : Array.from(stringsIn(item.definition)).filter(({ field }) => fields.has(field));
  return item.findings.map((finding) => {
    const { at } = finding;
    const masked = { ...finding, text: mask.text(finding.text) };
    if (!at || ('choices' in item && isInOwnDescription(finding, item.choices))) return masked;
    const source = strings.find(({ field, text }) => field === at.field && text.length >= at.end)?.text;
    if (source === undefined) return masked;
    const moved = (offset: number) => mask.text(source.slice(0, offset)).length;
    return { ...masked, at: { field: mask.text(at.field), start: moved(at.start), end: moved(at.end) } };
  });
}

function reviewedOf(item: ReviewedItem, mask: Mask): Reviewed {
  const { name, state, fingerprint, changes } = item;
  return {
    name,
    state,
    fingerprint,
    findings: maskedFindings(item, mask),
    changes: changes.map(({ field, before, after }) => ({
      field,
      before: mask.data(before),
      after: mask.data(after),
    })),
  };
}
