import { hostname } from 'node:os';
import type { Decider } from '#shared/approval-views.ts';
import { storeAddressOf } from '#shared/settings/shared-store.ts';
import type { TeamStatus } from '#shared/team-status.ts';
import { UserError } from '../../base/user-error.ts';
import type { Settings } from '../settings/settings.ts';
import { StoreLink, type LinkParts } from './store-link.ts';

/** The hosts that use the same shared store. It follows the setting, and does nothing while that is off. */
export class Team {
  readonly #settings: Settings;
  readonly #parts: LinkParts;
  readonly #stopListening: () => void;
  #link: StoreLink | null = null;
  #setUp = '';
  #isStarted = false;

  constructor(settings: Settings, parts: LinkParts) {
    this.#settings = settings;
    this.#parts = parts;
    this.#follow();
    this.#stopListening = parts.changes.listen(['settings'], () => this.#follow());
  }

  /** Null while no store is set. */
  get link(): StoreLink | null {
    return this.#link;
  }

  get status(): TeamStatus | null {
    if (!this.#link) return null;
    const { address, problem, shares } = this.#link;
    const { isPaused, known } = this.#parts.memory;
    const by = known.isPauseUnsent ? hostname() : known.pause.by;
    const pause = isPaused ? { by, isUnsent: known.isPauseUnsent } : null;
    return { store: address.name, hosts: known.hosts, shares, problem, pause };
  }

  /** For a host. A command that opens the data folder connects only if it needs the store. */
  start(): void {
    this.#isStarted = true;
    void this.#link?.keepInSync();
  }

  /** It holds here at once. If the store is away, it reaches the others when that is back. */
  async pause(by: Decider): Promise<void> {
    const link = this.#requireLink();
    this.#parts.memory.pause(by);
    await link.sync();
  }

  /** Lifts the pause that `approve` was asked about, and no later one. */
  async resume(decider: Decider, approve: (status: TeamStatus) => Promise<void>): Promise<void> {
    const link = this.#requireLink();
    const { memory } = this.#parts;
    await link.sync();
    requireReachable(link);
    const { status } = this;
    if (!status?.pause) return;
    const { version } = memory.known.pause;
    await approve(status);
    await link.sync({ version, decider });
    if (!memory.isPaused) return;
    requireReachable(link);
    throw new UserError('The team was paused again meanwhile, so it stays paused.');
  }

  [Symbol.dispose](): void {
    this.#stopListening();
    this.#link?.close();
  }

  #requireLink(): StoreLink {
    if (this.#link) return this.#link;
    throw new UserError(
      'This host has no team, as limits.sharedStore is not set. Without --team, the command acts on this host.',
    );
  }

  #follow(): void {
    const { limits } = this.#settings.values;
    const address = storeAddressOf(limits);
    const setUp = address ? JSON.stringify([address, limits.sharedStoreCa]) : '';
    this.#parts.memory.belongTo(address?.name ?? '');
    if (setUp === this.#setUp) return;
    this.#setUp = setUp;
    this.#link?.close();
    this.#link = address && new StoreLink(address, limits.sharedStoreCa, this.#parts);
    if (this.#isStarted) void this.#link?.keepInSync();
    this.#parts.changes.announce('agents');
  }
}

function requireReachable({ address, problem }: StoreLink): void {
  if (problem !== null)
    throw new UserError(
      `The team cannot be resumed while the shared store ${address.name} is away (${problem}). To leave the team and its pause, run "gatehouse settings reset limits.sharedStore".`,
    );
}
