import { generateKeyPairSync } from 'node:crypto';
import { Provider } from 'oidc-provider';
import { onTestFinished } from 'vitest';
import { listen } from '../fixtures/connection/listen.ts';

const SCOPES = ['local:read', 'local:write', 'profile'];

/** A real authorization server that issues JWTs by the client-credentials grant. A client's id is its tokens' subject. */
export async function startIssuer(subjects = ['ann', 'bob', 'eve']) {
  const server = await listen((request, response) => void serve(request, response));
  onTestFinished(server.close);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const provider = new Provider(server.origin, {
    clients: subjects.map((client_id) => ({
      client_id,
      client_secret: 'secret',
      token_endpoint_auth_method: 'client_secret_post',
      grant_types: ['client_credentials'],
      redirect_uris: [],
      response_types: [],
    })),
    scopes: SCOPES,
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['test'] },
    ttl: { ClientCredentials: 600 },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_context, audience) => ({
          audience,
          scope: SCOPES.join(' '),
          accessTokenFormat: 'jwt',
        }),
      },
    },
  });
  const serve = provider.callback();

  return {
    url: server.origin,
    privateKey,
    async tokenFor(subject, resource, scope = 'local:read local:write') {
      const form = {
        grant_type: 'client_credentials',
        client_id: subject,
        client_secret: 'secret',
        resource,
        scope,
      };
      const response = await fetch(`${server.origin}/token`, {
        method: 'POST',
        body: new URLSearchParams(form),
      });
      return (await response.json()).access_token;
    },
  };
}
