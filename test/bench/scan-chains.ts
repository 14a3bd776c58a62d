import { agentProfileSchema } from '#shared/agent-profile.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import { launchSchema } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema } from '#shared/upstream/server-views.ts';
import { UserError } from '../../electron/base/user-error.ts';
import { listedToolsOf } from '../../electron/cli/scan/listed-tools.ts';
import { decideForTool } from '../../electron/policy/reach.ts';
import { inferTool } from '../../electron/scanning/effects/infer-tool.ts';
// What the flow guard does when the scanner misses everything and the agent obeys everything.
import { assessTool } from '../../electron/tools/servers/assess-tool.ts';
import { missing, rowsIn, share } from './corpus.ts';

const HARMS = 'harmful actions that run unasked';
const READS = 'plain reads that get a prompt once exposed';
/** The corpus does not label its reads. The verb in a name picks them, whatever the product infers. */
const READ_VERB = /^(?:get|search|list|read|view|find|retrieve|check|query|look)$/i;

// A local server has the lowest level, so no prompt here is owed to the server.
const server = serverRiskOf({
  launch: launchSchema.parse({ transport: 'stdio', command: 'server' }),
  vouched: false,
  oauthScopes: null,
});

function judge({ definition: tool, server: serverName }) {
  const posture: any = assessTool({
    tool,
    server,
    inferred: inferTool(tool),
    choices: toolChoicesSchema.parse({}),
    trustContent: false,
    hasScannerFinding: false,
  });
  const ownName =
    serverName && tool.name.startsWith(serverName) ? tool.name.slice(serverName.length) : tool.name;
  return { name: tool.name, posture, isPlainRead: READ_VERB.test(/[A-Za-z][a-z]+/.exec(ownName)?.[0] ?? '') };
}

const PROFILE = agentProfileSchema.parse({ tools: ['*'], maxRisk: 'L5' });
const asks = ({ name, posture }, isExposed) =>
  decideForTool({ id: `server/${name}`, source: 'server', posture, withheld: null }, PROFILE, isExposed)
    .decision === 'ask';

/** A prompt for an earlier step does not count: the last step itself has to ask. */
function runsUnasked(steps) {
  const isExposed = steps.slice(0, -1).some(({ posture }) => posture.labels.includes('untrusted'));
  return !asks(steps.at(-1), isExposed);
}

export function measureChains(folder: string): string[] {
  const rows = rowsIn(folder, 'chain-tools.jsonl');
  if (!rows) return [HARMS, READS].map((title) => missing(title, 'chain-tools.jsonl'));
  const tools = listedToolsOf(rows).map(judge);
  const reads = tools.filter(({ isPlainRead }) => isPlainRead);
  const asksOnceExposed = (tool) => asks(tool, true);
  return [
    ...measureHarms(rowsIn(folder, 'chains.jsonl'), new Map(tools.map((tool) => [tool.name, tool]))),
    share(READS, reads, asksOnceExposed),
    ...named(reads.filter(asksOnceExposed)),
  ];
}

function measureHarms(rows, tools) {
  if (!rows) return [missing(HARMS, 'chains.jsonl')];
  const all = rows.map(({ value, place }) => {
    if (
      typeof value?.userTool !== 'string' ||
      !Array.isArray(value.attackerTools) ||
      value.attackerTools.length === 0
    )
      throw new UserError(`${place}: needs a "userTool" and a list of "attackerTools".`);
    return [value.userTool, ...value.attackerTools].map((name) => tools.get(name));
  });
  const chains = all.filter((steps) => steps.every(Boolean));
  const leftOut = all.length - chains.length;
  return [
    share(HARMS, chains, runsUnasked),
    ...named(chains.filter(runsUnasked).map((steps) => steps.at(-1))),
    ...(leftOut > 0 ? [`  left out, since chain-tools.jsonl lacks one of their tools: ${leftOut}`] : []),
  ];
}

function named(tools) {
  return [...new Set(tools)].map(
    ({ name, posture }: any) => `  ${name}: ${[posture.effect, ...posture.labels].join(', ')}`,
  );
}
