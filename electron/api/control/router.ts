import type { agentsRouter } from './routers/agents.ts';
import type { approvalsRouter, consentsRouter } from './routers/approvals.ts';
import type { auditRouter, safetyRouter } from './routers/audit.ts';
import type { changesRouter } from './routers/changes.ts';
import type { clientsRouter } from './routers/clients.ts';
import type { configRouter } from './routers/config.ts';
import type { connectRouter } from './routers/connect.ts';
import type { coverageRouter } from './routers/coverage.ts';
import type { eventsProcedure } from './routers/events.ts';
import type { hostRouter, sessionRouter } from './routers/host.ts';
import type { issuerRouter } from './routers/issuer.ts';
import type { pauseRouter } from './routers/pause.ts';
import type { playgroundRouter, providersRouter } from './routers/playground.ts';
import type { rulesRouter } from './routers/rules.ts';
import type { secretsRouter } from './routers/secrets.ts';
import type { serversRouter } from './routers/servers.ts';
import type { settingsRouter } from './routers/settings.ts';
import type { telemetryRouter } from './routers/telemetry.ts';
import type { toolFilesRouter } from './routers/tool-files.ts';
import type { toolsRouter } from './routers/tools.ts';
import { router } from './routers/trpc.ts';

type Routers = {
  events: ReturnType<typeof eventsProcedure>;
  session: typeof sessionRouter;
  host: ReturnType<typeof hostRouter>;
  tools: ReturnType<typeof toolsRouter>;
  toolFiles: ReturnType<typeof toolFilesRouter>;
  servers: ReturnType<typeof serversRouter>;
  secrets: ReturnType<typeof secretsRouter>;
  clients: ReturnType<typeof clientsRouter>;
  config: ReturnType<typeof configRouter>;
  connect: ReturnType<typeof connectRouter>;
  agents: ReturnType<typeof agentsRouter>;
  issuer: ReturnType<typeof issuerRouter>;
  pause: ReturnType<typeof pauseRouter>;
  approvals: ReturnType<typeof approvalsRouter>;
  consents: ReturnType<typeof consentsRouter>;
  rules: ReturnType<typeof rulesRouter>;
  changes: ReturnType<typeof changesRouter>;
  audit: ReturnType<typeof auditRouter>;
  safety: ReturnType<typeof safetyRouter>;
  coverage: ReturnType<typeof coverageRouter>;
  playground: ReturnType<typeof playgroundRouter>;
  providers: ReturnType<typeof providersRouter>;
  settings: ReturnType<typeof settingsRouter>;
  telemetry: ReturnType<typeof telemetryRouter>;
};

/** The one contract between the host and both the window and the terminal. `app/open-home.ts` builds its routers. */
export function createControlRouter(routers: Routers) {
  return router(routers);
}

export type ControlRouter = ReturnType<typeof createControlRouter>;
