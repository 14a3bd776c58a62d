import { postureOf, realEffectsOf } from '#shared/posture.ts';
import { warningsOf } from '#shared/scan/definitions/scan-local-tool.ts';
import { secretNamesOf } from '#shared/secret-names.ts';
import type { ToolDefinition } from '#shared/tool-definition.ts';
import type { AgentReach } from '#shared/tool-views.ts';
import { describePackages } from '../../../base/tool-imports.ts';
import { obstacleTo } from '../../../policy/reach.ts';
import { hasOsSandbox } from '../../../runtime/sandbox/availability.ts';
import type { Mask } from '../../../scanning/masking/mask.ts';
import type { Agents } from '../../../state/agents/agents.ts';
import type { ConsentQuestion } from '../../../state/approvals/consents.ts';
import { localId } from '../../../tools/local/local-tool.ts';

/** Which agents would get this tool once it is published and enabled. */
export function reachOf(agents: Agents, definition: ToolDefinition): AgentReach[] {
  const tool = {
    id: localId(definition.name),
    source: 'local',
    posture: postureOf(definition, hasOsSandbox),
    withheld: null,
  };
  return agents
    .all()
    .map(({ name, profile }) => ({ agent: name, obstacle: obstacleTo(tool, profile)?.reason ?? null }));
}

export function agentsGetting(agents: Agents, definition: ToolDefinition): string[] {
  return reachOf(agents, definition).flatMap(({ agent, obstacle }) => (obstacle === null ? [agent] : []));
}

const VERBS = { publish: 'Publish', enable: 'Enable', run: 'Run' };

/** What a person is shown before a terminal may run or expose tools. `authors` has the agent that drafted each. */
export function toolQuestion(
  agents: Agents,
  mask: Mask,
  action: keyof typeof VERBS,
  tools: ToolDefinition[],
  authors: (string | undefined)[] = [],
): ConsentQuestion {
  const details = tools.flatMap((tool, index) => {
    const secrets = secretNamesOf(tool);
    const { packages = [], bundle = '' } = tool.module ?? {};
    const facts = [
      ...(authors[index] === undefined ? [] : [`It began as a draft by the agent ${authors[index]}.`]),
      ...(action === 'run'
        ? []
        : [`It will be available to ${agentsGetting(agents, tool).join(', ') || 'no agent'}.`]),
      ...(secrets.length > 0 ? [`It may read the secret ${secrets.join(', ')}.`] : []),
      ...(packages.length > 0 ? [`It holds the packages ${describePackages(packages)}.`] : []),
      // A JSON file can list what it likes, whatever its bundle holds.
      ...(bundle === ''
        ? []
        : [`It runs ${Math.ceil(bundle.length / 1024)} KB of bundled code that is not shown here.`]),
      ...(action === 'enable' || (action === 'publish' && tool.module)
        ? []
        : realEffectsOf(tool.grants).map((effect) => `In its test run: ${effect}`)),
    ];
    return facts.map((fact) => (tools.length > 1 ? `${tool.name}: ${fact}` : fact));
  });
  return {
    title: `${VERBS[action]} ${tools.length === 1 ? tools[0]?.name : `${tools.length} tools`}`,
    details,
    warnings: action === 'run' ? [] : tools.flatMap(warningsOf).map((text) => mask.text(text)),
    tools: tools.map((tool) => ({
      name: tool.name,
      risk: postureOf(tool, hasOsSandbox),
      code: mask.text(ownCodeOf(tool)),
    })),
  };
}

function ownCodeOf({ code, module }: ToolDefinition): string {
  const others = Object.entries(module?.files ?? {}).map(
    ([file, text]) => `// ${JSON.stringify(file)}\n${text}`,
  );
  return [code, ...others].join('\n\n');
}
