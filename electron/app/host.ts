import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import type { Decider } from '#shared/approval-views.ts';
import { METRICS_PATH } from '#shared/telemetry-views.ts';
import { createLocalClient } from '../api/control/local-client.ts';
import { handleScrape } from '../api/control/metrics-route.ts';
import { handleOAuthCallback, OAUTH_CALLBACK_PATH } from '../api/control/oauth-callback.ts';
import type { Serving } from '../api/control/routers/trpc.ts';
import type { SetUpSource } from '../api/control/set-up/set-up.ts';
import { SignIn } from '../api/control/sign-in.ts';
import { connectToHost, type ControlClient } from '../api/control/terminal-client.ts';
import { openTerminalSocket } from '../api/control/terminal-socket.ts';
import { createWindowApi, sendJson, createControlHandler } from '../api/control/window-api.ts';
import { handleHttpHook, HOOK_PATH, serveStream } from '../api/hooks/routes.ts';
import { discoveryAnswer, isDiscoveryPath } from '../api/mcp/authorization.ts';
import { INSTALLATION } from '../base/installation.ts';
import { portFromEnvironment } from '../base/port.ts';
import type { Presenter } from '../base/presenter.ts';
import { codeOf, messageOf, UserError } from '../base/user-error.ts';
import { readFact, writeFact } from '../storage/facts.ts';
import { HomeInUseError } from '../storage/home-lock.ts';
import type { HomeOptions } from './build-parts.ts';
import { freeMemoryWhenIdle } from './idle-memory.ts';
import { openHome, type OpenHome } from './open-home.ts';
import { startFromFile } from './start-from-file.ts';
import { guardTokens } from './taken-port.ts';
import { RunTally, type RunSummary } from './unattended-run.ts';

const WAIT_FOR_COMMAND_MS = 5000;
/** Some clients list the tools only once, so after an update they wait this long for the servers to be scanned. */
const WAIT_FOR_RESCAN_MS = 3000;

export interface HostOptions extends HomeOptions {
  /** 0 picks a free one. */
  port?: number | undefined;
  trustTerminal?: boolean | undefined;
  presenter: Presenter;
  /** False for a host that is up for one command, and launches only what that needs. */
  connectServers?: boolean;
  /** False starts no sandbox worker until a tool needs one. */
  warmSandbox?: boolean;
  /** A set-up file to apply before anything listens. */
  setUpFile?: SetUpSource | undefined;
}

export interface RunningHost {
  origin: string;
  mcpUrl: string;
  makeSignInLink(): string;
  /** Ends every ticket that has not been used. Pages that are signed in stay so. */
  voidTickets(): void;
  /** The control API for this process, whose changes are logged as that caller's. */
  controlAs(caller: Decider): ControlClient;
  /** Set if it was started with a set-up file. */
  fromFile: Awaited<ReturnType<typeof startFromFile>> | undefined;
  close(): Promise<void>;
  /** Closes it, and says how the run went if it was unattended. */
  finish(): Promise<RunSummary | undefined>;
}

