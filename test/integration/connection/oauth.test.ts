import { expect, onTestFinished, test } from 'vitest';
import { Network } from '../../../electron/runtime/connections/http/network.ts';
import { connectForTest, listenForTest } from '../../fixtures/connection/for-test.ts';
import { startOAuthServers } from '../../support/oauth.ts';

async function setUp(settings, launch, options) {
  const servers = await startOAuthServers(settings);
  onTestFinished(servers.close);
  const open = (more) =>
    connectForTest({ transport: 'http', url: servers.url, ...launch }, { ...options, ...more });
  const callbackFor = async ({ connection }) =>
    (await servers.browse(await connection.beginSignIn())).searchParams;
  const signIn = async (probe) => probe.connection.finishSignIn(await callbackFor(probe));
  return { servers, open, callbackFor, signIn, probe: open() };
}

test('a sign-in uses PKCE, the resource and the refresh grant, and keeps configured headers from the provider', async () => {
  const { servers, probe } = await setUp({}, { headers: [{ name: 'X-Team', value: 'blue', secret: false }] });
  await probe.connection.refresh();
  expect(probe.connection.status()).toMatchObject({
    state: 'needs-sign-in',
    retryAt: null,
    oauthScopes: null,
  });
  expect(servers.seen.providerHeaders).toEqual([]);
  await expect(probe.call('read_note')).rejects.toThrow('gatehouse server login probe');

  const url = new URL(await probe.connection.beginSignIn());
  expect(Object.fromEntries(url.searchParams)).toMatchObject({
    code_challenge_method: 'S256',
    resource: servers.url,
  });
  expect(await probe.connection.finishSignIn((await servers.browse(url)).searchParams)).toBe(true);

  expect(probe.connection.status()).toMatchObject({ state: 'connected', oauthScopes: ['notes:read'] });
  expect(servers.seen.registrations[0].grant_types).toContain('refresh_token');
  expect(servers.seen.providerHeaders.filter((headers) => headers['x-team'])).toEqual([]);
  expect(probe.mask.text((await probe.call('read_note')).content[0].text)).toBe('Read with [secret:oauth]');
  expect(await probe.connection.beginSignIn()).toBeNull();
});

test('parallel calls share one refresh, and the next one works after a restart with no host listening', async () => {
  const { servers, probe, signIn, open } = await setUp();
  await signIn(probe);
  servers.expireAccessTokens();
  await Promise.all(Array.from({ length: 8 }, () => probe.call('read_note')));
  expect(servers.seen.grants).toEqual(['authorization_code', 'refresh_token']);

  await probe.connection.close();
  servers.expireAccessTokens();
  const restarted = open({ vault: probe.vault, redirectUrl: () => null });
  expect((await restarted.call('read_note')).content[0].text).toBe(
    `Read with ${String(servers.seen.tokens[2])}`,
  );
});

test('a call that needs another scope asks for a sign-in that keeps the first', async () => {
  const { probe, signIn } = await setUp();
  await signIn(probe);
  await expect(probe.call('write_note')).rejects.toThrow('more access (notes:write)');
  expect(probe.connection.status().state).toBe('needs-sign-in');
  await probe.call('read_note');
  await signIn(probe);
  expect(probe.connection.status()).toMatchObject({
    state: 'connected',
    oauthScopes: ['notes:read', 'notes:write'],
  });
  expect((await probe.call('write_note')).content[0].text).toBe('Written');
});

test('a refusal that passes does not leave a sign-in asked for', async () => {
  const { servers, probe, signIn } = await setUp();
  await signIn(probe);
  servers.refuseEveryone(true);
  await expect(probe.call('read_note')).rejects.toThrow('needs a sign-in');
  servers.refuseEveryone(false);
  await probe.call('read_note');
  expect(probe.connection.status().state).toBe('connected');
});

