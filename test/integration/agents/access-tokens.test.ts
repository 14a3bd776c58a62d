import { generateKeyPairSync } from 'node:crypto';
import {
  Client,
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { connectToHost } from '../../../electron/api/control/terminal-client.ts';
import { bareCall, changeProfile, openStream, READ_FILE, skipAhead } from '../../support/agents.ts';
import { answerConsent, ECHO, SAVE_NOTE, startedCalls, startTestHost } from '../../support/host.ts';
import { startIssuer } from '../../support/issuer.ts';
import { connectClient } from '../../support/mcp-clients.ts';
import { divertedTo, startLoopbackServer } from '../../support/sandbox.ts';

const NOTE = { file: 'note.txt', text: 'remember' };

afterEach(() => vi.useRealTimers());

async function setUp(profile = {}, settings = {}) {
  const [host, issuer] = await Promise.all([startTestHost(), startIssuer()]);
  for (const tool of [ECHO, READ_FILE, SAVE_NOTE]) await host.publish(tool);
  await host.control.issuer.set.mutate({ issuer: issuer.url, ...settings });
  const tools = ['local/echo', 'local/read_file', 'local/save_note'];
  await host.addAgent('team', { tools, subjects: ['ann', 'bob'], holdSeconds: 0, ...profile });
  const tokenFor = (subject, scope) => issuer.tokenFor(subject, host.mcpUrl, scope);
  const connect = async (subject, scope) => connectClient(host.mcpUrl, await tokenFor(subject, scope));
  const echo = (token, headers) => bareCall(host.mcpUrl, token, 'echo', { text: 'a' }, headers);
  return { host, issuer, tokenFor, connect, echo };
}

test('a client that knows only the address finds the issuer, gets a token and calls as its subject', async () => {
  const { host, issuer, echo } = await setUp();
  const metadataUrl = `${host.origin}/.well-known/oauth-protected-resource/mcp`;
  expect((await echo('')).headers.get('www-authenticate')).toContain(`resource_metadata="${metadataUrl}"`);
  expect(await (await fetch(metadataUrl)).json()).toMatchObject({
    resource: host.mcpUrl,
    authorization_servers: [issuer.url],
    scopes_supported: ['local:read', 'local:write'],
  });

  const client = new Client({ name: 'test', version: '1' });
  const authProvider = new ClientCredentialsProvider({
    clientId: 'ann',
    clientSecret: 'secret',
    expectedIssuer: issuer.url,
  });
  await client.connect(new StreamableHTTPClientTransport(new URL(host.mcpUrl), { authProvider }));
  onTestFinished(() => client.close());
  expect(await client.callTool({ name: 'echo', arguments: { text: 'hi' } })).toMatchObject({
    content: [{ text: 'hi' }],
  });
  expect(await host.rows({ types: ['call'], agent: 'team' })).toMatchObject([
    { subject: 'ann', outcome: 'ok' },
  ]);
});

test('a token is refused for its audience, issuer, signature, algorithm, expiry or subject', async () => {
  const { host, issuer, tokenFor, echo } = await setUp();
  const good = await tokenFor('ann');
  const claims = decodeJwt(good);
  const signed = (changed, key = issuer.privateKey) =>
    new SignJWT({ ...claims, ...changed }).setProtectedHeader({ alg: 'RS256' }).sign(key);
  const refusals = {
    'another audience': await issuer.tokenFor('ann', 'https://other.test/mcp'),
    'another issuer': await signed({ iss: 'https://other.test' }),
    'signature verification failed': await signed({}, (await startIssuer()).privateKey),
    'could not be verified': new UnsecuredJWT(claims).encode(),
    Unsupported: await new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
    expired: await signed({ exp: claims.iat - 1 }),
    'missing required "exp"': await signed({ exp: undefined }),
    'bound to a key': await signed({ cnf: { jkt: 'key' } }),
  };
  for (const [cause, token] of Object.entries(refusals)) {
    const { status, error, headers } = await echo(token);
    expect([status, error.message]).toEqual([401, expect.stringContaining(cause)]);
    expect(headers.get('www-authenticate')).toContain('error="invalid_token"');
  }
  expect(await echo(await tokenFor('eve'))).toMatchObject({
    status: 403,
    error: { message: expect.stringContaining('eve') },
  });
  expect(startedCalls(host.home, 'team')).toBe(0);
  expect([(await echo(good)).outcome, (await echo(await signed({}))).outcome]).toEqual(['ok', 'ok']);
});

test("a token's scopes narrow the profile and never widen it", async () => {
  const { host, connect } = await setUp();
  const namesWith = async (scope) =>
    (await (await connect('ann', scope)).names()).filter((name) => name !== 'confirm_action');
  expect(await namesWith('local:read')).toEqual(['echo', 'read_file']);
  expect(await namesWith('local:read local:write')).toEqual(['echo', 'read_file', 'save_note']);
  expect(await namesWith('')).toEqual([]);
  expect(await namesWith('profile')).toEqual([]);
  await expect((await connect('ann', 'local:read')).call('save_note', NOTE)).rejects.toThrow('Unknown tool');
  await changeProfile(host.control, 'team', { scopes: ['local:read'] });
  expect(await namesWith('local:read local:write')).toEqual(['echo', 'read_file']);
});

test('an issuer may have an audience of its own, and scopes that mean nothing here', async () => {
  const { issuer, tokenFor, echo } = await setUp({}, { audience: 'api://gatehouse', ignoreScopes: true });
  expect(await echo(await issuer.tokenFor('ann', 'api://gatehouse', 'profile'))).toMatchObject({
    outcome: 'ok',
  });
  expect(await echo(await tokenFor('ann'))).toMatchObject({ status: 401 });
});

test('two subjects on one profile share no approval, allowance, bucket or exposure', async () => {
  const { host, connect } = await setUp({
    ratePerMinute: 5,
    toolRates: [{ tools: 'local/echo', perMinute: 1 }],
  });
  const [ann, bob] = [await connect('ann'), await connect('bob')];
  const { token } = await ann.call('save_note', NOTE);
  const prompt = await host.nextPrompt();
  expect(prompt).toMatchObject({ agent: 'team', subject: 'ann' });
  await host.control.approvals.allow.mutate({ id: prompt.id, length: '15m' });
  expect(await bob.call('confirm_action', { token })).toMatchObject({ outcome: 'expired' });
  expect(await bob.call('save_note', NOTE)).toMatchObject({ outcome: 'pending' });
  expect(host.file('note.txt')).toBeUndefined();
  expect(await (await connect('ann')).call('confirm_action', { token })).toMatchObject({ outcome: 'ok' });

  await ann.call('read_file', { file: 'note.txt' });
  const view = () => host.control.agents.get.query({ name: 'team' });
  expect(await view()).toMatchObject({ exposure: null, subjectExposures: [{ subject: 'ann' }] });
  await host.control.agents.clearExposure.mutate({ name: 'team', subject: 'ann' });
  expect(await view()).toMatchObject({ subjectExposures: [] });

  for (let count = 0; count < 3; count++) await ann.call('echo', { text: 'a' });
  expect(await (await connect('ann')).call('read_file', { file: 'a' })).toMatchObject({
    outcome: 'rate-limited',
  });
  expect(await bob.call('echo', { text: 'a' })).toMatchObject({ outcome: 'ok' });
});

test('a session belongs to its subject, and outlasts a token although its stream does not', async () => {
  const { host, tokenFor, echo } = await setUp();
  const first = await tokenFor('ann');
  const stream = await openStream(host.mcpUrl, first);
  expect(await echo(await tokenFor('bob'), stream.session)).toMatchObject({ status: 404 });

  skipAhead(11);
  await expect.poll(() => stream.ended).toBe(true);
  expect(await echo(first, stream.session)).toMatchObject({ status: 401 });
  expect(await echo(await tokenFor('ann'), stream.session)).toMatchObject({ outcome: 'ok' });
});

test.each([
  [
    'its subject is taken off the profile',
    (host) => changeProfile(host.control, 'team', { subjects: ['bob'] }),
    403,
  ],
  ['the issuer is removed', (host) => host.control.issuer.remove.mutate(), 401],
])('a token stops at once when %s', async (_what, revoke, status) => {
  const { host, tokenFor, echo } = await setUp();
  const token = await tokenFor('ann');
  const stream = await openStream(host.mcpUrl, token);
  await revoke(host);
  expect(await echo(token)).toMatchObject({ status });
  await expect.poll(() => stream.ended).toBe(true);
});

test('an issuer is trusted only after a yes, must be reachable, and maps a subject to one agent', async () => {
  const [host, issuer] = await Promise.all([startTestHost(), startIssuer()]);
  const terminal = await connectToHost(host.home);
  await expect(
    answerConsent(host, terminal.issuer.set.mutate({ issuer: issuer.url }), false),
  ).rejects.toThrow('denied');
  await expect(host.control.issuer.set.mutate({ issuer: 'http://issuer.test' })).rejects.toThrow('https');
  await expect(host.control.issuer.set.mutate({ issuer: `${issuer.url}/other` })).rejects.toThrow(
    `${issuer.url}/other`,
  );
  expect(await terminal.issuer.get.query()).toBeNull();
  expect((await fetch(`${host.origin}/.well-known/oauth-protected-resource/mcp`)).status).toBe(404);

  await host.addAgent('one', { subjects: ['ann'] });
  await expect(host.addAgent('two', { subjects: ['ann'] })).rejects.toThrow('already acts as the agent one');
});

test("an issuer's metadata and keys are read by the same route as a remote server", async () => {
  const issuer = 'https://login.invalid';
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const metadata = {
    issuer,
    jwks_uri: `${issuer}/keys`,
    authorization_endpoint: `${issuer}/auth`,
    token_endpoint: `${issuer}/token`,
    response_types_supported: ['code'],
  };
  const { port, requests } = await startLoopbackServer(({ url }, response) => {
    response.end(
      JSON.stringify(url === '/keys' ? { keys: [publicKey.export({ format: 'jwk' })] } : metadata),
    );
  });
  const host = await startTestHost({ network: divertedTo(port) });
  await host.publish(ECHO);
  await host.addAgent('team', { subjects: ['ann'] });

  await host.control.issuer.set.mutate({ issuer });
  const token = await new SignJWT({ iss: issuer, sub: 'ann', aud: host.mcpUrl, scope: 'local:read' })
    .setProtectedHeader({ alg: 'EdDSA' })
    .setExpirationTime('1m')
    .sign(privateKey);
  expect((await (await connectClient(host.mcpUrl, token)).call('echo', { text: 'hi' })).text).toBe('hi');
  expect(requests.map(({ url }) => url)).toEqual(['/.well-known/oauth-authorization-server', '/keys']);
});
