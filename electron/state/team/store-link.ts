import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import type { Decider } from '#shared/approval-views.ts';
import type { StoreAddress } from '#shared/settings/shared-store.ts';
import { revealHidden } from '#shared/visible-text.ts';
import type { Changes } from '../../base/changes.ts';
import { codeOf, logFailure, messageOf } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Vault } from '../secrets/vault.ts';
import { FallbackBuckets } from './fallback-buckets.ts';
import { connectToStore, type StoreConnection } from './store-connection.ts';
import { askStore, type Bucket, type Shortfall, type StoreRequest } from './store-script.ts';
import type { TeamMemory } from './team-memory.ts';

/** Shorter than the script's `SETTLE`, so that every host is back before an emptied bucket fills. */
const SYNC_MS = 500;
const SHARES_IF_NEVER_REACHED = 10;

export interface LinkParts {
  memory: TeamMemory;
  vault: Vault;
  mask: Mask;
  changes: Changes;
}

interface Resume {
  version: number;
  decider: Decider;
}

/** Keeps in touch with one store, and stands in for it while it is away. */
export class StoreLink {
  readonly address: StoreAddress;
  readonly #caFile: string | undefined;
  readonly #parts: LinkParts;
  readonly #hostId: string;
  readonly #closing = new AbortController();
  #connection: StoreConnection | undefined;
  #outage: { problem: string; buckets: FallbackBuckets } | undefined;
  #syncing: Promise<void> | undefined;
  #seenAt = 0;

  constructor(address: StoreAddress, caFile: string | undefined, parts: LinkParts) {
    this.address = address;
    this.#caFile = caFile;
    this.#parts = parts;
    this.#hostId = parts.memory.hostId();
  }

  /** Why the store is away, if it is. */
  get problem(): string | null {
    return this.#outage?.problem ?? null;
  }

  /** A limit is split this many ways without the store. One share is spare, for a host that is not counted yet. */
  get shares(): number {
    const { hosts } = this.#parts.memory.known;
    return hosts === 0 ? SHARES_IF_NEVER_REACHED : hosts + 1;
  }

  /** Never rejects. Only the calls under way when the store goes away wait for it. */
  async take(buckets: Bucket[]): Promise<(Shortfall & { isFallback?: true }) | null> {
    // A host that has just started learns of a pause before its first call.
    if (!this.#connection && !this.#outage) await (this.#syncing ?? this.sync());
    const connection = this.#connection;
    try {
      if (connection) return (await this.#ask(connection, { take: buckets })).shortfall;
    } catch (error) {
      if (connection === this.#connection) this.#lose(error);
    }
    const shortfall = (this.#outage?.buckets ?? new FallbackBuckets(this.shares)).take(buckets);
    return shortfall && { ...shortfall, isFallback: true };
  }

  /** Connects if need be, and exchanges what each side knows. Never rejects. */
  sync(resume?: Resume): Promise<void> {
    this.#syncing = (this.#syncing ?? Promise.resolve()).then(() => this.#syncNow(resume));
    return this.#syncing;
  }

  async keepInSync(): Promise<void> {
    while (!this.#closing.signal.aborted) {
      await this.sync();
      await setTimeout(SYNC_MS, undefined, { ref: false });
    }
  }

  close(): void {
    this.#closing.abort();
    this.#connection?.close();
  }

  async #syncNow(resume: Resume | undefined): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const existing = this.#connection;
    let connection = existing;
    try {
      connection ??= await this.#connect();
      this.#closing.signal.throwIfAborted();
      const { isPauseUnsent } = this.#parts.memory.known;
      const wanted = isPauseUnsent ? { paused: true, version: 0 } : resume && { ...resume, paused: false };
      const change = wanted && { paused: wanted.paused, version: wanted.version, by: hostname() };
      await this.#ask(connection, { change, drain: this.#outage?.buckets.recentlyUsed() }, resume?.decider);
      if (existing) return;
      this.#connection = connection;
      this.#outage = undefined;
      this.#parts.changes.announce('agents');
    } catch (error) {
      connection?.close();
      if (existing === this.#connection) this.#lose(error);
    }
  }

  /** The secret and the file are read each time, so that mending either needs no restart. */
  async #connect(): Promise<StoreConnection> {
    const { secret, isTls } = this.address;
    const password = secret === undefined ? undefined : this.#parts.vault.resolve(secret);
    if (secret !== undefined && password === undefined)
      throw new Error(`the secret ${secret} is not set; run "gatehouse secret set ${secret}"`);
    const ca = isTls && this.#caFile !== undefined ? await readCertificates(this.#caFile) : undefined;
    return connectToStore(this.address, { password, ca });
  }

  async #ask(
    connection: StoreConnection,
    request: Pick<StoreRequest, 'take' | 'drain' | 'change'>,
    decider: Decider | 'host' = 'host',
  ) {
    const { memory, changes } = this.#parts;
    const reply = await askStore(connection, {
      ...request,
      hostId: this.#hostId,
      seenAt: this.#seenAt,
      hasUsedStore: memory.known.hosts > 0,
      pause: memory.known.pause,
    });
    // The memory may be another store's by now.
    this.#closing.signal.throwIfAborted();
    this.#seenAt = reply.now;
    const before = memory.known;
    memory.learn(reply, request.change && { paused: request.change.paused, decider });
    if (memory.known !== before) changes.announce('agents');
    return reply;
  }

  #lose(error: unknown): void {
    this.#connection?.close();
    this.#connection = undefined;
    const problem = revealHidden(this.#parts.mask.text(describeFailure(error))).slice(0, 300);
    if (this.#closing.signal.aborted || problem === this.problem) return;
    if (!this.#outage) logFailure(`use the shared store ${this.address.name}`, problem);
    this.#outage = { problem, buckets: this.#outage?.buckets ?? new FallbackBuckets(this.shares) };
    this.#parts.changes.announce('agents');
  }
}

async function readCertificates(path: string): Promise<string> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new Error(`limits.sharedStoreCa cannot be read (${messageOf(error)})`);
  });
  if (!text.includes('-----BEGIN CERTIFICATE-----'))
    throw new Error(`${path} holds no certificate in PEM form`);
  return text;
}

function describeFailure(error: unknown): string {
  const message = messageOf(error).trim().replace(/\.$/, '');
  if (/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/.test(codeOf(error) ?? ''))
    return 'its certificate is not trusted; name the file of its CA in limits.sharedStoreCa';
  if (message.startsWith('NOAUTH')) return 'it needs a password; name a secret in limits.sharedStore';
  if (message.startsWith('WRONGPASS')) return 'it refused the user name or the password';
  if (/closed|offline|ECONNRESET|EPIPE/.test(message)) return 'the connection was closed';
  return message;
}
