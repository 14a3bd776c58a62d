import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isHarmlessEdit, isProtected } from '../../../electron/runtime/sandbox/protected-list.ts';
import { SecretList } from '../../../electron/runtime/sandbox/secret-list.ts';
import { putFiles } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const KEY = '-----BEGIN PRIVATE KEY-----\nstand-in\n';

test.each([
  ['.ssh/config', '', 'secret'],
  ['.aws/credentials', '', 'secret'],
  ['.config/gh/hosts.yml', '', 'secret'],
  ['.mozilla/firefox/cookies.sqlite', '', 'secret'],
  ['.npmrc', '', 'secret and protected'],
  ['shop/.env', '', 'secret'],
  ['shop/.ENV.production', '', 'secret'],
  ['shop/prod.env', '', 'secret'],
  ['shop/.envrc', '', 'secret and protected'],
  ['shop/deploy/id_rsa', '', 'secret'],
  ['shop/tls.pem', KEY, 'secret'],
  ['shop/service-account.json', JSON.stringify({ private_key: KEY }), 'secret'],
  ['shop/.npmrc', '//example.org/:_authToken=stand-in', 'secret and protected'],
  ['shop/.npmrc', '//example.org/:_authToken=${TOKEN}', 'protected'],
  ['.zshrc', '', 'protected'],
  ['shop/.git/hooks/pre-commit', '', 'protected'],
  ['shop/.git/config', '', 'protected'],
  ['shop/.git/modules/lib/hooks/pre-push', '', 'protected'],
  ['shop/.github/workflows/ci.yml', '', 'protected'],
  ['shop/.vscode/tasks.json', '', 'protected'],
  ['shop/.mcp.json', '', 'protected'],
  ['shop/api/claude.md', '', 'protected'],
  ['shop/AGENTS.md', '', 'protected'],
  ['shop/.env.example', '', ''],
  ['shop/deploy/id_rsa.pub', '', ''],
  ['shop/ca.pem', '-----BEGIN CERTIFICATE-----', ''],
  ['shop/talk.key', 'slides', ''],
  ['shop/src/env.ts', '', ''],
  ['shop/.git/hooks/pre-commit.sample', '', ''],
  ['shop/.git/index', '', ''],
  ['shop/.github/CODEOWNERS', '', ''],
  ['shop/NOT-AGENTS.md', '', ''],
])('~/%s holding %j is listed as %j', (name, text, lists) => {
  const user = scratchFolder();
  putFiles(user, { [name]: text });
  const path = join(user, name);
  const found = [new SecretList(user).holding(path) && 'secret', isProtected(path) && 'protected'];
  expect(found.filter(Boolean).join(' and ')).toBe(lists);
});

test.each([
  ['GEMINI_CLI_HOME', '.gemini/policies/gatehouse.toml'],
  ['CODEX_HOME', 'auth.json'],
  ['CLAUDE_CONFIG_DIR', '.credentials.json'],
  ['CLAUDE_CONFIG_DIR', '.claude.json'],
  ['XDG_CONFIG_HOME', 'gh/hosts.yml'],
  ['XDG_DATA_HOME', 'keyrings/login.keyring'],
])('$%s/%s is secret, also if the login shell sets the variable later', (variable, name) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const [user, moved] = [scratchFolder(), scratchFolder()];
  const list = new SecretList(user);
  expect(list.holding(join(moved, name))).toBeUndefined();
  vi.stubEnv(variable, moved);
  expect(list.holding(join(moved, name))).toBeDefined();
  expect(list.holding(join(moved, 'notes.md'))).toBeUndefined();
  expect(list.holding(join(user, '.codex/auth.json'))).toBeDefined();
});

test.each([
  ['package.json', '{"scripts":{"a":"b"}}', '{"version":"2.0.0","scripts":{"a":"b"}}', true],
  ['package.json', '{"scripts":{"a":"b"}}', '{"scripts":{"a":"c"}}', false],
  ['package.json', undefined, '{"scripts":{"prepare":"c"}}', false],
  ['.git/config', '', '[branch "a"]\nremote = origin\nmerge = refs/heads/a', true],
  ['.git/config', '', '[core]\nhooksPath = hooks', false],
  ['.git/config', '', '[user] [core] pager = less', false],
  [
    '.git/config',
    '[remote "a"]\nurl = https://example.org/a',
    '[remote "a"]\nurl = https://example.net/a',
    false,
  ],
])('in %s, a change from %j to %j is harmless: %j', (name, before, after, isHarmless) => {
  expect(isHarmlessEdit(`/shop/${name}`, before, after)).toBe(isHarmless);
});
