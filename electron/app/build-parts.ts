import { DEFAULT_LIMITS, type Limits } from '#shared/limits.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { OAUTH_CALLBACK_PATH } from '../api/control/oauth-callback.ts';
import { SetUp } from '../api/control/set-up/set-up.ts';
import { McpEndpoint } from '../api/mcp/endpoint.ts';
import { ChatCalls } from '../api/playground/chat-call.ts';
import { Playground } from '../api/playground/playground.ts';
import { Providers } from '../api/playground/providers.ts';
import { Transcripts } from '../api/playground/transcripts.ts';
import { Telemetry } from '../api/telemetry/telemetry.ts';
import { ChainWatch } from '../audit/chain-watch.ts';
import { settleInterruptedCalls } from '../audit/interrupted-calls.ts';
import { keepAuditLog } from '../audit/upkeep.ts';
import { Changes } from '../base/changes.ts';
import { INSTALLATION, type Installation } from '../base/installation.ts';
import type { Presenter } from '../base/presenter.ts';
import { logFailure, maskFailuresWith } from '../base/user-error.ts';
import { ProtectedChanges } from '../gate/sandbox/protected-changes.ts';
import { Studio } from '../gate/studio.ts';
import { RuleTrials } from '../gate/user-rules/trials.ts';
import { createSandbox } from '../runtime/isolates/sandbox.ts';
import type { NetworkStandIn } from '../runtime/network/connections.ts';
import type { RunnableTool } from '../runtime/runnable-tool.ts';
import { OsSandbox } from '../runtime/sandbox/os-sandbox.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import { Mask } from '../scanning/masking/mask.ts';
import { Snapshots } from '../snapshots/snapshots.ts';
import { AccessTokens } from '../state/agents/access-tokens.ts';
import { Agents } from '../state/agents/agents.ts';
import { Chats } from '../state/agents/chats.ts';
import { Identities } from '../state/agents/identities.ts';
import { Pause } from '../state/agents/pause.ts';
import { RepeatedFailures } from '../state/agents/repeated-failures.ts';
import { Allowances } from '../state/approvals/allowances.ts';
import { CallPaths } from '../state/approvals/call-paths.ts';
import { Consents } from '../state/approvals/consents.ts';
import { Inbox } from '../state/approvals/inbox.ts';
import { ClientConversations } from '../state/exposure/client-conversations.ts';
import { Conversations } from '../state/exposure/conversations.ts';
import { Exposures } from '../state/exposure/exposures.ts';
import { learnOwnSecrets } from '../state/secrets/own-secrets.ts';
import { Vault } from '../state/secrets/vault.ts';
import { limitsInForce } from '../state/settings/limits-in-force.ts';
import { Settings } from '../state/settings/settings.ts';
import { UserRules } from '../state/settings/user-rules.ts';
import { Workspace } from '../state/settings/workspace.ts';
import { TeamMemory } from '../state/team/team-memory.ts';
import { Team } from '../state/team/team.ts';
import { ChatCipher } from '../storage/chat-cipher.ts';
import { HomeInUseError, tryLockHome } from '../storage/home-lock.ts';
import { homePaths, prepareHome } from '../storage/home.ts';
import { SealedRecords } from '../storage/sealed-records.ts';
import { Ledger } from '../tools/ledger/ledger.ts';
import { loadBuiltIns } from '../tools/local/built-ins.ts';
import { Catalog } from '../tools/local/catalog.ts';
import { recordRiskChanges } from '../tools/risk-events.ts';
import { ServerGrants } from '../tools/servers/server-grants.ts';
import { ServerPolicy } from '../tools/servers/server-policy.ts';
import { ServerQuestions } from '../tools/servers/server-questions.ts';
import { ServerStore } from '../tools/servers/server-store.ts';
import { Servers } from '../tools/servers/servers.ts';
import { buildGate } from './build-gate.ts';
import { buildHooks } from './build-hooks.ts';
import { keepBackups } from './keep-backups.ts';
import { presentStatus } from './present-status.ts';
import { presentWaiting } from './present-waiting.ts';
import { logRefusal } from './unattended-run.ts';
import { unlockHome } from './unlock-home.ts';

export interface HomeOptions {
  home: string;
  /** A plain Node for the sandbox's workers. */
  nodePath: string;
  limits?: Partial<Limits>;
  installation?: Installation;
  /** For tests, in place of DNS and the connections that tools make. */
  network?: NetworkStandIn;
  /** How often servers' definitions are read again without a notice. */
  recheckMs?: number;
  /** Scan servers' definitions in the background where an update calls for it, and not at their first use. */
  rescans?: boolean;
  /** Whatever would ask a person is denied at once. */
  isUnattended?: boolean | undefined;
}

