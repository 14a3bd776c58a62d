import { isAbove, type Level } from '#shared/levels.ts';
import { catalogEntryOf } from '#shared/upstream/catalog/server-catalog.ts';
import { packageOf } from '#shared/upstream/package-runner.ts';
import { assessTool } from '#shared/upstream/risk/assess-tool.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import type { Launch } from '#shared/upstream/server-config.ts';
import { toolChoicesSchema, type UpstreamToolView } from '#shared/upstream/server-views.ts';

export type Prospect = Pick<
  UpstreamToolView,
  'name' | 'inherent' | 'effect' | 'labels' | 'approval' | 'reasons'
> &
  Partial<Pick<UpstreamToolView, 'reach'>>;

/** `guarded` runs unasked until the agent has read untrusted text. */
export type Outlook<Tool> = Record<'works' | 'guarded' | 'asks' | 'hidden', Tool[]>;

/** What becomes of tools once they are accepted, under the flow guard's default setting. */
export function outlookOf<Tool extends Prospect>(tools: Tool[], cap: Level): Outlook<Tool> {
  const groups = Object.groupBy(tools, ({ inherent, approval, effect, labels, reach = [] }) => {
    if (isAbove(inherent, cap) && reach.every(({ obstacle }) => obstacle !== null)) return 'hidden';
    if (approval === 'human') return 'asks';
    return effect === 'read' && !labels.includes('outbound') ? 'works' : 'guarded';
  });
  return { works: [], guarded: [], asks: [], hidden: [], ...groups };
}

/**
 * The tools of a server that was never launched, as far as the catalog knows them. Unless this very release
 * `isChecked`, each is rated as if it reached the open world, and each but a read as if it were marked destructive.
 */
export function forecastOf(launch: Launch): { tools: Prospect[]; isChecked: boolean } {
  const entry = catalogEntryOf(launch);
  const isPinnedRelease = entry && packageOf(launch)?.version === packageOf(entry.launch)?.version;
  const hints = isPinnedRelease ? entry.hints : undefined;
  const server = serverRiskOf({ launch, vouched: false, oauthScopes: null });
  const choices = toolChoicesSchema.parse({});
  const tools = Object.entries(entry?.tools ?? {}).map(([name, reviewed]) => {
    const destructiveHint = hints ? hints.destructive?.test(name) : reviewed.effect !== 'read';
    return {
      name,
      ...assessTool({
        tool: { name, description: name, inputSchema: {}, annotations: { destructiveHint } },
        server,
        inferred: { ...reviewed, openWorld: hints?.openWorld ?? true },
        choices,
        trustContent: false,
        hasScannerFinding: false,
      }),
    };
  });
  return { tools, isChecked: hints !== undefined };
}
