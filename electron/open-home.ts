import { DEFAULT_LIMITS, type Limits } from '#shared/limits.ts';
import { maskCredentials } from '#shared/scan/credentials.ts';
import { revealHidden } from '#shared/visible-text.ts';
import { AccessTokens } from './agents/access-tokens.ts';
import { Agents } from './agents/agents.ts';
import { CallSlots } from './agents/call-slots.ts';
import { Chats } from './agents/chats.ts';
import { Pause } from './agents/pause.ts';
import { RateBuckets } from './agents/rate-buckets.ts';
import { RepeatedFailures } from './agents/repeated-failures.ts';
import { Allowances } from './approvals/allowances.ts';
import { CallPaths } from './approvals/call-paths.ts';
import { Consents } from './approvals/consents.ts';
import { Inbox } from './approvals/inbox.ts';
import { StagedCalls } from './approvals/staged-calls.ts';
import { settleInterruptedCalls } from './audit/interrupted-calls.ts';
import { recordRiskChanges } from './audit/risk-events.ts';
import { keepAuditLog } from './audit/upkeep.ts';
import { loadBuiltIns } from './catalog/built-ins.ts';
import { Catalog } from './catalog/catalog.ts';
import { Changes } from './changes.ts';
import { OAUTH_CALLBACK_PATH } from './control/oauth-callback.ts';
import type { Services } from './control/trpc.ts';
import { ChainWatch } from './coverage/chain-watch.ts';
import { Exposures } from './flow/exposures.ts';
import { Studio } from './gate/studio.ts';
import { keepSwept } from './gate/sweep.ts';
import { INSTALLATION, type Installation } from './installation.ts';
import { Ledger } from './ledger/ledger.ts';
import { Playground } from './playground/playground.ts';
import type { NetworkStandIn } from './sandbox/contract.ts';
import { createSandbox } from './sandbox/sandbox.ts';
import { Mask } from './secrets/mask.ts';
import { learnOwnSecrets } from './secrets/own-secrets.ts';
import { SealedRecords } from './secrets/sealed-records.ts';
import { Vault } from './secrets/vault.ts';
import { limitsInForce } from './settings/limits-in-force.ts';
import { Settings } from './settings/settings.ts';
import { Workspace } from './settings/workspace.ts';
import { keepBackups } from './store/backups.ts';
import { ChatCipher } from './store/chat-cipher.ts';
import { HomeInUseError, tryLockHome } from './store/home-lock.ts';
import { homePaths, prepareHome } from './store/home.ts';
import { unlockHome } from './store/unlock-home.ts';
import { Telemetry } from './telemetry/telemetry.ts';
import { ServerPolicy } from './upstream/server-policy.ts';
import { ServerQuestions } from './upstream/server-questions.ts';
import { ServerStore } from './upstream/server-store.ts';
import { Servers } from './upstream/servers.ts';
import { codeOf, maskFailuresWith, messageOf, UserError } from './user-error.ts';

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
  const gate = {
    home,
    agents: new Agents({ home, database, audit, changes, accessTokens }),
    chats: new Chats(database, chatCipher, audit, changes),
    accessTokens,
    slots: new CallSlots(),
    failures: new RepeatedFailures(changes),
    pause: new Pause(database, audit, changes),
    allowances: new Allowances({ database, audit, changes, paths: callPaths, key: keys.digests }),
    paths: callPaths,
    buckets: new RateBuckets(),
    offer: () => servers.offer(),
    offeredParts: () => servers.offeredParts(),
    questions,
    inbox: new Inbox({ audit, changes, mask }),
    staged: new StagedCalls(),
    exposures: new Exposures(database, audit, changes),
    running: new Set<Promise<unknown>>(),
    audit,
    mask,
    limits,
    settings,
  };
  learnOwnSecrets(mask, home, keys.root);
  opened.defer(changes.listen(['agents'], () => learnOwnSecrets(mask, home, keys.root)));
  // Resolves the secrets of published tools, so that the mask knows those from the environment before any call.
  catalog.offer();
  gate.allowances.bindUnbound(gate.offer);

  const telemetry = new Telemetry({ ...gate, database, changes, vault, servers });
  // Closed after the calls have ended, so that it hears of them.
  opened.defer(() => telemetry.close());
  opened.defer(async () => {
    gate.inbox.cancelWhere(() => true, 'Gatehouse stopped.');
    await Promise.all([sandbox.close(), servers.close()]);
    await Promise.all(gate.running);
  });
  const playground = new Playground({
    gate,
    database,
    changes,
    chatCipher,
    records: new SealedRecords(database, keys.vault),
  });
  opened.defer(() => playground.close());
  opened.use(keepSwept(gate, changes));
  opened.defer(recordRiskChanges({ database, audit, changes, servers }));
  const studio = new Studio(gate, catalog, { sandbox, vault });
  const consents = new Consents(changes);
  const services = {
    ...gate,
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
