import { isDeepStrictEqual } from 'node:util';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import type { ConnectionStatus } from '#shared/upstream/server-views.ts';
import type { AuditLog } from '../../audit/audit-log.ts';
import { sha256 } from '../../base/tokens.ts';
import { logFailure, UserError } from '../../base/user-error.ts';
import { createConnection } from '../../runtime/connections/connection.ts';
import type {
  AskForInput,
  Connection,
  ConnectionOptions,
  Definitions,
} from '../../runtime/connections/contract.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Vault } from '../../state/secrets/vault.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { referencesIn, resolveLaunch } from './launch-values.ts';
import { recordChanges } from './record-changes.ts';
import {
  acceptanceSchema,
  reviewServer,
  type Acceptance,
  type Acceptances,
  type ReviewedItem,
  type ServerReview,
} from './review.ts';
import { createScanner, NOT_SCANNED, outdatedScanner, type SeenScanner } from './scan-seen.ts';
import { NOTHING_SEEN, seenOf, type Seen } from './seen.ts';
import type { ServerGrants } from './server-grants.ts';
import { type ServerSandboxParts, ServerSandbox } from './server-sandbox.ts';
import { ServerSecrets } from './server-secrets.ts';
import { ServerSignIn } from './server-sign-in.ts';
import type { ServerRecord, ServerStore } from './server-store.ts';
import { study } from './study.ts';
import { upgradePins } from './upgrade-pins.ts';

export interface ServerParts
  extends Pick<ConnectionOptions, 'nodePath' | 'redirectUrl' | 'recheckMs'>, ServerSandboxParts {
  grants: ServerGrants;
  store: ServerStore;
  ledger: Ledger;
  audit: AuditLog;
  vault: Vault;
  mask: Mask;
  serversFolder: string;
  /** Puts a question that belongs to no one call to the user. */
  askUser(server: string): AskForInput;
  /** After each listing of its definitions, changed or not. */
  onListed(server: UpstreamServer): void;
  onResourceNotification(
    server: string,
    ...event: Parameters<ConnectionOptions['onResourceNotification']>
  ): void;
}

/** `review` is a change in what agents may be offered; `status` only concerns the window. */
type OnChange = (what: 'review' | 'status') => void;

/** Each report makes the window load the server again. */
const PROGRESS_EVERY_MS = 1000;

const STOPPED: ConnectionStatus = {
  state: 'stopped',
  detail: '',
  protocolVersion: null,
  serverInfo: null,
  retryAt: null,
  connectingSince: null,
  scan: null,
  lastCrash: null,
  oauthScopes: null,
};

/** One server: what a person decided, what it last offered, and the connection to it. */
export class UpstreamServer {
  readonly signIn = new ServerSignIn(() => this.connection());
  readonly sandbox: ServerSandbox;
  readonly #parts: ServerParts;
  readonly #onChange: OnChange;
  readonly #secrets: ServerSecrets;
  readonly #studied = new WeakMap<Definitions, { seen: Seen; scanner?: SeenScanner | undefined }>();
  readonly #scans = new Set<NonNullable<ConnectionStatus['scan']>>();
  #hasEnded = false;
  #hasUpgradedPins = false;
  #record: ServerRecord;
  #seen: Seen | undefined;
  #scanner: SeenScanner | undefined;
  /** Takes the scanner's place during a rescan. */
  #outdated: SeenScanner | undefined;
  #acceptances: Acceptances;
  #review: ServerReview | undefined;
  #connection: Connection | undefined;
  #connectedSecrets = '';