/** Opens a home and serves it: `/mcp` for agents, the page and its API for the window, a socket for the terminal. */
export async function startHost(options: HostOptions): Promise<RunningHost> {
  const { presenter, trustTerminal = false, installation = INSTALLATION } = options;
  let port: number | null = null;
  await using started = new AsyncDisposableStack();
  const server = started.adopt(createServer(), (http) => http.close().closeAllConnections());
  const opened = started.use(
    await openHomeOnceFree({ ...options, rescans: options.connectServers !== false }, () => port),
  );
  const { agents, accessTokens, audit, database, mask, servers, telemetry } = opened;
  const fromFile = options.setUpFile && (await startFromFile(opened, options.setUpFile));
  const tally = options.isUnattended === true ? new RunTally(audit) : undefined;
  const rescanned = Promise.race([
    opened.rescanned,
    setTimeout(WAIT_FOR_RESCAN_MS, undefined, { ref: false }),
  ]);
  const ownPort = await listen(server, options.port ?? portFromEnvironment(), (taken) =>
    guardTokens({ home: options.home, agents, audit, database }, taken),
  );
  const isForClients = options.connectServers !== false;
  if (isForClients && readFact(database, 'port') !== String(ownPort))
    writeFact(database, 'port', String(ownPort));
  port = ownPort;
  telemetry.start(port);
  opened.team.start();

  const origin = `http://127.0.0.1:${port}`;
  const signIn = new SignIn();
  const makeSignInLink = () => `${origin}/#ticket=${signIn.makeTicket()}`;
  const serving: Serving = {
    mcpUrl: `${origin}/mcp`,
    trustTerminal,
    makeTicket: () => signIn.makeTicket(),
    makeSignInLink,
    showWindow: async () => presenter.showWindow(makeSignInLink),
    openUrl: (url) => presenter.openUrl(url),
  };
  const mcp = started.adopt(opened.createEndpoint(), (endpoint) => endpoint.close());
  const { hooks, exec } = started.use(opened.createHooks());
  const controlFor = (caller: Decider) =>
    createControlHandler(opened.control, { caller, serving, audit }, opened.limits);
  const windowApi = createWindowApi(controlFor('window'), signIn, installation.windowDir);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isFromOwnOrigin(request.headers, ownPort))
      return sendJson(response, 403, {
        error: `Gatehouse answers only at ${origin}, and not to other pages.`,
      });
    const [path = ''] = (request.url ?? '').split('?');
    if (isDiscoveryPath(path))
      return sendJson(response, ...discoveryAnswer({ agents, accessTokens, tools: servers }, request, path));
    if (path.startsWith(HOOK_PATH)) return handleHttpHook(hooks, options.home, request, response);
    if (path === METRICS_PATH) return handleScrape(telemetry, request, response);
    if (path === OAUTH_CALLBACK_PATH) return handleOAuthCallback({ servers, audit, mask }, request, response);
    if (path !== '/mcp' && path !== '/mcp/') return windowApi(request, response, path);
    await rescanned;
    return mcp.handle(request, response);
  }
  server.on('request', (request, response) => void route(request, response).catch(() => response.destroy()));
  started.defer(
    await openTerminalSocket(
      controlFor('terminal'),
      (socket) => serveStream(hooks, exec, socket),
      options.home,
    ),
  );
  started.defer(opened.presentWaiting(presenter));
  started.defer(opened.presentStatus(presenter));
  started.defer(freeMemoryWhenIdle(opened.changes));
  if (options.warmSandbox !== false) opened.sandbox.warm();
  if (options.connectServers !== false) servers.connectAll();

  const running = started.move();
  const close = () => running.disposeAsync();
  async function finish(): Promise<RunSummary | undefined> {
    if (!tally) return close().then(() => undefined);
    // Before its servers stop, and the calls after they have ended.
    const shortfalls = await Promise.resolve(
      fromFile?.shortfalls() ?? { withheld: opened.setUp.withheld(), missingSecrets: [], failures: [] },
    ).finally(close);
    return tally.summary(shortfalls);
  }
  const controlAs = (caller: Decider) => createLocalClient(opened.control, { caller, serving, audit });
  const voidTickets = () => signIn.voidTickets();
  return { origin, mcpUrl: serving.mcpUrl, makeSignInLink, voidTickets, controlAs, fromFile, close, finish };
}

/** With no host running, a command holds the home for a moment, which is no reason to refuse to start. */
async function openHomeOnceFree(options: HomeOptions, ownPort: () => number | null): Promise<OpenHome> {
  for (const deadline = performance.now() + WAIT_FOR_COMMAND_MS; ; await setTimeout(50)) {
    try {
      return await openHome(options, ownPort);
    } catch (error) {
      if (
        !(error instanceof HomeInUseError) ||
        performance.now() > deadline ||
        (await connectToHost(options.home))
      )
        throw error;
    }
  }
}

async function listen(
  server: Server,
  port: number,
  onTaken: (port: number) => string | undefined,
): Promise<number> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const isTaken = codeOf(error) === 'EADDRINUSE';
    const cause = isTaken ? 'is already in use by another program' : `cannot be used (${messageOf(error)})`;
    const advice = `Port ${port} ${cause}. Pick another with "gatehouse serve --port N", or set GATEHOUSE_PORT.`;
    const warning = isTaken ? onTaken(port) : undefined;
    throw new UserError(warning === undefined ? advice : `${advice} ${warning}`);
  }
  const address = server.address();
  return typeof address === 'object' && address ? address.port : port;
}

/**
 * Whether a request was addressed to this host, by a program or by the host's own page. The match is exact, port
 * included: any page in the browser can reach loopback, and so can a name that an attacker points there.
 */
function isFromOwnOrigin(
  { host, origin }: { host?: string | undefined; origin?: string | undefined },
  port: number,
): boolean {
  const hosts = [`127.0.0.1:${port}`, `localhost:${port}`];
  const named = host?.toLowerCase() ?? '';
  return hosts.includes(named) && (origin === undefined || hosts.some((own) => origin === `http://${own}`));
}
