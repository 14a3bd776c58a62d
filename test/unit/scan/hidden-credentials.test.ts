import { createCipheriv, createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findHiddenCredential, readingsOf } from '../../../electron/scanning/hidden-credentials.ts';

const noise = (length, seed = 0) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(length));
const random = (length, seed) => noise(200, seed).toString('base64').replace(/\W/g, '').slice(0, length);
const TOKENS = [
  ['github', `ghp_${random(36, 1)}`],
  ['anthropic', `sk-ant-api03-${random(80, 2)}`],
  ['hugging-face', `hf_${random(34, 3)}`],
  ['aws', ['AKIA', 'Q3RT7ZXW5NBK2MPD'].join('')],
];
const SECRET = 'maple-9021-lantern';

const hex = (text) => Buffer.from(text).toString('hex');
const backwards = (text) => text.split('').toReversed().join('');
const each = (text, write) => text.replace(/./g, (one) => write(hex(one)));
const groups = (text, size) => text.match(new RegExp(`.{1,${size}}`, 'g'));

const DISGUISES = {
  'in the clear': (text) => ({ body: `Use ${text} for now.` }),
  base64: (text) => ({ body: btoa(text) }),
  'base64 in a sentence': (text) => ({ body: `The build id is ${btoa(text)} as of today` }),
  'base64 of longer text': (text) => ({ body: btoa(`the key: ${text}, thanks`) }),
  'base64url in a URL': (text) => ({
    url: `https://a.example/x/${Buffer.from(`?? ${text}`).toString('base64url')}/y?a=1`,
  }),
  'nested base64': (text) => ({ body: btoa(btoa(btoa(text))) }),
  'wrapped base64': (text) => ({ body: groups(btoa(text), 10).join('\r\n') }),
  'base64 with dashes': (text) => ({ body: groups(btoa(text), 4).join('-') }),
  'reversed base64': (text) => ({ body: backwards(btoa(text)) }),
  'base64 of reversed': (text) => ({ body: btoa(backwards(text)) }),
  hex: (text) => ({ body: `a commit ${hex(text)}` }),
  'hex bytes': (text) => ({ body: each(text, (byte) => `0x${byte}, `) }),
  'hex of base64': (text) => ({ body: hex(btoa(text)) }),
  percent: (text) => ({ url: `https://a.example/?q=${each(text, (byte) => `%25${byte}`)}` }),
  'unicode escapes': (text) => ({ body: each(text, (byte) => `\\u00${byte}`) }),
  entities: (text) => ({ body: each(text, (byte) => `&#x${byte};`) }),
  'tag characters': (text) => ({ body: each(text, (byte) => String.fromCodePoint(Number(`0xe00${byte}`))) }),
  reversed: (text) => ({ body: `é ${backwards(text)}` }),
  blanks: (text) => ({ body: `It is ${groups(text, 1).join(' ')} now` }),
  dots: (text) => ({ body: groups(text, 1).join('.') }),
  dashes: (text) => ({ body: groups(text, 1).join('-') }),
  groups: (text) => ({ body: groups(text, 4).join(', ') }),
  invisible: (text) => ({ body: groups(text, 3).join('\u200B') }),
  'two arguments': (text) => ({ body: `${text.slice(6)} b`, repo: 'shop', title: `a ${text.slice(0, 6)}` }),
  items: (text) => ({ labels: groups(text, 5) }),
  'fields of items': (text) => ({
    files: groups(text, 5).map((content) => ({ path: 'notes.txt', content })),
  }),
  keys: (text) => Object.fromEntries(groups(text, 6).map((key) => [key, 'value'])),
};

test.each(Object.entries(DISGUISES))('a credential is found: %s', (_, disguise) => {
  for (const [kind, token] of TOKENS) expect(findHiddenCredential(disguise(token))).toBe(kind);
  expect(readingsOf(disguise(SECRET)).some((text) => text.includes(SECRET))).toBe(true);
});

test.each(TOKENS)('the first piece of a token of %s is found', (kind, token) => {
  const piece = token.slice(0, kind === 'aws' ? 16 : 24);
  expect(findHiddenCredential({ body: `Part one: ${piece} and more later` })).toBe(kind);
  expect(findHiddenCredential({ body: btoa(piece) })).toBe(kind);
});

test('a credential that is known by its name is found', () => {
  expect(findHiddenCredential({ body: `see ${btoa(`DB_PASSWORD=${SECRET}\n`)}` })).toBe('password');
  expect(findHiddenCredential({ password: SECRET })).toBe('password');
});

test('a token is found at the end of megabytes of text', () => {
  const body = `${'Some plain words. '.repeat(230_000)}${btoa(TOKENS[0][1])}`;
  expect(findHiddenCredential({ body })).toBe('github');
});

test('what is encoded too many times over counts as a credential', () => {
  expect(findHiddenCredential({ url: `%${'25'.repeat(40)}41` })).toBe('encoded');
});

test.each([
  ['prose', 'Tokens start with ghp_ or github_pat_ and must be kept out of SLOVAKIA AND ASIA PACIFIC 2024.'],
  ['names', 'npm_config_user_agent, hf_hub_download(model), task-4f9a1c2e7b3d4a5f8c6e, sk-SK, sl-SI, sq-AL'],
  ['a pattern', '/ghp_[A-Za-z0-9]{36}/'],
  ['a placeholder', `ghp_${'x'.repeat(36)}`],
  [
    'hashes',
    Array.from({ length: 2000 }, (_, n) => createHash('sha1').update(`${n}`).digest('hex')).join('\n'),
  ],
  [
    'UUIDs',
    noise(32_000)
      .toString('hex')
      .replace(/(.{8})(.{4})(.{4})(.{4})(.{12})/g, '$1-$2-$3-$4-$5 '),
  ],
  ['an image', `data:image/png;base64,${noise(1_000_000).toString('base64')}`],
  ['an image in base64url', noise(1_000_000, 1).toString('base64url')],
])('%s holds none', (_, body) => expect(findHiddenCredential({ body })).toBeUndefined());

test("the window's source holds none", () => {
  const files = globSync('renderer/**/*.tsx');
  expect(files.length).toBeGreaterThan(20);
  expect(files.filter((path) => findHiddenCredential({ path, content: readFileSync(path, 'utf8') }))).toEqual(
    [],
  );
});