/** Only start-up code holds this. A part is handed the few things that it uses. */
export type HomeParts = Awaited<ReturnType<typeof buildParts>>;

/** Takes a home and builds every part on it, handing each what it needs. */
export async function buildParts(options: HomeOptions, ownPort: () => number | null) {
  const { home, nodePath, installation = INSTALLATION, isUnattended = false } = options;
  const paths = homePaths(home);
  prepareHome(home);

  await using opened = new AsyncDisposableStack();
  const unlock = tryLockHome(home);
  if (!unlock) throw new HomeInUseError(home);
  opened.defer(unlock);
  const changes = new Changes();
  const { database, keys, audit } = opened.use(await unlockHome(home, changes));
  const chatCipher = new ChatCipher(keys.vault);

  const mask = new Mask();
  opened.defer(maskFailuresWith((text) => revealHidden(maskCredentials(mask.text(text)))));
  const settings = new Settings(database, audit, changes);
  const userRules = new UserRules(database, audit, changes);
  opened.defer(keepAuditLog({ database, audit, settings, changes }));
  opened.defer(keepBackups(paths.backups, database, audit));
  const limits = limitsInForce({ ...DEFAULT_LIMITS, ...options.limits }, settings, changes);
  const workspace = new Workspace({ home, program: installation.root }, settings);
  opened.defer(settleInterruptedCalls(database, audit));
  const vault = new Vault({ database, key: keys.vault, mask, audit, changes, environment: process.env });
  const ledger = new Ledger(database, keys.ledger, audit);
  const inbox = new Inbox({ audit, changes, mask });
  const { workerDir } = installation;
  const osSandbox = new OsSandbox({ home, nodePath, workerDir, ownPort, network: options.network });
  const grants = new ServerGrants(osSandbox, vault);
  const sandbox = createSandbox({
    osSandbox,
    workerDir,
    nodePath,
    home,
    get workspace() {
      return workspace.requireUsable();
    },
    ownPort,
    limits,
    network: options.network,
  });
  const catalog: Catalog = new Catalog({
    database,
    records: new SealedRecords(database, keys.vault),
    ledger,
    audit,
    changes,
    sandbox,
    vault,
    builtIns: loadBuiltIns(installation),
    serverHolding: (name) => servers.serverHolding(name),
  });
  const refuse = isUnattended ? (what: string) => logRefusal(audit, mask.text(what)) : undefined;
  const questions = new ServerQuestions(changes, mask, refuse);
  const stored = {
    store: new ServerStore(new SealedRecords(database, keys.vault)),
    ledger,
    audit,
    mask,
    grants,
  };
  const servers = new Servers({
    ...stored,
    vault,
    changes,
    osSandbox,
    onPutBack: (server, change) => protectedChanges.holdForServer(server, change),
    serversFolder: paths.servers,
    nodePath,
    recheckMs: options.recheckMs,
    localOffer: () => catalog.offer(),
    redirectUrl: () => (ownPort() === null ? null : `http://127.0.0.1:${ownPort()}${OAUTH_CALLBACK_PATH}`),
    onListed: (server) => setUp.acceptPinned(server),
    askUser: (server) => questions.askerFor(server, null),
  });
  const ownUrls = () => ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${ownPort()}/mcp`);
  const accessTokens = new AccessTokens({ database, audit, changes, ownUrls, network: options.network });
  const callPaths = new CallPaths(paths.servers, workspace);
  const agents = new Agents({ home, database, audit, changes, accessTokens });
  const chats = new Chats(database, chatCipher, audit, changes);
  const failures = new RepeatedFailures(changes);
  const pause = new Pause(database, audit, changes);
  const memory = new TeamMemory(database, audit, pause);
  const team = opened.use(new Team(settings, { memory, vault, mask, changes }));
  const clientConversations = new ClientConversations(new SealedRecords(database, keys.vault), changes);
  const exposures = new Exposures(database, audit, changes, clientConversations);
  const snapshots = new Snapshots({
    home,
    key: keys.vault,
    settings: () => settings.values.snapshots,
    stopWritersOf: (files) => osSandbox.killWritersOf(files),
    secretList: osSandbox.secretList,
    audit,
    changes,
    mask,
  });
  opened.defer(() => snapshots.close());
  const conversations = new Conversations(
    new SealedRecords(database, keys.vault),
    exposures,
    audit,
    changes,
    clientConversations,
  );
  const protectedChanges = new ProtectedChanges({
    isUnattended,
    home,
    inbox,
    audit,
    mask,
    limits,
    snapshots,
    conversations,
    paths: callPaths,
  });
  const allowances = new Allowances({
    database,
    audit,
    changes,
    paths: callPaths,
    conversations,
    key: keys.digests,
  });
  const { gate, filter, approvals, explainer } = buildGate({
    isUnattended,
    userRules,
    secretList: osSandbox.secretList,
    protectedChanges,
    home,
    tools: servers,
    identities: new Identities(agents, chats, clientConversations),
    pause,
    team,
    exposures,
    conversations,
    snapshots,
    allowances,
    inbox,
    failures,
    questions,
    paths: callPaths,
    settings,
    limits,
    audit,
    mask,
  });
  learnOwnSecrets(mask, home, keys.root);
  opened.defer(changes.listen(['agents'], () => learnOwnSecrets(mask, home, keys.root)));
  // Resolves the secrets of published tools, so that the mask knows those from the environment before any call.
  catalog.offer();
  const closing = new AbortController();
  if (options.rescans !== true) allowances.bindUnbound(() => servers.offer());
  const rescanned =
    options.rescans === true ? rescanThenBind(servers, catalog, allowances, closing.signal) : undefined;

  const telemetry = new Telemetry({ home, database, audit, changes, settings, vault, mask, inbox, servers });
  // Closed after the calls have ended, so that it hears of them.
  opened.defer(() => telemetry.close());
  opened.defer(async () => {
    inbox.cancelWhere(() => true, 'Gatehouse stopped.');
    await Promise.all([sandbox.close(), servers.close()]);
    await Promise.all([gate.settled(), osSandbox.released()]);
  });
  const transcripts = new Transcripts(database, chatCipher);
  const playground = new Playground({
    providers: new Providers({ records: new SealedRecords(database, keys.vault), audit, changes, mask }),
    transcripts,
    calls: new ChatCalls({ gate, userRules, tools: servers, chats, database, audit, mask, limits }),
    chats,
    exposures,
    conversations,
    pause,
    mask,
    changes,
  });
  opened.defer(() => playground.close());
  opened.use(approvals.keepSwept(changes));
  opened.defer(recordRiskChanges({ database, audit, changes, servers }));
  const studio = new Studio(gate, catalog, { sandbox, vault });
  const consents = new Consents(changes, refuse);
  const chain = opened.use(new ChainWatch(audit, new SealedRecords(database, keys.vault)));
  const serverPolicy = new ServerPolicy(servers, stored);
  const trials = new RuleTrials(home, callPaths, servers);
  const setUp: SetUp = new SetUp({
    home,
    servers,
    serverPolicy,
    grants,
    agents,
    userRules,
    trials,
    catalog,
    studio,
    vault,
    audit,
    mask,
  });

  opened.defer(() => closing.abort());
  const owned = opened.move();
  return {
    rescanned,
    home,
    installation,
    keyKeptIn: keys.keptIn,
    workspace,
    vault,
    settings,
    userRules,
    trials,
    studio,
    grants,
    serverPolicy,
    questions,
    consents,
    explainer,
    exposures,
    clientConversations,
    failures,
    pause,
    inbox,
    approvals,
    allowances,
    chain,
    playground,
    chats,
    setUp,
    audit,
    database,
    changes,
    limits,
    mask,
    agents,
    accessTokens,
    conversations,
    catalog,
    servers,
    sandbox,
    gate,
    snapshots,
    telemetry,
    team,
    createEndpoint: () =>
      new McpEndpoint({ gate, userRules, filter, tools: servers, agents, accessTokens, limits, changes }),
    createHooks: () =>
      buildHooks({
        installation: installation.root,
        gate,
        filter,
        tools: servers,
        sandbox: osSandbox,
        protectedChanges,
        agents,
        clientConversations,
        conversations,
        exposures,
        pause,
        changes,
      }),
    presentWaiting: (presenter: Presenter) =>
      presentWaiting({ inbox, consents, questions, servers, changes }, presenter),
    presentStatus: (presenter: Presenter) =>
      presentStatus({ agents, changes, conversations, pause }, presenter),
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** Binding asks for the tools, which before the rescan would scan every server in one go. */
async function rescanThenBind(
  servers: Servers,
  catalog: Catalog,
  allowances: Allowances,
  closing: AbortSignal,
) {
  const localTools = catalog.offer();
  const setups = new Map(servers.all().map((server) => [server.name, server.setup()]));
  // What was set up anew during the rescan is no longer what was allowed.
  const isUnchanged = ([name, { source, setup }]: [string, RunnableTool]) =>
    source === 'local'
      ? localTools.get(name)?.setup === setup
      : setups.get(source) === servers.find(source)?.setup();
  await servers.rescanAll();
  try {
    if (!closing.aborted)
      allowances.bindUnbound(() => new Map(servers.offer().entries().filter(isUnchanged)));
  } catch (error) {
    logFailure('bind the allowances of an earlier version', error);
  }
}
