import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { findCredentials, maskCredentials } from '../../../electron/scanning/credentials.ts';

// Built from parts, so that no secret scanner takes this file for a leak.
const body = (length, letters = 'aB3dE6gH9k') => letters.repeat(length).slice(0, length);
const GITHUB = `ghp_${body(36)}`;
const { privateKey, publicKey } = generateKeyPairSync('ed25519', {
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  publicKeyEncoding: { type: 'spki', format: 'pem' },
});

test.each([
  ['gatehouse', `gatehouse_${body(43)}`],
  ['github', GITHUB],
  ['github', `github_pat_${body(82)}`],
  ['gitlab', `glpat-${body(20)}`],
  ['anthropic', `sk-ant-api03-${body(90)}`],
  ['openai', `sk-proj-${body(120)}`],
  ['api-key', `sk-${body(48)}`],
  ['stripe', `sk_live_${body(24)}`],
  ['aws', `AKIA${body(16, 'Q7W2')}`],
  ['google', `AIza${body(35)}`],
  ['slack', `xoxb-1234-${body(30)}`],
  ['npm', `npm_${body(36)}`],
  ['hugging-face', `hf_${body(34)}`],
  ['sendgrid', `SG.${body(22)}.${body(43)}`],
  ['figma', `figd_${body(40)}`],
  ['jwt', `eyJ${body(20)}.eyJ${body(40)}.${body(43)}`],
  ['private-key', privateKey.trim()],
])('it masks a whole %s credential, in text and in JSON', (kind, secret) => {
  expect(findCredentials(`key: ${secret} end`)).toEqual([{ kind, start: 5, end: 5 + secret.length }]);
  expect(JSON.parse(maskCredentials(JSON.stringify({ log: `one\n${secret}\ntwo` })))).toEqual({
    log: `one\n[credential:${kind}]\ntwo`,
  });
});

test.each([
  ['postgres://app:s3cr@t-9@db.internal/shop', 'postgres://app:[credential:url-password]@db.internal/shop'],
  [`aws_secret_access_key = ${body(40)}`, 'aws_secret_access_key = [credential:aws]'],
  [`"Authorization": "Bearer ${body(30)}"`, '"Authorization": "Bearer [credential:authorization]"'],
  [`Authorization: token ${GITHUB}`, 'Authorization: token [credential:github]'],
  [`https://${GITHUB}:x@git.internal`, 'https://[credential:github]:x@git.internal'],
  [`https://${GITHUB}:password@git.internal`, 'https://[credential:github]:password@git.internal'],
  [`\x1B[32m${GITHUB}\x1B[0m`, '\x1B[32m[credential:github]\x1B[0m'],
  [`t%3D${GITHUB} \\u0022${GITHUB}`, 't%3D[credential:github] \\u0022[credential:github]'],
  [privateKey.split('\n-----END')[0], '[credential:private-key]'],
])('it masks only the secret in case %#, and only once', (text, masked) => {
  expect(maskCredentials(text)).toBe(masked);
  expect(maskCredentials(masked)).toBe(masked);
});

test.each([
  `commit ${body(40, '3f9a')}, id 123e4567-e89b-42d3-a456-426614174000`,
  `task-${body(40)}`,
  `ghp_${'x'.repeat(36)}`,
  'postgres://user:password@localhost, redis://:${PASSWORD}@cache, http://localhost:3000/@me',
  'Authorization: Bearer YOUR_ACCESS_TOKEN_HERE, Authorization: Bearer personal-access-token',
  publicKey,
])('it leaves %j alone', (text) => {
  expect(findCredentials(text)).toEqual([]);
});

test.each(['aB3', 'eyJa-', '://a:', '-----BEGIN '])('a token is found after a long run of %j', (unit) => {
  expect(maskCredentials(`ghp_${unit.repeat(unit === 'aB3' ? 3e6 : 2e4)} ${GITHUB}`).slice(-20)).toBe(
    ' [credential:github]',
  );
});