  constructor(record: ServerRecord, parts: ServerParts, onChange: OnChange) {
    this.#parts = parts;
    this.#onChange = onChange;
    this.#record = record;
    this.sandbox = new ServerSandbox(this.name, parts, () => this.#hasEnded || onChange('status'));
    this.#seen = parts.store.seen(this.name);
    this.#acceptances = this.#readAcceptances();
    this.#secrets = new ServerSecrets(record.config, parts.mask, parts.store);
  }

  get name(): string {
    return this.#record.config.name;
  }

  get config(): ServerConfig {
    return this.#record.config;
  }

  get record(): ServerRecord {
    return this.#record;
  }

  get hasConnected(): boolean {
    return this.#seen !== undefined;
  }

  review(): ServerReview {
    if (this.#review) return this.#review;
    const seen = this.#seen ?? NOTHING_SEEN;
    const { store } = this.#parts;
    const scanner = this.#outdated ?? (this.#scanner ??= createScanner(seen, store.scans(this.name)));
    const review = reviewServer(
      this.#record,
      seen,
      this.#acceptances,
      scanner,
      this.#parts.grants.viewOf(this.config),
    );
    this.#review = this.#outdated
      ? { ...review, parts: review.parts.map(unscanned), tools: review.tools.map(unscanned) }
      : review;
    const scans = scanner.takeNews();
    try {
      if (scans && store.record(this.name)) store.storeScans(this.name, scans);
    } catch (error) {
      logFailure(`store what the scanner found in ${this.name}`, error);
    }
    return this.#review;
  }

  /** If the stored findings are an older scanner's, scans again between other work and offers nothing meanwhile. */
  async rescan(): Promise<void> {
    const seen = this.#seen;
    if (!seen || this.#scanner) return;
    const earlier = this.#parts.store.scans(this.name);
    const scanner = (this.#scanner = createScanner(seen, earlier));
    if (scanner.isUpToDate) return;
    this.#outdated = outdatedScanner(earlier);
    const isWanted = () => !this.#hasEnded && this.#outdated !== undefined;
    await this.#scan(seen, scanner, isWanted);
    if (!isWanted()) return;
    this.#outdated = undefined;
    this.#reviewChanged();
  }

  setup(): string {
    const { config, salt, environment } = this.#record;
    return sha256(
      JSON.stringify([
        salt,
        config.launch,
        config.roots,
        config.sandbox,
        this.#secretsHash(),
        environment?.changes ?? 0,
      ]),
    );
  }

  /** Connects anew if a secret of its launch has changed, so that an approval given from now on is for the new value. */
  async followSecrets(): Promise<void> {
    if (!this.#connection || this.#connectedSecrets === this.#secretsHash()) return;
    await this.disconnect();
    if (!this.#hasEnded && this.#record.enabled) await this.connection().refresh();
  }

  status(): ConnectionStatus {
    const status = this.#connection?.status() ?? { ...STOPPED, oauthScopes: this.#record.oauthScopes };
    return { ...status, scan: [...this.#scans].at(-1) ?? null };
  }

  stderr(): string {
    return this.#connection?.stderr() ?? '';
  }

  /** Made on first use, and launches nothing until it is asked to. */
  connection(): Connection {
    if (this.#hasEnded) throw new UserError(`${this.name} was removed, or Gatehouse is stopping.`);
    if (!this.#record.enabled)
      throw new UserError(`${this.name} is disabled. Start it with "gatehouse server start ${this.name}".`);
    return (this.#connection ??= this.#connect());
  }

  /** Reads the record and the ledger rows again, after a change to them was stored. */
  reload(): void {
    const before = this.config;
    this.#record = this.#parts.store.record(this.name) ?? this.#record;
    this.#acceptances = this.#readAcceptances();
    this.sandbox.forgetGranted(this.config.sandbox);
    if (!isDeepStrictEqual([before.launch, before.notSecret], [this.config.launch, this.config.notSecret]))
      this.#secrets.follow(this.config, before);
    this.#reviewChanged();
  }

  async release(principalId: string): Promise<void> {
    await this.#connection?.release(principalId);
  }

  async disconnect(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.close();
  }

  /** For good: work that is still under way cannot launch it again. */
  async end(): Promise<void> {
    this.#hasEnded = true;
    await this.disconnect();
  }

  #secretsHash(): string {
    const { vault } = this.#parts;
    const stored = vault.stored();
    const names = referencesIn(this.config.launch).filter((name) => stored.has(name));
    return sha256(JSON.stringify(names.map((name) => [name, vault.resolve(name)])));
  }

  /** The login shell's values are known only at a launch. */
  #noteEnvironment(values: Record<string, string | undefined>): void {
    const stored = this.#parts.vault.stored();
    const hashes = referencesIn(this.config.launch)
      .filter((name) => !stored.has(name))
      .map((name): [string, string] => [name, sha256(values[name] ?? '')]);
    const before = this.#record.environment ?? { hashes: [], changes: 0 };
    if (this.#hasEnded || isDeepStrictEqual(hashes, before.hashes)) return;
    const known = new Map(before.hashes);
    const hasChanged = hashes.some(([name, hash]) => (known.get(name) ?? hash) !== hash);
    const record = { ...this.#record, environment: { hashes, changes: before.changes + Number(hasChanged) } };
    this.#parts.store.storeRecord(record);
    this.#record = record;
    if (hasChanged) this.#reviewChanged();
  }

  #connect(): Connection {
    this.#connectedSecrets = this.#secretsHash();
    const parts = this.#parts;
    const { name, config } = this;
    // One that is being closed may still report.
    const ifCurrent = (report: () => void) => this.#connection === connection && report();
    const credentials = parts.store.credentials(name);
    const { salt } = this.#record;
    const connection: Connection = createConnection({
      config,
      nodePath: parts.nodePath,
      redirectUrl: parts.redirectUrl,
      recheckMs: parts.recheckMs,
      resolveLaunch: (environment) => {
        const launch = resolveLaunch(config, { ...parts, mask: this.#secrets, environment });
        this.#noteEnvironment(environment);
        return launch;
      },
      startInSandbox: async (launch, command, signal) =>
        parts.grants.viewOf(config).enforced
          ? this.sandbox.start(launch, command, parts.grants.inForce(config), signal)
          : undefined,
      credentials: {
        read: credentials.read,
        write(state) {
          // A token that arrives after the removal must not be left in the vault, or to the next server of this name.
          if (parts.store.record(name)?.salt === salt) credentials.write(state);
        },
      },
      learnSecret: (value) => this.#secrets.learn(`${name}.oauth`, value),
      mask: (text) => parts.mask.text(text, { holder: name }),
      prepareFor: (definitions, isWanted) => this.#study(definitions, isWanted),
      onDefinitions: (definitions) =>
        void ifCurrent(() => {
          this.#see(definitions);
          this.#reportListing();
        }),
      onStatus: () => void ifCurrent(() => this.#statusChanged()),
      onResourceNotification: (...event) => parts.onResourceNotification(name, ...event),
      askForInput: parts.askUser(name),
    });
    return connection;
  }

  async #study(definitions: Definitions, isWanted: () => boolean): Promise<void> {
    const seen = seenOf(definitions);
    const known = this.#seen;
    if (known && isDeepStrictEqual(seen, known))
      return void this.#studied.set(definitions, { seen: known, scanner: this.#scanner });
    const scanner = createScanner(seen, this.#parts.store.scans(this.name));
    this.#studied.set(definitions, { seen, scanner });
    await this.#scan(seen, scanner, isWanted);
  }

  /** Most scans end before their progress is first reported. */
  async #scan(seen: Seen, scanner: SeenScanner, isWanted: () => boolean): Promise<void> {
    const progress = { done: 0, total: 0 };
    const report = () => !this.#hasEnded && this.#onChange('status');
    const timer = setInterval(() => this.#scans.add(progress) && report(), PROGRESS_EVERY_MS);
    try {
      await study(seen, scanner, isWanted, (done, total) => Object.assign(progress, { done, total }));
    } finally {
      clearInterval(timer);
      if (this.#scans.delete(progress)) report();
    }
  }

  #see(definitions: Definitions): void {
    const { seen, scanner } = this.#studied.get(definitions) ?? { seen: seenOf(definitions) };
    if (isDeepStrictEqual(seen, this.#seen)) {
      if (!this.#hasUpgradedPins) this.#upgradePins(seen);
      return;
    }
    const before = this.review();
    this.#upgradePins(seen);
    // A changed tool is withheld first, whether or not that can be stored.
    this.#seen = seen;
    this.#scanner = scanner;
    this.#outdated = undefined;
    this.#reviewChanged();
    try {
      this.#secrets.keepThoseIn(seen);
      this.#parts.store.storeSeen(this.name, seen);
      recordChanges(this.name, before, this.review(), this.#parts);
    } catch (error) {
      logFailure(`record the definitions of ${this.name}`, error);
    }
  }

  #reportListing(): void {
    try {
      this.#parts.onListed(this);
    } catch (error) {
      logFailure(`accept the pinned definitions of ${this.name}`, error);
    }
  }

  #upgradePins(seen: Seen): void {
    this.#hasUpgradedPins = true;
    try {
      if (upgradePins(this.#record, seen, this.#parts.ledger, this.#parts.store)) this.reload();
    } catch (error) {
      logFailure(`update the accepted definitions of ${this.name}`, error);
    }
  }

  #statusChanged(): void {
    const { state, oauthScopes } = this.status();
    if (state !== 'connected' || isDeepStrictEqual(oauthScopes, this.#record.oauthScopes))
      return this.#onChange('status');
    this.#record = { ...this.#record, oauthScopes };
    this.#reviewChanged();
    this.#parts.store.storeRecord(this.#record);
  }

  #reviewChanged(): void {
    this.#review = undefined;
    this.#onChange('review');
  }

  #readAcceptances(): Acceptances {
    const { ledger } = this.#parts;
    const unmasked = new Map(this.#record.unmasked);
    return new Map(
      ledger.namesUnder(this.name).map((name): [string, Acceptance | null] => {
        const id = `${this.name}/${name}`;
        const row = ledger.accepted(id);
        if (row) {
          const acceptance = acceptanceSchema.parse(row.definition);
          const definition = unmasked.get(name) ?? acceptance.definition;
          return [name, { ...acceptance, definition, fingerprint: row.fingerprint }];
        }
        ledger.reportMismatch({
          id,
          tool: id,
          found: 'unsealed',
          summary: `${id} is withheld. What was accepted was changed outside Gatehouse.`,
        });
        return [name, null];
      }),
    );
  }
}

function unscanned<Item extends ReviewedItem>(item: Item): Item {
  return { ...item, findings: [NOT_SCANNED, ...item.findings] };
}
