import { DEFAULT_LIMITS, type Limits } from '#shared/limits.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { ChainWatch } from '../api/control/coverage/chain-watch.ts';
import { OAUTH_CALLBACK_PATH } from '../api/control/oauth-callback.ts';
import type { Services } from '../api/control/trpc.ts';
import { ChatCalls } from '../api/playground/chat-call.ts';
import { Playground } from '../api/playground/playground.ts';
import { Providers } from '../api/playground/providers.ts';
import { Transcripts } from '../api/playground/transcripts.ts';
import { Telemetry } from '../api/telemetry/telemetry.ts';
import { settleInterruptedCalls } from '../audit/interrupted-calls.ts';
import { keepAuditLog } from '../audit/upkeep.ts';
import { Changes } from '../base/changes.ts';
import { INSTALLATION, type Installation } from '../base/installation.ts';
import { codeOf, maskFailuresWith, messageOf, UserError } from '../base/user-error.ts';
import { Studio } from '../gate/studio.ts';
import { createSandbox } from '../runtime/isolates/sandbox.ts';
import type { NetworkStandIn } from '../runtime/network/connections.ts';
import { maskCredentials } from '../scanning/credentials.ts';
import { Mask } from '../scanning/masking/mask.ts';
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
import { Exposures } from '../state/exposure/exposures.ts';
import { learnOwnSecrets } from '../state/secrets/own-secrets.ts';
import { Vault } from '../state/secrets/vault.ts';
import { limitsInForce } from '../state/settings/limits-in-force.ts';
import { Settings } from '../state/settings/settings.ts';
import { Workspace } from '../state/settings/workspace.ts';
import { ChatCipher } from '../storage/chat-cipher.ts';
import { HomeInUseError, tryLockHome } from '../storage/home-lock.ts';
import { homePaths, prepareHome } from '../storage/home.ts';
import { SealedRecords } from '../storage/sealed-records.ts';
import { Ledger } from '../tools/ledger/ledger.ts';
import { loadBuiltIns } from '../tools/local/built-ins.ts';
import { Catalog } from '../tools/local/catalog.ts';
import { recordRiskChanges } from '../tools/risk-events.ts';
import { ServerPolicy } from '../tools/servers/server-policy.ts';
import { ServerQuestions } from '../tools/servers/server-questions.ts';
import { ServerStore } from '../tools/servers/server-store.ts';
import { Servers } from '../tools/servers/servers.ts';
import { buildGate } from './build-gate.ts';
import { keepBackups } from './keep-backups.ts';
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
}

export interface OpenHome extends AsyncDisposable {
  services: Services;
}

/** Takes a home and builds every part on it, handing each what it needs. Nothing listens yet. */
export async function openHome(options: HomeOptions, ownPort: () => number | null): Promise<OpenHome> {
  return buildParts(options, ownPort).catch((error: unknown) => {
    if (codeOf(error)?.startsWith('SQLITE_') !== true) throw error;
    throw new UserError(`Cannot open the home ${options.home}: ${messageOf(error)}.`);
  });
}

async function buildParts(options: HomeOptions, ownPort: () => number | null): Promise<OpenHome> {
  const { home, nodePath, installation = INSTALLATION } = options;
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
  opened.defer(keepAuditLog({ database, audit, settings, changes }));
  opened.defer(keepBackups(paths.backups, database, audit));
  const limits = limitsInForce({ ...DEFAULT_LIMITS, ...options.limits }, settings, changes);
  const workspace = new Workspace({ home, program: installation.root }, settings);
  opened.defer(settleInterruptedCalls(database, audit));
  const vault = new Vault({ database, key: keys.vault, mask, audit, changes, environment: process.env });
  const ledger = new Ledger(database, keys.ledger, audit);
  const sandbox = createSandbox({
    workerDir: installation.workerDir,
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
    ledger,
    audit,
    changes,
    sandbox,
    vault,
    builtIns: loadBuiltIns(installation),
    serverHolding: (name) => servers.serverHolding(name),
  });
  const questions = new ServerQuestions(changes, mask);
  const stored = { store: new ServerStore(new SealedRecords(database, keys.vault)), ledger, audit, mask };
  const servers = new Servers({
    ...stored,
    vault,
    changes,
    serversFolder: paths.servers,
    nodePath,
    recheckMs: options.recheckMs,
    localOffer: () => catalog.offer(),
    redirectUrl: () => (ownPort() === null ? null : `http://127.0.0.1:${ownPort()}${OAUTH_CALLBACK_PATH}`),
    askUser: (server) => questions.askerFor(server, null),
  });
  const ownUrls = () => ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${ownPort()}/mcp`);
  const accessTokens = new AccessTokens({ database, audit, changes, ownUrls });
  const callPaths = new CallPaths(paths.servers, workspace);
  const agents = new Agents({ home, database, audit, changes, accessTokens });
  const chats = new Chats(database, chatCipher, audit, changes);
  const failures = new RepeatedFailures(changes);
  const pause = new Pause(database, audit, changes);
  const allowances = new Allowances({ database, audit, changes, paths: callPaths, key: keys.digests });
  const inbox = new Inbox({ audit, changes, mask });
  const exposures = new Exposures(database, audit, changes);
  const { gate, filter, approvals, explainer } = buildGate({
    home,
    tools: servers,
    identities: new Identities(agents, chats),
    pause,
    exposures,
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
  allowances.bindUnbound(() => servers.offer());

  const telemetry = new Telemetry({ home, database, audit, changes, settings, vault, mask, inbox, servers });
  // Closed after the calls have ended, so that it hears of them.
  opened.defer(() => telemetry.close());
  opened.defer(async () => {
    inbox.cancelWhere(() => true, 'Gatehouse stopped.');
    await Promise.all([sandbox.close(), servers.close()]);
    await gate.settled();
  });
  const transcripts = new Transcripts(database, chatCipher);
  const playground = new Playground({
    providers: new Providers({ records: new SealedRecords(database, keys.vault), audit, changes, mask }),
    transcripts,
    calls: new ChatCalls({ gate, tools: servers, chats, database, audit, mask, limits }),
    chats,
    exposures,
    pause,
    mask,
    changes,
  });
  opened.defer(() => playground.close());
  opened.use(approvals.keepSwept(changes));
  opened.defer(recordRiskChanges({ database, audit, changes, servers }));
  const studio = new Studio(gate, catalog, { sandbox, vault });
  const consents = new Consents(changes);
  const services = {
    home,
    gate,
    filter,
    approvals,
    explainer,
    agents,
    chats,
    accessTokens,
    pause,
    failures,
    questions,
    inbox,
    allowances,
    exposures,
    audit,
    mask,
    limits,
    settings,
    offer: () => servers.offer(),
    offeredParts: () => servers.offeredParts(),
    workspace,
    installation,
    keyKeptIn: keys.keptIn,
    database,
    changes,
    catalog,
    studio,
    playground,
    sandbox,
    vault,
    consents,
    chain: opened.use(new ChainWatch(audit, new SealedRecords(database, keys.vault))),
    servers,
    telemetry,
    serverPolicy: new ServerPolicy(servers, stored),
  };
  const owned = opened.move();
  return { services, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}