test.each([
  ['DB_PASSWORD=«hunter2»\nDB_HOST=db', 'password'],
  ['export PGPASSWORD="«correct horse battery»"', 'password'],
  ['env MYSQL_PWD=«a;b&c=d#1» mysql', 'password'],
  ...[
    'supersecret',
    'monkey',
    '!qaz2wsx',
    '@dmin12345',
    '$3cr3t!pass',
    '/k3jhx8sd+f9',
    'correct horse battery',
  ].flatMap((value) => [
    [`A=1\nDB_PASSWORD=«${value}»\r\nB=2`, 'password'],
    [`export DB_PASSWORD="«${value}»"`, 'password'],
    [`{"text":"A=1\\nDB_PASSWORD=«${value}»","b":2}`, 'password'],
  ]),
  ['DB_PASSWORD=«two words» # staging', 'password'],
  ['DB_PASSWORD_PROD=«letmein»', 'password'],
  ['DB_PASSWORD_BILLING=«Xk29fjq1»', 'password'],
  ['db.password=«letmein»', 'password'],
  ['{"password":"«monkey»"}', 'password'],
  ["SMTP_PASS='«$aB3kq9Z»'", 'password'],
  ['  POSTGRES_PASSWORD: «swordfish»\r\n', 'password'],
  ['password: «s3cret-9» # staging', 'password'],
  ['spring.datasource.password=«s3cret»', 'password'],
  ['Server=db;User Id=sa;Password=«S3cret!»;Initial Catalog=shop', 'password'],
  ['{"user":"ada","password":"«hunter2»"}', 'password'],
  [String.raw`{"text":"A=1\nDB_PASSWORD=«hunter2»\nB=2"}`, 'password'],
  [String.raw`{"text":"{\"password\": \"«hunter2»\"}"}`, 'password'],
  ['JWT_SECRET=«0f3a9c17d2»', 'secret'],
  ['SECRET_KEY_BASE=«0f3a9c17d2»', 'secret'],
  ['ACME_TOKEN=«0f3a9c17d2»', 'secret'],
  ["const apiKey = '«0f3a9c17d2»';", 'secret'],
  ['https://api.test/?api_key=«0f3a9c17d2»&q=1', 'secret'],
  ['//registry.test/:_authToken=«0f3a9c17d2»', 'secret'],
])('it knows the credential in %j by its name', (marked, kind) => {
  const masked = marked.replace(/«.*»/, `[credential:${kind}]`);
  expect(maskCredentials(marked.replace(/[«»]/g, ''))).toBe(masked);
  expect(maskCredentials(masked)).toBe(masked);
});

test.each([
  'password: string;',
  'password: req.body.password,',
  'const password = readPassword();',
  'connect(user=user, password=password)',
  'password: str = Field(min_length=8)',
  'if (password === other || token == "abcdefghij") {}',
  'const API_KEY = process.env.API_KEY;',
  'DB_PASSWORD=${DB_PASSWORD}\nAPI_TOKEN=$(cat file)\nAPI_KEY=\nSMTP_PASS=<password>',
  'API_KEY=your-key-here',
  'PASSWORD_FILE=/run/secrets/db\nPRIVATE_KEY=./keys/id.pem\nPWD=/home/ada\nOLDPWD=/tmp',
  '{"password": "Passwort", "newPassword": "Enter a new password"}',
  '{"nextPageToken": "CiAKGjBp4Nd8a2", "token": "CiAKGjBp4Nd8a2", "key": "PROJ-12345"}',
  'NEXT_PAGE_TOKEN=CiAKGjBp4Nd8a2 MAX_TOKENS=100000000',
  'Password: must have 8 characters',
  'bypass=1234 compass: north1',
  'PASS: test_login.py',
  'pass: 1234',
  'TOKEN_TTL=3600\nPASSWORD_MIN_LENGTH=128\nPASSWORD_HASHER=argon2id\nAPI_KEY_HEADER=X-Api-Key',
  'DB_PASSWORD=$OTHER\nAPI_TOKEN=${{ secrets.TOKEN }}\nSECRET_KEY=get_secret("a b")',
  'self.password=password\nuser.password=given;',
])('it finds no named credential in %j', (text) => {
  expect(findCredentials(text)).toEqual([]);
});
