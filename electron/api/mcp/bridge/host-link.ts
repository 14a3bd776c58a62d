import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../../base/user-error.ts';
import { CredentialRefused, HostConnection, NotDelivered, type FindHost } from './host-connection.ts';

/** Many clients give up at 60 s. */
const HOLD_MS = 45_000;
/** A host that has just gone may be restarting, and one started from here would take its place. */
const RESTART_MS = 3000;
const RETRY_MS = 100;

export interface HostAccess {
  agent: string;
  find: FindHost;
  /** Returns once a host is up, or throws why none can be. */
  start(): Promise<void>;
  /** Throws if the agent has none. */
  readCredential(): string;
}

/** Keeps a connection to whichever host the home has now. */
export class HostLink {
  readonly #access: HostAccess;
  readonly #prepare: (connection: HostConnection) => Promise<void>;
  #connection: HostConnection | undefined;
  #opening: Promise<HostConnection> | undefined;
  #starting: Promise<void> | undefined;
  #lostAt = -Infinity;

  /** No message takes a new connection before `prepare` is done with it. */
  constructor(access: HostAccess, prepare: (connection: HostConnection) => Promise<void>) {
    this.#access = access;
    this.#prepare = prepare;
  }

  get connection(): HostConnection | undefined {
    return this.#connection;
  }

  get starting(): Promise<void> | undefined {
    return this.#starting;
  }

  /** For a request: waits for a host, and starts one if none comes. `send` is repeated only if it was not delivered. */
  async withHost<Result>(
    send: (connection: HostConnection) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    for (const deadline = performance.now() + HOLD_MS; performance.now() < deadline;) {
      signal.throwIfAborted();
      try {
        return await this.ifRunning(send);
      } catch (error) {
        if (!(error instanceof NotDelivered)) throw error;
      }
      const mayStart = performance.now() - this.#lostAt > RESTART_MS;
      if (mayStart && !signal.aborted)
        await (this.#starting ??= this.#access.start().finally(() => (this.#starting = undefined)));
      await delay(mayStart ? 10 : RETRY_MS);
    }
    throw new UserError(
      `Gatehouse did not answer within ${HOLD_MS / 1000} s, and the request was not sent. See "gatehouse doctor".`,
    );
  }

  /** One try, which starts nothing. */
  async ifRunning<Result>(send: (connection: HostConnection) => Promise<Result>): Promise<Result> {
    const connection =
      this.#connection ?? (await (this.#opening ??= this.#open().finally(() => (this.#opening = undefined))));
    return this.#over(connection, send);
  }

  async #open(): Promise<HostConnection> {
    const address = await this.#access.find();
    if (!address) throw new NotDelivered();
    const connection = new HostConnection(address, this.#access.readCredential(), this.#access.find);
    await this.#over(connection, this.#prepare);
    return (this.#connection = connection);
  }

  async #over<Result>(
    connection: HostConnection,
    send: (connection: HostConnection) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await send(connection);
    } catch (error) {
      if (error instanceof NotDelivered && this.#connection === connection) {
        this.#connection = undefined;
        this.#lostAt = performance.now();
      }
      const { agent } = this.#access;
      if (error instanceof CredentialRefused && this.#access.readCredential() === connection.token)
        throw new UserError(
          `Gatehouse refuses the credential of the agent ${agent}, which may have expired. See "gatehouse agent show ${agent}".`,
        );
      throw error;
    }
  }
}
