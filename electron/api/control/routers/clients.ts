import { z } from 'zod';
import {
  configSourceSchema,
  type ConfigSource,
  type ConfigView,
} from '#shared/upstream/client-config/views.ts';
import { configViewOf } from '../../../clients/import/candidates.ts';
import { loadConfig } from '../../../clients/import/config-file.ts';
import { discoverConfigs } from '../../../clients/import/discover.ts';
import { importServers } from '../../../clients/import/import-servers.ts';
import { latestVersion, packageQuerySchema } from '../../../clients/import/latest-version.ts';
import { machineOf, terminalUserSchema } from '../../../clients/import/locations.ts';
import { behindOf, moveIn, pickSchema } from '../../../clients/import/move-in.ts';
import { loginEnvironment } from '../../../runtime/connections/stdio/login-environment.ts';
import type { ServerPolicy } from '../../../tools/servers/server-policy.ts';
import type { Servers } from '../../../tools/servers/servers.ts';
import { anyCaller, router, windowOnly, type ControlContext } from './trpc.ts';

interface ClientsRouterInputs {
  home: string;
  servers: Servers;
  serverPolicy: ServerPolicy;
}

/** MCP clients' configs. They are read only on request and never written, and no secret in them comes out. */
export function clientsRouter({ home, servers, serverPolicy }: ClientsRouterInputs) {
  const registryFor = ({ caller, serving }: ControlContext) => ({ servers, serverPolicy, caller, serving });

  async function read(context: ControlContext, source: ConfigSource): Promise<ConfigView> {
    return configViewOf(await loadConfig(source, machineOf()), behindOf(registryFor(context)));
  }

  return router({
    discover: anyCaller
      .input(z.object({ projectDir: z.string().optional(), user: terminalUserSchema }))
      .query(async ({ ctx, input }) => {
        const configs = await discoverConfigs(machineOf(input.user), input.projectDir);
        return configs.map((config) => configViewOf(config, behindOf(registryFor(ctx))));
      }),

    readFile: windowOnly.input(z.object({ path: z.string() })).query(({ ctx, input }) => read(ctx, input)),

    readText: windowOnly.input(z.object({ text: z.string() })).query(({ ctx, input }) => read(ctx, input)),

    /** Takes a candidate's `unpinned`. A mutation, because it starts a program and must not be repeated unasked. */
    latestVersion: windowOnly.input(packageQuerySchema).mutation(async ({ ctx, input }) => ({
      version: await latestVersion(input, {
        environment: await loginEnvironment(),
        cwd: home,
        signal: ctx.ended,
      }),
    })),

    /** Pressing the button beside the whole command counts as approval. */
    moveIn: windowOnly
      .input(z.object({ picks: z.array(pickSchema) }))
      .mutation(({ ctx, input }) => moveIn(registryFor(ctx), input.picks, machineOf())),

    /** Stores servers disabled, which widens nothing and so needs no approval. */
    import: anyCaller
      .input(z.object({ source: configSourceSchema, dryRun: z.boolean(), user: terminalUserSchema }))
      .mutation(async ({ ctx, input }) =>
        importServers(registryFor(ctx), await loadConfig(input.source, machineOf(input.user)), input.dryRun),
      ),
  });
}
