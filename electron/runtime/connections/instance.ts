import { setTimeout as delay } from 'node:timers/promises';
import { ProtocolError } from '@modelcontextprotocol/client';
import type { ConnectionStatus } from '#shared/upstream/server-views.ts';
import { Deadline } from '../../base/deadline.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import { backOffMs, STEADY_MS } from './back-off.ts';
import type { ConnectionOptions, Definitions } from './contract.ts';
import { HttpRefusal, Lost, SessionExpired, SignInNeeded, RequestTimeout } from './failures.ts';
import { Rereader } from './rereader.ts';
import type { Session, SessionEvents } from './session.ts';

const RECHECK_MS = 60_000;
/** A request cuts a back-off short, but does not launch a failing server more often than this. */
const LEAST_RETRY_MS = 2000;
/** For this long after a working server has gone, requests wait for it to come back. */
const RESTART_MS = 10_000;
const RESTART_POLL_MS = 100;
const UNRESPONSIVE =
  'is not answering. It may be busy with a long call. If it is still silent after its calls end, Gatehouse reconnects.';

export interface InstanceParts {
  options: ConnectionOptions;
  /** Null if it is shared. */
  principalId: string | null;
  openSession(events: SessionEvents, signal: AbortSignal): Promise<Session>;
  report(definitions: Definitions): void;
  onCrash(reason: string): void;
}

interface Live {
  session: Session;
  rereader: Rereader;
  since: number;
}

