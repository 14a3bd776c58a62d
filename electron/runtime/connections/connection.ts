import { stripVTControlCharacters } from 'node:util';
import type { ConnectionStatus } from '#shared/upstream/server-views.ts';
import { messageOf, UserError } from '../../base/user-error.ts';
import type { Connection, ConnectionOptions, Definitions } from './contract.ts';
import { Dialer } from './dialer.ts';
import { forward } from './forward.ts';
import { Instance } from './instance.ts';
import { Instances } from './instances.ts';
import { SignIn } from './oauth/sign-in.ts';

const IDLE_MS = 30 * 60_000;
const CRASH_SHOWN_MS = 24 * 60 * 60_000;
const LONGEST_SENTENCE = 600;

/** Launches nothing until `refresh` or a `request`. From then on it keeps itself connected until `close`. */
export function createConnection(options: ConnectionOptions): Connection {
  const { config } = options;
  const dialer = new Dialer(options);
  const { account } = dialer;
  const signIn = new SignIn(options, account, dialer.network);
  const instances = new Instances(
    (principalId) =>
      new Instance({
        options,
        principalId,
        report,
        onCrash,
        openSession: (events, signal) => dialer.open(events, signal),
      }),
    options.idleMs ?? IDLE_MS,
  );
  let reported: Definitions | undefined;
  let closed = false;
  let crash: ConnectionStatus['lastCrash'] = null;

  const recentCrash = () => (crash && Date.now() - crash.at < CRASH_SHOWN_MS ? crash : null);

  function onCrash(detail: string): void {
    crash = { at: Date.now(), detail, count: (recentCrash()?.count ?? 0) + 1 };
  }

  function report(definitions: Definitions): void {
    reported = undefined;
    options.onDefinitions(definitions);
    reported = definitions;
  }

  function reportIfChanged(definitions: Definitions): void {
    if (definitions !== reported) report(definitions);
  }

  /** Masked before it is cut, so that no piece of a secret is left. */
  function clean(text: string): string {
    const line = options.mask(stripVTControlCharacters(options.mask(text))).replace(/[\s\p{Cc}]+/gu, ' ');
    return line.length > LONGEST_SENTENCE ? `${line.slice(0, LONGEST_SENTENCE)}…` : line;
  }

  const explain = (text: string) => `"${config.name}" ${clean(text)}`;

  function failSignIn(error: unknown): never {
    throw new UserError(
      explain(error instanceof UserError ? error.message : `could not be signed in to: ${messageOf(error)}`),
    );
  }

  async function reconnect(): Promise<void> {
    await Promise.all(instances.started().map((instance) => instance.reconnect()));
    options.onStatus();
  }

  return {
    status() {
      const all = instances.started().map((instance) => instance.status());
      const status = all.find(({ state }) => state === 'unresponsive') ?? all[0] ?? instances.shared.status();
      const lastCrash = recentCrash();
      // A server may list its tools for anyone, and want a sign-in or a wider one only for a call.
      const wanted = status.state === 'connected' ? account.challenge : undefined;
      const detail = wanted?.reason ?? status.detail;
      return {
        ...status,
        state: wanted ? 'needs-sign-in' : status.state,
        detail: detail && explain(detail),
        serverInfo: status.serverInfo && clean(status.serverInfo),
        lastCrash: lastCrash && { ...lastCrash, detail: explain(lastCrash.detail) },
        oauthScopes: account.scopes(),
      };
    },
    stderr: () => dialer.stderr.text(),
    refresh: () => instances.shared.refresh(),
    request(method, params, exchange) {
      const through = (instance: Instance) =>
        forward({ instance, config, reportIfChanged, explain }, method, params, exchange);
      return config.perAgent && !closed
        ? instances.withOwn(exchange.principalId, through)
        : through(instances.shared);
    },
    async beginSignIn() {
      const endpoint = await dialer.endpoint().catch(failSignIn);
      // The server's refusal says where to sign in, and for what.
      if (!account.challenge) await instances.shared.refresh();
      const { state, detail } = instances.shared.status();
      if (state === 'failed' && !account.challenge) throw new UserError(explain(detail));
      return signIn.begin(endpoint).catch(failSignIn);
    },
    async finishSignIn(callback) {
      if (!(await signIn.finish(callback).catch(failSignIn))) return false;
      await reconnect();
      return true;
    },
    async signOut() {
      signIn.abandon();
      account.signOut();
      await reconnect();
    },
    release: (principalId) => instances.release(principalId),
    async close() {
      closed = true;
      signIn.abandon();
      await instances.close();
      await account.settled();
      await dialer.network.close();
    },
  };
}
