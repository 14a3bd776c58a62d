import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { looksSecret, secretsOf } from '#shared/upstream/launch-secrets.ts';

const digest = (seed, encoding, hash = 'sha512') => createHash(hash).update(String(seed)).digest(encoding);
const random = (seed, length) => digest(seed, 'base64').replace(/\W/g, '').slice(0, length);
const found = (args) =>
  secretsOf({ transport: 'stdio', command: 'npx', args, env: [], cwd: null }, []).map(({ value }) => value);
const quoted = (value, times) => (times === 0 ? value : quoted(JSON.stringify(value), times - 1));
const KEY = `napi_${random(1, 60).toLowerCase()}`;
const COMMIT = digest(1, 'hex', 'sha1');

it.each([
  ['alone', ['-y', '@neondatabase/mcp-server-neon', 'start', KEY]],
  ['after a flag that says nothing', ['-k', KEY]],
  ['joined to such a flag', [`--neon=${KEY}`]],
  ['in a line for a shell', ['-c', `server start ${KEY} --quiet`]],
  ['in a query', [`https://example.com/mcp?k=${KEY}&page=1`]],
  ...[1, 2, 3].map((times) => [`in JSON quoted ${times} times`, ['--config', quoted({ neon: KEY }, times)]]),
])('finds a key %s', (_, args) => expect(found(args)).toEqual([KEY]));

it.each([2, 3])('finds a short secret by its name in JSON quoted %i times', (times) => {
  expect(found(['--config', quoted({ token: '', apiKey: 'hunter2', region: 'eu' }, times)])).toEqual([
    'hunter2',
  ]);
});

it.each([
  ['letters and digits', (seed) => random(seed, 32), 0.98],
  ['a prefix and lower case', (seed) => `napi_${random(seed, 60).toLowerCase()}`, 1],
  ['a prefix and hex', (seed) => `key_${digest(seed, 'hex', 'md5')}`, 1],
  ['base64url', (seed) => digest(seed, 'base64url', 'sha256'), 0.95],
  ['base64', (seed) => digest(seed, 'base64', 'sha256'), 0.95],
])('finds random keys of %s', (_, make, share) => {
  const keys = Array.from({ length: 500 }, (_key, seed) => make(seed));
  expect(keys.filter((key) => found([key])[0] === key).length / keys.length).toBeGreaterThanOrEqual(share);
});

it.each([
  '@modelcontextprotocol/server-sequential-thinking@2026.8.31',
  'awslabs.amazon-bedrock-agentcore-mcp-server',
  'mcp-server-k8s-s3-ec2-route53-i18n',
  'com.example.tools.McpStdioServerApplicationV2',
  'EnableExperimentalStreamingTransport2025',
  '--enable-experimental-web-platform-features',
  `/nix/store/${random(2, 32).toLowerCase()}-node/bin/node`,
  `cache/${random(2, 32)}/server`,
  `C:\\Users\\me\\${random(2, 32)}`,
  `${random(2, 32)}.json`,
  COMMIT,
  `git+https://example.com/server@${COMMIT}`,
  `server:main-${COMMIT}`,
  `ghcr.io/acme/server@sha256:${digest(1, 'hex', 'sha256')}`,
  `sha512-${digest(1, 'base64')}`,
  '7b1f0c52-0e0a-4c43-9a55-0d6d2f6c1e77',
  `--folder-id=${random(3, 33)}`,
  JSON.stringify({ spreadsheetId: random(3, 44) }),
])('leaves %s alone', (argument) => expect(found([argument])).toEqual([]));

it('judges a variable the same way', () => {
  expect([looksSecret('NEON', KEY), looksSecret('SHEET_ID', random(3, 44))]).toEqual([true, false]);
});