/** One running copy of a server, kept connected through as many sessions as it takes. */
export class Instance {
  /** The principals that want updates, by URI. */
  readonly subscriptions = new Map<string, Set<string>>();
  readonly #parts: InstanceParts;
  readonly #closing = new AbortController();
  readonly #retiring = new Set<Session>();
  #live: Live | undefined;
  #connecting: Promise<Live> | undefined;
  #reporting: Promise<void> | undefined;
  #failure: { error: unknown; at: number; retryAt: number | null } | undefined;
  #failures = 0;
  #connectingSince: number | null = null;
  #restart: Deadline | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(parts: InstanceParts) {
    this.#parts = parts;
  }

  status(): Omit<ConnectionStatus, 'oauthScopes' | 'scan' | 'lastCrash'> {
    const blank = {
      detail: '',
      protocolVersion: null,
      serverInfo: null,
      retryAt: null,
      connectingSince: null,
    };
    if (this.#closing.signal.aborted) return { ...blank, state: 'stopped' };
    if (this.#connecting) {
      const trying = { ...blank, connectingSince: this.#connectingSince };
      return this.#failure && !(this.#failure.error instanceof SignInNeeded)
        ? { ...trying, state: 'failed', detail: messageOf(this.#failure.error) }
        : { ...trying, state: 'connecting' };
    }
    if (this.#live) {
      const { handshake, isUnresponsive } = this.#live.session;
      const known = {
        ...blank,
        protocolVersion: handshake.protocolVersion,
        serverInfo: handshake.serverInfo,
      };
      return isUnresponsive
        ? { ...known, state: 'unresponsive', detail: UNRESPONSIVE }
        : { ...known, state: 'connected' };
    }
    if (!this.#failure) return { ...blank, state: 'stopped' };
    const { error, retryAt } = this.#failure;
    const state = error instanceof SignInNeeded ? 'needs-sign-in' : 'failed';
    return { ...blank, state, detail: messageOf(error), retryAt };
  }

  /** A session whose definitions have been reported since its last change notification. It waits out a restart. */
  async ready(): Promise<Session> {
    let restart: Deadline | undefined;
    for (;;) {
      try {
        return await this.#readyNow();
      } catch (error) {
        // The first one counts, or a server that keeps crashing would hold the request for ever.
        restart ??= this.#restart;
        if (!restart || restart.hasPassed || error instanceof SignInNeeded || this.#closing.signal.aborted)
          throw error;
        await delay(RESTART_POLL_MS);
      }
    }
  }

  async #readyNow(): Promise<Session> {
    const failure = this.#live || this.#connecting ? undefined : this.#failure;
    if (failure && this.#failures > 1 && Math.abs(Date.now() - failure.at) < LEAST_RETRY_MS)
      throw failure.error;
    const running = this.#connecting ? undefined : this.#live;
    if (running && (await running.session.needsNewSandbox()) && running === this.#live) this.#retire(running);
    const live = await this.#connect();
    await live.rereader.catchUp();
    // A timed recheck has no notice to catch up with.
    await this.#reporting;
    // Preparing for definitions can take long enough for them to change again.
    await live.rereader.catchUp();
    if (live !== this.#live) throw new Lost('was disconnected.', { mayHaveRun: false });
    return live.session;
  }

  async refresh(): Promise<void> {
    if (this.#live && !this.#connecting) {
      const { rereader } = this.#live;
      rereader.notice();
      await rereader.catchUp().catch(() => undefined);
    }
    await this.#connect().catch(() => undefined);
  }

  /** A request failed. Unless the session is known to be over, a read shows whether it still works. */
  recheckAfterLoss(session: Session, error: Lost): void {
    if (session !== this.#live?.session) return;
    if (error instanceof SessionExpired) this.#drop(this.#live, error);
    else this.#live.rereader.notice();
  }

  /** For a change of who is signed in: a session belongs to the account that opened it. */
  async reconnect(): Promise<void> {
    await this.#connecting?.catch(() => undefined);
    if (this.#live) this.#retire(this.#live);
    await this.refresh();
  }

  async close(): Promise<void> {
    this.#closing.abort(new UserError('was stopped.'));
    clearTimeout(this.#retry);
    if (this.#live) this.#retire(this.#live);
    const closing = [...this.#retiring].map((session) => session.close());
    await Promise.allSettled([...closing, this.#connecting]);
  }

  #connect(): Promise<Live> {
    if (this.#connecting) return this.#connecting;
    if (this.#live) return Promise.resolve(this.#live);
    if (this.#closing.signal.aborted) return Promise.reject(new UserError('was stopped.'));
    clearTimeout(this.#retry);
    this.#connectingSince = Date.now();
    const connecting = (this.#connecting = this.#open().finally(() => {
      this.#connecting = undefined;
      this.#announce();
    }));
    this.#announce();
    return connecting;
  }

  async #open(): Promise<Live> {
    const { options, principalId } = this.#parts;
    let live: Live | undefined;
    const events: SessionEvents = {
      onChangeNotice: () => live?.rereader.notice(),
      onResourceNotification: (notification) => options.onResourceNotification(notification, principalId),
      onLivenessChange: () => this.#announce(),
      onClose: (reason) => live && this.#drop(live, new Lost(reason, { mayHaveRun: false })),
    };
    const session = await this.#parts.openSession(events, this.#closing.signal).catch((error: unknown) => {
      throw this.#fail(refusalOf(error, 'the connection'));
    });
    if (this.#closing.signal.aborted) await session.close();
    this.#closing.signal.throwIfAborted();

    const rereader = new Rereader(() => this.#read(opened), options.recheckMs ?? RECHECK_MS);
    const opened: Live = (this.#live = live = { session, rereader, since: Date.now() });
    await session.resume([...this.subscriptions.keys()]);
    rereader.notice();
    await rereader.catchUp();
    return opened;
  }

  async #read(live: Live): Promise<void> {
    try {
      const definitions = await live.session.read().catch((error: unknown) => {
        // One broken request is no reason to give up a session and its state.
        if (error instanceof Lost && !(error instanceof SessionExpired)) return live.session.read();
        throw error;
      });
      if (live !== this.#live) return;
      this.#failure = undefined;
      this.#connectingSince = null;
      await (this.#reporting = this.#report(definitions));
    } catch (error) {
      const failure = refusalOf(error, 'to list its tools');
      this.#drop(live, failure);
      throw failure;
    }
  }

  /** In the order of reading, and even if the session ends meanwhile: a server cannot take a change back unseen. */
  async #report(definitions: Definitions): Promise<void> {
    const isWanted = () => !this.#closing.signal.aborted;
    await this.#reporting?.catch(() => undefined);
    await this.#parts.options.prepareFor?.(definitions, isWanted);
    if (isWanted()) this.#parts.report(definitions);
  }

  #drop(live: Live, error: unknown): void {
    if (live !== this.#live) return;
    this.#retire(live);
    const wasSound =
      !this.#connecting && (error instanceof SessionExpired || Date.now() - live.since > STEADY_MS);
    if (wasSound) this.#failures = 0;
    if (wasSound && error instanceof SessionExpired) {
      void this.refresh();
      return;
    }
    if (!this.#connecting && isOutage(error)) {
      this.#restart = new Deadline(RESTART_MS);
      if (live.session.isLocal) this.#parts.onCrash(messageOf(error));
    }
    this.#fail(error);
    this.#announce();
  }

  #retire({ session, rereader }: Live): void {
    this.#live = undefined;
    rereader.stop();
    this.#retiring.add(session);
    void session.retire().finally(() => this.#retiring.delete(session));
  }

  #fail(error: unknown): unknown {
    const waitMs = backOffMs(++this.#failures);
    const willRetry = !(error instanceof SignInNeeded) && !this.#closing.signal.aborted;
    this.#failure = { error, at: Date.now(), retryAt: willRetry ? Date.now() + waitMs : null };
    if (willRetry) this.#retry = setTimeout(() => void this.#tryAgain(), waitMs).unref();
    return error;
  }

  /** The attempt that failed may still be reporting what it read. */
  async #tryAgain(): Promise<void> {
    await this.#connecting?.catch(() => undefined);
    await this.refresh();
  }

  #announce(): void {
    if (!this.#closing.signal.aborted) this.#parts.options.onStatus();
  }
}

function isOutage(error: unknown): boolean {
  return (
    error instanceof Lost ||
    error instanceof RequestTimeout ||
    (error instanceof HttpRefusal && error.status >= 500)
  );
}

/** Such an error answers a request of Gatehouse's own, and must not pass for the answer to a caller's. */
function refusalOf(error: unknown, what: string): unknown {
  return error instanceof ProtocolError ? new UserError(`refused ${what}: ${error.message}`) : error;
}
