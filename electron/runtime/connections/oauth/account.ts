import {
  computeScopeUnion,
  extractWWWAuthenticateParams,
  OAuthError,
  refreshAuthorization,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../base/user-error.ts';
import type { ConnectionOptions } from '../contract.ts';
import { Lost, SignInNeeded } from '../failures.ts';
import type { Endpoint } from '../http/endpoint.ts';
import type { Network } from '../http/network.ts';
import { Credentials, expiryOf, serverKey, type SignedIn } from './credentials.ts';

/** Errors after which the same refresh token may yet work. */
const PASSING = new Set(['server_error', 'temporarily_unavailable', 'too_many_requests']);

/** What the server said when it last wanted a sign-in. */
interface Challenge {
  status: number;
  reason: string;
  scope: string | undefined;
  resourceMetadataUrl: URL | undefined;
}

/** The sign-in that all of a server's sessions share. It renews its token, and never involves a person. */
export class Account {
  challenge: Challenge | undefined;
  readonly credentials: Credentials;
  readonly #options: ConnectionOptions;
  readonly #network: Network;
  #refreshing: Promise<void> | undefined;

  constructor(options: ConnectionOptions, network: Network) {
    this.#options = options;
    this.#network = network;
    this.credentials = new Credentials(options);
  }

  scopes(): string[] | null {
    return this.credentials.read().signedIn?.scope.split(' ').filter(Boolean) ?? null;
  }

  signedInAt(server: URL): SignedIn | undefined {
    const { signedIn } = this.credentials.read();
    return signedIn?.server === serverKey(server) ? signedIn : undefined;
  }

  /** A fetch that carries the token. A server that was given an Authorization header gets that instead. */
  authorize({ url, headers }: Endpoint): FetchLike {
    if (headers.has('authorization')) return this.#network.toServer;
    return async (target, init) => {
      const send = (signedIn: SignedIn | undefined) => {
        const sent = new Headers(init?.headers);
        if (signedIn) sent.set('authorization', `Bearer ${signedIn.accessToken}`);
        return this.#network.toServer(target, { ...init, headers: sent });
      };
      let used = this.signedInAt(url);
      // If this fails, the token may still have some time left.
      if (used?.expiresAt && used.expiresAt < Date.now())
        used = await this.#renew(used, url).catch(() => used);
      let response = await send(used);
      if (response.status === 401 && used) {
        await response.body?.cancel();
        const renewed = await this.#renew(used, url);
        if (renewed && renewed !== used) response = await send(renewed);
      }
      if (response.ok && used && this.challenge?.status === 401) {
        // The server takes the token after all.
        this.challenge = undefined;
        this.#options.onStatus();
      }
      return this.#unlessChallenged(response);
    };
  }

  signOut(): void {
    const clients = this.credentials.read().clients.filter(({ redirectUrl }) => redirectUrl !== null);
    this.credentials.change({ clients, signedIn: undefined });
    this.challenge = undefined;
  }

  /** A refresh token is good once, so its successor must be stored before the connection ends. */
  async settled(): Promise<void> {
    await this.#refreshing?.catch(() => undefined);
  }

  async #unlessChallenged(response: Response): Promise<Response> {
    if (response.status !== 401 && response.status !== 403) return response;
    const { error, scope, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
    if (response.status === 403 && error !== 'insufficient_scope') return response;
    await response.body?.cancel();
    const wanted =
      response.status === 403 ? `a sign-in with more access${scope ? ` (${scope})` : ''}` : 'a sign-in';
    const reason = `needs ${wanted}. Sign in from the Servers screen, or run: gatehouse server login ${this.#options.config.name}`;
    this.challenge = {
      status: response.status,
      reason,
      scope: computeScopeUnion(this.challenge?.scope, scope),
      resourceMetadataUrl: resourceMetadataUrl ?? this.challenge?.resourceMetadataUrl,
    };
    this.#options.onStatus();
    throw new SignInNeeded(reason);
  }

  /** Calls that fail together share one refresh: a second use of a refresh token can revoke the whole sign-in. */
  async #renew(stale: SignedIn, server: URL): Promise<SignedIn | undefined> {
    if (this.signedInAt(server) === stale)
      this.#refreshing ??= this.#refresh(stale, server).finally(() => (this.#refreshing = undefined));
    await this.#refreshing;
    return this.signedInAt(server);
  }

  async #refresh(stale: SignedIn, server: URL): Promise<void> {
    const { issuer, refreshToken } = stale;
    if (refreshToken === undefined) return;
    let signedIn: SignedIn | undefined;
    let { clients } = this.credentials.read();
    try {
      const tokens = await refreshAuthorization(issuer, {
        metadata: {
          issuer,
          authorization_endpoint: issuer,
          response_types_supported: ['code'],
          token_endpoint: stale.tokenEndpoint,
          token_endpoint_auth_methods_supported: stale.authMethods,
        },
        clientInformation: stale.client,
        refreshToken,
        resource: stale.resource,
        fetchFn: this.#network.forOAuth(server),
      });
      signedIn = {
        ...stale,
        accessToken: tokens.access_token,
        refreshToken: tokens.refresh_token,
        expiresAt: expiryOf(tokens),
        scope: tokens.scope ?? stale.scope,
      };
    } catch (error) {
      if (!(error instanceof OAuthError) || PASSING.has(error.code))
        throw new Lost(`could not have its sign-in renewed for now: ${messageOf(error)}`, {
          mayHaveRun: false,
        });
      // The issuer may have forgotten the client as well, and would tell only the browser.
      clients = clients.filter((entry) => entry.issuer !== issuer || entry.redirectUrl === null);
    }
    // Unless the user signed out or in meanwhile.
    if (this.signedInAt(server) === stale) this.credentials.change({ clients, signedIn });
  }
}
