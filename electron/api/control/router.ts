import { agentsRouter } from './routers/agents.ts';
import { approvalsRouter, consentsRouter } from './routers/approvals.ts';
import { auditRouter, safetyRouter } from './routers/audit.ts';
import { clientsRouter } from './routers/clients.ts';
import { connectRouter } from './routers/connect.ts';
import { coverageRouter } from './routers/coverage.ts';
import { events } from './routers/events.ts';
import { hostRouter, sessionRouter } from './routers/host.ts';
import { issuerRouter } from './routers/issuer.ts';
import { pauseRouter } from './routers/pause.ts';
import { playgroundRouter, providersRouter } from './routers/playground.ts';
import { secretsRouter } from './routers/secrets.ts';
import { serversRouter } from './routers/servers.ts';
import { settingsRouter } from './routers/settings.ts';
import { telemetryRouter } from './routers/telemetry.ts';
import { toolFilesRouter } from './routers/tool-files.ts';
import { toolsRouter } from './routers/tools.ts';
import { router } from './trpc.ts';

/** The one contract between the host and both the window and the terminal. */
export const controlRouter = router({
  events,
  session: sessionRouter,
  host: hostRouter,
  tools: toolsRouter,
  toolFiles: toolFilesRouter,
  servers: serversRouter,
  secrets: secretsRouter,
  clients: clientsRouter,
  connect: connectRouter,
  agents: agentsRouter,
  issuer: issuerRouter,
  pause: pauseRouter,
  approvals: approvalsRouter,
  consents: consentsRouter,
  audit: auditRouter,
  safety: safetyRouter,
  coverage: coverageRouter,
  playground: playgroundRouter,
  providers: providersRouter,
  settings: settingsRouter,
  telemetry: telemetryRouter,
});

export type ControlRouter = typeof controlRouter;
