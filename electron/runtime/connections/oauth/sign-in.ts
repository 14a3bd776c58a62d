import { randomBytes } from 'node:crypto';
import {
  checkResourceAllowed,
  computeScopeUnion,
  discoverOAuthServerInfo,
  exchangeAuthorization,
  registerClient,
  resourceUrlFromServerUrl,
  startAuthorization,
  validateAuthorizationResponseIssuer,
  type AuthorizationServerMetadata,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { UserError } from '../../../base/user-error.ts';
import type { ConnectionOptions } from '../contract.ts';
import type { Endpoint } from '../http/endpoint.ts';
import type { Network } from '../http/network.ts';
import { isSecure } from '../http/oauth-guard.ts';
import type { Account } from './account.ts';
import { expiryOf, serverKey, type OAuthClient } from './credentials.ts';

const ATTEMPT_MS = 15 * 60_000;
const MOST_ATTEMPTS = 5;

interface Plan {
  server: URL;
  issuer: string;
  metadata: AuthorizationServerMetadata | undefined;
  resource: string | undefined;
  scope: string | undefined;
  redirectUrl: string;
  fetchFn: FetchLike;
}

interface Attempt extends Plan {
  client: OAuthClient;
  codeVerifier: string;
  until: number;
}

/** The part of OAuth that takes a person and a browser. */
export class SignIn {
  readonly #options: ConnectionOptions;
  readonly #account: Account;
  readonly #network: Network;
  /** By `state`. The user may have asked twice, and may finish in either tab. */
  readonly #attempts = new Map<string, Attempt>();

  constructor(options: ConnectionOptions, account: Account, network: Network) {
    this.#options = options;
    this.#account = account;
    this.#network = network;
  }

  async begin(endpoint: Endpoint): Promise<string | null> {
    const plan = await this.#plan(endpoint);
    if (!plan) return null;
    const client = this.#usersClient(endpoint, plan) ?? (await this.#registeredClient(plan));
    const state = randomBytes(32).toString('base64url');
    const { authorizationUrl, codeVerifier } = await startAuthorization(plan.issuer, {
      ...plan,
      clientInformation: client,
      state,
    });
    if (!isSecure(authorizationUrl))
      throw new UserError('has a sign-in page that is not https, so it was not opened.');
    this.#attempts.set(state, { ...plan, client, codeVerifier, until: Date.now() + ATTEMPT_MS });
    for (const old of [...this.#attempts.keys()].slice(0, -MOST_ATTEMPTS)) this.#attempts.delete(old);
    return authorizationUrl.href;
  }

  async finish(callback: URLSearchParams): Promise<boolean> {
    const state = callback.get('state') ?? '';
    const attempt = this.#attempts.get(state);
    if (!attempt) return false;
    this.#attempts.delete(state);
    if (attempt.until < Date.now())
      throw new UserError('was not signed in to within 15 minutes. Start again.');

    const { issuer, metadata, client } = attempt;
    const iss = callback.get('iss') ?? undefined;
    // Before anything else is believed, even an error.
    validateAuthorizationResponseIssuer({
      iss,
      expectedIssuer: issuer,
      issParameterSupported: metadata?.authorization_response_iss_parameter_supported === true,
    });
    const authorizationCode = callback.get('code');
    if (authorizationCode === null) {
      const reason = callback.get('error_description') ?? callback.get('error') ?? 'no code came back';
      throw new UserError(`did not grant the sign-in: ${reason}`);
    }
    const tokens = await exchangeAuthorization(issuer, {
      ...attempt,
      clientInformation: client,
      redirectUri: attempt.redirectUrl,
      authorizationCode,
      iss,
    });
    const signedIn = {
      server: serverKey(attempt.server),
      issuer,
      tokenEndpoint: metadata?.token_endpoint ?? new URL('/token', issuer).href,
      authMethods: metadata?.token_endpoint_auth_methods_supported,
      resource: attempt.resource,
      client,
      accessToken: tokens.access_token,
      refreshToken: tokens.refresh_token,
      expiresAt: expiryOf(tokens),
      scope: tokens.scope ?? attempt.scope ?? '',
    };
    this.#account.credentials.change({ signedIn });
    this.#account.challenge = undefined;
    return true;
  }

  abandon(): void {
    this.#attempts.clear();
  }

  /** Null if the server wants no sign-in, or has one that works. */
  async #plan({ url: server, headers, oauth }: Endpoint): Promise<Plan | null> {
    const { challenge } = this.#account;
    const before = this.#account.signedInAt(server);
    if (!challenge && (before || headers.has('authorization'))) return null;
    if (!isSecure(server))
      throw new UserError('is not reached over https, so a token would travel in the clear.');
    const fetchFn = this.#network.forOAuth(server);
    // The query may hold a key, which is no business of the authorization server.
    const found = await discoverOAuthServerInfo(serverKey(server), {
      resourceMetadataUrl: challenge?.resourceMetadataUrl,
      fetchFn,
    });
    const { resourceMetadata, authorizationServerMetadata: metadata } = found;
    if (!challenge && !resourceMetadata) return null;
    const redirectUrl = this.#options.redirectUrl();
    if (redirectUrl === null)
      throw new UserError('can be signed in to only while Gatehouse runs. Start it, and try again.');

    const requestedResource = resourceUrlFromServerUrl(server);
    if (
      resourceMetadata &&
      !checkResourceAllowed({ requestedResource, configuredResource: resourceMetadata.resource })
    )
      throw new UserError(`asks for a token that is meant for another server, ${resourceMetadata.resource}.`);

    const issuer = metadata?.issuer ?? found.authorizationServerUrl;
    const kept = before?.issuer === issuer ? before.scope : undefined;
    const wanted =
      computeScopeUnion(oauth.scope, kept, challenge?.scope) ?? resourceMetadata?.scopes_supported?.join(' ');
    const offline =
      wanted && metadata?.scopes_supported?.includes('offline_access') ? 'offline_access' : undefined;
    const resource = resourceMetadata?.resource ?? serverKey(server);
    return {
      server,
      issuer,
      metadata,
      resource,
      scope: computeScopeUnion(wanted, offline),
      redirectUrl,
      fetchFn,
    };
  }

  /** It is tied to the first issuer that it is used with, or a server could have its secret sent anywhere. */
  #usersClient({ oauth: { clientId, clientSecret } }: Endpoint, { issuer }: Plan): OAuthClient | undefined {
    if (!clientId) return undefined;
    if (clientSecret) this.#options.learnSecret(clientSecret);
    const { credentials } = this.#account;
    const { clients } = credentials.read();
    const tie = clients.find((entry) => entry.redirectUrl === null && entry.client.client_id === clientId);
    if (!tie)
      credentials.change({
        clients: [...clients, { issuer, redirectUrl: null, client: { client_id: clientId } }],
      });
    else if (tie.issuer !== issuer)
      throw new UserError(
        `now signs in at ${issuer}, but its client ID was used with ${tie.issuer}. If you expected that, sign out and in again.`,
      );
    return { client_id: clientId, client_secret: clientSecret || undefined };
  }

  async #registeredClient({ issuer, metadata, scope, redirectUrl, fetchFn }: Plan): Promise<OAuthClient> {
    const { credentials } = this.#account;
    const known = credentials
      .read()
      .clients.find((entry) => entry.issuer === issuer && entry.redirectUrl === redirectUrl);
    const hasExpired = (known?.client.client_secret_expires_at || Infinity) * 1000 < Date.now();
    // A client may ask only for the scopes that it registered.
    const isWideEnough = computeScopeUnion(known?.scope, scope) === known?.scope;
    if (known && !hasExpired && isWideEnough) return known.client;
    if (metadata && !metadata.registration_endpoint)
      throw new UserError(
        `does not register clients by itself. Register one at ${issuer} with the redirect URL ${redirectUrl}, and give its client ID.`,
      );

    const methods = metadata?.token_endpoint_auth_methods_supported ?? ['none'];
    // oxlint-disable-next-line typescript/no-deprecated -- its successor needs a web site to hold a document
    const client = await registerClient(issuer, {
      metadata,
      scope,
      fetchFn,
      clientMetadata: {
        client_name: 'Gatehouse',
        application_type: 'native',
        redirect_uris: [redirectUrl],
        response_types: ['code'],
        grant_types: ['authorization_code', 'refresh_token'],
        token_endpoint_auth_method: ['none', 'client_secret_basic', 'client_secret_post'].find((method) =>
          methods.includes(method),
        ),
      },
    });
    const others = credentials
      .read()
      .clients.filter((entry) => entry.issuer !== issuer || entry.redirectUrl === null);
    credentials.change({ clients: [...others, { issuer, redirectUrl, scope, client }] });
    return client;
  }
}