test('a callback with another state or issuer, or a second time, gets no token', async () => {
  const { servers, probe, callbackFor } = await setUp();
  const callback = await callbackFor(probe);
  const altered = (change) => new URLSearchParams({ ...Object.fromEntries(callback), ...change });
  expect(await probe.connection.finishSignIn(altered({ state: 'other' }))).toBe(false);
  await expect(probe.connection.finishSignIn(altered({ iss: 'https://other.example' }))).rejects.toThrow(
    /issuer/i,
  );
  expect(await probe.connection.finishSignIn(callback)).toBe(false);
  expect(servers.seen.grants).toEqual([]);
});

test('a revoked or ended sign-in is asked for again, and a new port registers anew', async () => {
  let port = 7411;
  const { servers, probe, signIn } = await setUp(
    {},
    {},
    { redirectUrl: () => `http://127.0.0.1:${port}/oauth/callback` },
  );
  await signIn(probe);
  await probe.connection.signOut();
  expect(probe.vault.state).not.toContain(servers.seen.tokens[0]);
  expect(probe.connection.status().state).toBe('needs-sign-in');
  await signIn(probe);
  expect(servers.seen.registrations).toHaveLength(1);

  await probe.connection.signOut();
  port = 7412;
  await signIn(probe);
  expect(servers.seen.registrations[1].redirect_uris).toEqual(['http://127.0.0.1:7412/oauth/callback']);

  await servers.revokeGrants();
  await expect(probe.call('read_note')).rejects.toThrow('needs a sign-in');
  expect(probe.connection.status()).toMatchObject({ state: 'needs-sign-in', oauthScopes: null });
});

test("the user's own client is used, and neither it nor a token goes to another server or issuer", async () => {
  const client = {
    client_id: 'mine',
    client_secret: 'my-client-secret',
    redirect_uris: ['http://127.0.0.1:7411/oauth/callback'],
    grant_types: ['authorization_code', 'refresh_token'],
  };
  const oauth = { clientId: 'mine', clientSecret: client.client_secret };
  const { servers, probe, signIn } = await setUp({ clients: [client] }, { oauth });
  await signIn(probe);
  expect(probe.connection.status().state).toBe('connected');
  expect(servers.seen.registrations).toEqual([]);

  const other = await setUp({}, { oauth }, { vault: probe.vault });
  await expect(other.probe.connection.beginSignIn()).rejects.toThrow(`was used with ${servers.issuer}`);
  const sent = [];
  const stranger = await listenForTest(
    (request, response) => sent.push(request.headers.authorization) && response.writeHead(401).end(),
  );
  await connectForTest(
    { transport: 'http', url: stranger.origin },
    { vault: probe.vault },
  ).connection.refresh();
  expect(sent).toEqual([undefined]);
});

test.for(['javascript:alert(1)', 'http://login.example/authorize'])(
  '%s is not given out to be opened',
  async (page) => {
    const { origin } = await listenForTest((request, response) => {
      if (request.url !== '/.well-known/oauth-authorization-server') return response.writeHead(401).end();
      return response.end(
        JSON.stringify({
          issuer: origin,
          authorization_endpoint: page,
          token_endpoint: `${origin}/token`,
          response_types_supported: ['code'],
        }),
      );
    });
    const { connection } = connectForTest({ transport: 'http', url: origin, oauth: { clientId: 'mine' } });
    await expect(connection.beginSignIn()).rejects.toThrow(/not https|scheme/);
  },
);

test('a public server cannot send discovery to a private address', async () => {
  const reached = [];
  const { port } = await listenForTest(
    (request, response) => reached.push(request.headers.host) && response.end(),
  );
  const addresses = {
    'mcp.example': '93.184.216.34',
    'login.example': '93.184.216.35',
    'inside.example': '10.0.0.5',
  };
  const network = new Network({ resolve: async (name) => [addresses[name]], divert: () => port });
  onTestFinished(() => network.close());
  const fetch = network.forOAuth(new URL('https://mcp.example/mcp'));
  await fetch('https://login.example/');
  await expect(fetch('https://inside.example/')).rejects.toThrow('private address');
  expect(reached).toEqual(['login.example']);
});
