import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../../base/user-error.ts';
import { CredentialRefused, HostLine, NotDelivered, type FindHost } from './host-line.ts';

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

/** Keeps a line to whichever host the home has now. */
export class HostLink {
  readonly #access: HostAccess;
  readonly #prepare: (line: HostLine) => Promise<void>;
  #line: HostLine | undefined;
  #opening: Promise<HostLine> | undefined;
  #starting: Promise<void> | undefined;
  #lostAt = -Infinity;

  /** No message takes a new line before `prepare` is done with it. */
  constructor(access: HostAccess, prepare: (line: HostLine) => Promise<void>) {
    this.#access = access;
    this.#prepare = prepare;
  }

  get line(): HostLine | undefined {
    return this.#line;
  }

  get starting(): Promise<void> | undefined {
    return this.#starting;
  }

  /** For a request: waits for a host, and starts one if none comes. `send` is repeated only if it was not delivered. */
  async withHost<Result>(send: (line: HostLine) => Promise<Result>, signal: AbortSignal): Promise<Result> {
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
  async ifRunning<Result>(send: (line: HostLine) => Promise<Result>): Promise<Result> {
    const line =
      this.#line ?? (await (this.#opening ??= this.#open().finally(() => (this.#opening = undefined))));
    return this.#over(line, send);
  }

  async #open(): Promise<HostLine> {
    const address = await this.#access.find();
    if (!address) throw new NotDelivered();
    const line = new HostLine(address, this.#access.readCredential(), this.#access.find);
    await this.#over(line, this.#prepare);
    return (this.#line = line);
  }

  async #over<Result>(line: HostLine, send: (line: HostLine) => Promise<Result>): Promise<Result> {
    try {
      return await send(line);
    } catch (error) {
      if (error instanceof NotDelivered && this.#line === line) {
        this.#line = undefined;
        this.#lostAt = performance.now();
      }
      const { agent } = this.#access;
      if (error instanceof CredentialRefused && this.#access.readCredential() === line.token)
        throw new UserError(
          `Gatehouse refuses the credential of the agent ${agent}, which may have expired. See "gatehouse agent show ${agent}".`,
        );
      throw error;
    }
  }
}
