import { expect, it } from 'vitest';
import { agentProfileSchema } from '#shared/agent-profile.ts';
import { isAbove } from '#shared/levels.ts';
import { launchFrom, reviewedToolOf, SERVER_CATALOG } from '#shared/upstream/catalog/server-catalog.ts';
import { withPackageVersion } from '#shared/upstream/package-runner.ts';
import { serverRiskOf } from '#shared/upstream/risk/server-risk.ts';
import { forecastOf } from '../../../electron/api/control/views/outlook.ts';
import { assessTool } from '../../../electron/tools/servers/assess-tool.ts';
import { scratchFolder, startTestHost } from '../../support/host.ts';
import { referenceLaunch } from '../../support/servers.ts';

it.each(['filesystem', 'memory'])('forecasts no tool of %s below the level that it gets', async (name) => {
  const [host, folder] = [await startTestHost(), scratchFolder()];
  const config = { name, launch: referenceLaunch(name, folder) };
  const { tools } = await host.control.servers.add.mutate({ config, start: true });
  const pinned = launchFrom(
    SERVER_CATALOG.find((entry) => entry.name === name),
    { folder },
  );
  // The installed package stands in for npx, so the catalog's labels are applied here.
  const realLevels = (launch) =>
    Object.fromEntries(
      tools.map(({ definition: tool, inferred, choices }) => {
        const server = serverRiskOf({ launch, vouched: false, oauthScopes: null });
        const reviewed = { ...inferred, ...reviewedToolOf(launch, tool.name) };
        return [tool.name, assessTool({ tool, server, inferred: reviewed, choices }).inherent];
      }),
    );

  const checked = forecastOf(pinned, []);
  expect(Object.fromEntries(checked.tools.map((tool) => [tool.name, tool.inherent]))).toEqual(
    realLevels(pinned),
  );
  expect(checked.isChecked).toBe(true);

  const latest = withPackageVersion(pinned, 'latest');
  const [estimate, real] = [forecastOf(latest, []), realLevels(latest)];
  expect(estimate.isChecked).toBe(false);
  expect(estimate.tools).toHaveLength(tools.length);
  expect(estimate.tools.filter((tool) => isAbove(real[tool.name], tool.inherent))).toEqual([]);
});

it.each([
  [{}, 'read_graph', 'works'],
  [{ flowGuard: 'strict' }, 'read_graph', 'asks'],
  [{ flowGuard: 'strict', trustedStart: true }, 'read_graph', 'guarded'],
  [{ maxRisk: 'L0' }, 'read_graph', 'hidden'],
])("follows the agent's own profile %j for %s", (profile, name, group) => {
  const launch = launchFrom(
    SERVER_CATALOG.find((entry) => entry.name === 'memory'),
    {},
  );
  const { tools } = forecastOf(launch, [agentProfileSchema.parse({ tools: ['*'], ...profile })]);
  expect(tools.find((tool) => tool.name === name).outlook.group).toBe(group);
});
