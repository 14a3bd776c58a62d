import { ProtocolError } from '@modelcontextprotocol/client';
import type { Launch } from '#shared/upstream/server-config.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { Command } from '../sandbox/plan.ts';
import type { ConnectionOptions } from './contract.ts';
import { HttpRefusal, SignInNeeded } from './failures.ts';
import { endpointOf, type Endpoint } from './http/endpoint.ts';
import { openHttpWire } from './http/http-wire.ts';
import { Network } from './http/network.ts';
import { Account } from './oauth/account.ts';
import { Session, type SessionEvents } from './session.ts';
import { loginEnvironment } from './stdio/login-environment.ts';
import { withMachineSettings } from './stdio/machine-settings.ts';
import { StderrLog } from './stdio/stderr-log.ts';
import { openStdioWire } from './stdio/stdio-wire.ts';

/** How a server from before Streamable HTTP answers a POST to its stream. */
const SSE_HINTS = new Set([400, 404, 405]);

/** Opens sessions with one server, and holds what they share. */
export class Dialer {
  readonly network = new Network();
  readonly account: Account;
  readonly stderr: StderrLog;
  readonly #options: ConnectionOptions;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.account = new Account(options, this.network);
    this.stderr = new StderrLog((text) => options.mask(text));
  }

  async open(events: SessionEvents, signal: AbortSignal): Promise<Session> {
    const options = this.#options;
    const environment = await loginEnvironment();
    signal.throwIfAborted();
    const launch = this.#resolve(environment);
    if (launch.transport === 'stdio') {
      const { launch: whole, withheld } = withMachineSettings(launch, environment);
      const setting = {
        loginPath: environment.PATH,
        nodePath: options.nodePath,
        stderr: this.stderr,
        startInSandbox: (command: Command) => options.startInSandbox(whole, command, signal),
      };
      this.#noteWithheld(withheld);
      return Session.open((wire) => openStdioWire(whole, setting, wire), options, events, signal);
    }

    const endpoint = endpointOf(launch);
    const fetch = this.account.authorize(endpoint);
    const over = (kind: 'http' | 'sse') =>
      Session.open((wire) => openHttpWire(kind, endpoint, fetch, wire, signal), options, events, signal);
    return over(launch.transport).catch((error: unknown) => {
      const mayBeSse =
        error instanceof ProtocolError || (error instanceof HttpRefusal && SSE_HINTS.has(error.status));
      if (launch.transport === 'sse' || !mayBeSse) throw error;
      return over('sse').catch((second: unknown) => {
        throw second instanceof SignInNeeded ? second : error;
      });
    });
  }

  async endpoint(): Promise<Endpoint> {
    const launch = this.#resolve(await loginEnvironment());
    if (launch.transport !== 'stdio') return endpointOf(launch);
    throw new UserError(
      'is a local program, which has no sign-in. Give it its key as an environment variable.',
    );
  }

  #noteWithheld(names: string[]): void {
    if (names.length === 0) return;
    const note = this.stderr.open();
    for (const name of names)
      note.write(
        `Gatehouse did not pass on ${name}, which holds a secret. If this server needs it, give it ${name}=\${${name}}\n`,
      );
    note.ended = true;
  }

  #resolve(environment: NodeJS.ProcessEnv): Launch {
    try {
      return this.#options.resolveLaunch(environment);
    } catch (error) {
      throw new UserError(`cannot be started: ${messageOf(error)}`);
    }
  }
}
