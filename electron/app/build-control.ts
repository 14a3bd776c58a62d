import { agentCauses } from '../api/control/coverage/agent-causes.ts';
import { hostCauses } from '../api/control/coverage/host-causes.ts';
import { ruleCauses } from '../api/control/coverage/rule-causes.ts';
import { serverCauses } from '../api/control/coverage/server-causes.ts';
import { toolCauses } from '../api/control/coverage/tool-causes.ts';
import { createControlRouter } from '../api/control/router.ts';
import { agentsRouter } from '../api/control/routers/agents.ts';
import { approvalsRouter, consentsRouter } from '../api/control/routers/approvals.ts';
import { auditRouter, safetyRouter } from '../api/control/routers/audit.ts';
import { changesRouter } from '../api/control/routers/changes.ts';
import { clientsRouter } from '../api/control/routers/clients.ts';
import { configRouter } from '../api/control/routers/config.ts';
import { connectRouter } from '../api/control/routers/connect.ts';
import { coverageRouter } from '../api/control/routers/coverage.ts';
import { eventsProcedure } from '../api/control/routers/events.ts';
import { sessionRouter, hostRouter } from '../api/control/routers/host.ts';
import { issuerRouter } from '../api/control/routers/issuer.ts';
import { pauseRouter } from '../api/control/routers/pause.ts';
import { playgroundRouter, providersRouter } from '../api/control/routers/playground.ts';
import { rulesRouter } from '../api/control/routers/rules.ts';
import { secretsRouter } from '../api/control/routers/secrets.ts';
import { serversRouter } from '../api/control/routers/servers.ts';
import { settingsRouter } from '../api/control/routers/settings.ts';
import { telemetryRouter } from '../api/control/routers/telemetry.ts';
import { toolFilesRouter } from '../api/control/routers/tool-files.ts';
import { toolsRouter } from '../api/control/routers/tools.ts';
import { createDoctor } from '../api/control/views/doctor.ts';
import { EXEC_USER } from '../state/agents/identities.ts';
import type { HomeParts } from './build-parts.ts';

/** Hands each router of the control API what it uses. */
export function buildControl(parts: HomeParts) {
  const { home, installation, keyKeptIn, database, audit, changes, limits, mask, workspace, vault } = parts;
  const { settings, userRules, trials, catalog, studio, sandbox, grants, servers, serverPolicy, questions } =
    parts;
  const {
    setUp,
    consents,
    agents,
    accessTokens,
    explainer,
    exposures,
    conversations,
    clientConversations,
    failures,
    pause,
  } = parts;
  const { team, gate, inbox, approvals, allowances, snapshots, chain, playground, chats, telemetry } = parts;
  const examine = createDoctor({
    home,
    keyKeptIn,
    database,
    sandbox,
    catalog,
    chain,
    workspace,
    pause,
    team,
    servers,
    agents,
  });
  const connectParts = {
    home,
    installation,
    servers,
    serverPolicy,
    agents,
    audit,
    changes,
    clientConversations,
  };
  return createControlRouter({
    events: eventsProcedure(changes),
    session: sessionRouter,
    host: hostRouter({ home, workspace, limits, chain, examine }),
    tools: toolsRouter({ catalog, studio, vault, agents, mask, consents }),
    toolFiles: toolFilesRouter({ catalog, studio, sandbox, agents, audit, mask, consents }),
    servers: serversRouter({
      setUp,
      grants,
      servers,
      serverPolicy,
      questions,
      agents,
      gate,
      audit,
      mask,
      consents,
    }),
    secrets: secretsRouter({ vault, catalog, servers, settings, consents }),
    clients: clientsRouter({ home, servers, serverPolicy }),
    config: configRouter(setUp, consents),
    connect: connectRouter(connectParts, consents, grants),
    agents: agentsRouter({
      agents,
      servers,
      explainer,
      userRules,
      exposures,
      conversations,
      clientConversations,
      failures,
      database,
      mask,
      consents,
    }),
    issuer: issuerRouter({ accessTokens, agents, consents }),
    pause: pauseRouter(pause, team, consents),
    approvals: approvalsRouter({ inbox, approvals, allowances, database, mask, consents }),
    consents: consentsRouter(consents),
    rules: rulesRouter({ userRules, trials, database, consents }),
    changes: changesRouter({
      snapshots,
      consents,
      conversationsOf: (name) =>
        conversations.presentIdsOf(name === EXEC_USER.name ? EXEC_USER : agents.named(name)),
    }),
    audit: auditRouter({ audit, database, chain }),
    safety: safetyRouter(database),
    coverage: coverageRouter({
      connectParts,
      agents,
      servers,
      database,
      chain,
      pause,
      mask,
      findCauses: (active, trustsTerminal) => [
        ...hostCauses({ home, keyKeptIn, accessTokens, settings }, trustsTerminal),
        ...agentCauses({ tools: servers, allowances, database }, active),
        ...ruleCauses(userRules.rules, active),
        ...toolCauses({ catalog, vault, workspace }, active),
        ...serverCauses(servers, database),
      ],
    }),
    playground: playgroundRouter({ playground, chats, servers, mask }),
    providers: providersRouter(playground.providers, mask),
    settings: settingsRouter({ settings, limits, workspace, team, consents }),
    telemetry: telemetryRouter(telemetry, consents),
  });
}
