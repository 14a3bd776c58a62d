import type { Tool } from '@modelcontextprotocol/server';
import type { Reach } from '#shared/agent-profile.ts';
import { CONFIRM_TOOL_NAME } from '#shared/tool-problems.ts';
import type { FeatureName } from '#shared/upstream/server-views.ts';
import { obstacleTo, decideForTool } from '../policy/reach.ts';
import type { ToolsByName, RunnableTool } from '../runtime/runnable-tool.ts';
import type { UserRules } from '../state/settings/user-rules.ts';
import type { ServerFeature } from '../tools/servers/offer.ts';

export function availableTools(offer: ToolsByName, profile: Reach): RunnableTool[] {
  return [...offer.values()].filter((tool) => obstacleTo(tool, profile) === null);
}

export function availableFeatures(
  parts: ServerFeature[],
  name: FeatureName,
  profile: Reach,
): ServerFeature[] {
  return parts.filter((feature) => feature.name === name && obstacleTo(feature, profile) === null);
}

/** An agent's `tools/list`, sorted by name. */
export function listTools(offer: ToolsByName, profile: Reach, { rules }: Pick<UserRules, 'rules'>): Tool[] {
  const tools = availableTools(offer, profile);
  const couldWait = tools.some(
    (tool) =>
      rules.some(({ decision }) => decision === 'ask') ||
      decideForTool(tool, profile, true).reasons.length > 0,
  );
  return [...tools.map((tool) => tool.listing), ...(couldWait ? [CONFIRM_TOOL] : [])].toSorted((a, b) =>
    a.name < b.name ? -1 : 1,
  );
}

const CONFIRM_TOOL: Tool = {
  name: CONFIRM_TOOL_NAME,
  description:
    'Continues a tool call that answered "pending" or "staged". Pass the token from that answer. ' +
    'A pending call runs once the user has approved it in Gatehouse; this tool cannot approve it.',
  inputSchema: {
    type: 'object',
    properties: { token: { type: 'string', description: 'The token from the pending or staged answer.' } },
    required: ['token'],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
};
