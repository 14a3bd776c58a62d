import { z } from 'zod';
import { configViewOf } from '../../../clients/import/candidates.ts';
import { discoverConfigs } from '../../../clients/import/discover.ts';
import { machineOf, terminalUserSchema } from '../../../clients/import/locations.ts';
import { behindOf } from '../../../clients/import/move-in.ts';
import { rateCoverage } from '../coverage/rate.ts';
import { anyCaller, router } from '../trpc.ts';

export const coverageRouter = router({
  get: anyCaller
    .input(z.object({ projectDir: z.string().optional(), user: terminalUserSchema }))
    .query(async ({ ctx, input }) => {
      const configs = await discoverConfigs(machineOf(input.user), input.projectDir);
      return rateCoverage(
        ctx,
        configs.map((config) => configViewOf(config, behindOf(ctx))),
      );
    }),
});
