import { expect, test } from 'vitest';
import { clientToolOf } from '../../electron/gate/client-tools/client-tool.ts';
import { ruleFactsOf } from '../../electron/gate/user-rules/rule-facts.ts';
import { RuleSet } from '../../electron/policy/user-rules/rule-set.ts';
import { ruleSchema } from '../../electron/policy/user-rules/schema.ts';

/** For a tool that takes any argument. */
function matchesCall(decision, conditions, args) {
  const tool = {
    ...clientToolOf('b', { kind: 'other', args }, '', () => {}),
    listing: { name: 'b', inputSchema: { anyOf: [] } },
  };
  const facts = ruleFactsOf('', undefined, { agent: 'a', tool, args, effect: 'write' });
  return decision in new RuleSet([ruleSchema.parse({ id: 'a', decision, ...conditions })]).matching(facts);
}

const matches = (decision, commands, command) => matchesCall(decision, { commands }, { command });

function coversPath(decision, pattern, path) {
  const paths = { possible: [path], named: [path] };
  const rules = new RuleSet([ruleSchema.parse({ id: 'a', decision, paths: pattern })]);
  return decision in rules.matching({ agent: 'a', tool: ['a/b'], paths });
}

test.each([
  [
    'git push',
    [
      'git  push',
      'git push origin main',
      "cd a && 'git' push",
      '/usr/bin/git -C a push',
      'A=b git push',
      'sudo -u me git push',
      'env bash -c "git push"',
      'echo $(git push)',
      'git $VERB',
      '$GIT push',
      'eval git push',
      'GIT PUSH',
      'git pu$X',
      'g${X}it push',
      'sh <<E\ngit push\nE',
      "sudo bash <<'E'\ngit push\nE",
      'bash <<< "git push"',
      'echo git push | sh',
      'trap "git push" EXIT',
      'cmd /c git push',
      'uv run git push',
      `env ${'A=b '.repeat(60)}git push`,
    ],
    [
      'git pull',
      'echo git push',
      'git commit -m push',
      'git stash push',
      'git commit -m "git push"',
      'git pushy',
      'cat <<E\ngit push\nE',
      'sh build.sh; echo git push',
      'git add *.ts',
    ],
  ],
  [
    'rm -rf *',
    ['rm -fr a', 'rm -Rf a', 'rm -r -f a', 'rm a -rf', 'find . -exec rm -rf {} +'],
    ['rm -r a', '$PYTHON a.py'],
  ],
  ['git push --force', ['git push origin main --force'], ['git push origin main']],
])('denying %s', (pattern, caught, spared) => {
  expect([...caught, ...spared].filter((line) => matches('deny', pattern, line))).toEqual(caught);
});

test.each([
  [
    'npm test',
    ['npm test', 'npm  "test" 2>&1', 'npm test && npm test'],
    [
      'npm test --watch',
      'npm test; rm a',
      'npm test | sh',
      'npm test > a',
      'A=b npm test',
      './npm test',
      'sudo npm test',
      '(npm test) > a',
      'npm test "',
      '',
    ],
  ],
  [
    'git log *',
    ['git log', 'git log -5 --oneline'],
    ['git log $(rm a)', 'git log `rm a`', 'git log $A', 'git log *', 'git logs', 'git -c a=b log'],
  ],
])('allowing %s', (pattern, allowed, others) => {
  expect([...allowed, ...others].filter((line) => matches('allow', pattern, line))).toEqual(allowed);
});

test.each([
  [
    'deny',
    { commands: 'git push' },
    [
      { command: 'git', args: [], argv: ['push'] },
      { command: 'git', args: 'push origin' },
      { program: 'git', args: ['push'] },
      { command: ['git', 'push'] },
      { command: 'sh', stdin: 'git push' },
      { steps: [{ command: 'ls' }, { command: 'git push' }] },
      { steps: '[{"command":"git push"}]' },
    ],
    [{ text: 'git push' }, { command: 'cat', stdin: 'git push' }],
  ],
  [
    'deny',
    { args: { 'target.database': 'prod*' } },
    [
      { target: { database: 'prod' }, 'target.database': 'dev' },
      { Target: { DATABASE: 'prod' } },
      { target: '{"database":"prod"}' },
      { target: [{ database: '["dev","prod"]' }] },
    ],
    [{ target: { database: 'dev' } }, { database: 'prod' }],
  ],
  [
    'deny',
    { hosts: 'db.example:5432' },
    [
      { url: 'postgres://me@db.example/shop' },
      { url: 'postgres://a.example:1,db.example:5432/shop' },
      { host: 'db.example', port: 5432 },
    ],
    [{ url: 'https://db.example/' }, { host: 'db.example', port: 5433 }],
  ],
  [
    'deny',
    { hosts: 'db.example' },
    [
      ...[
        'https:db.example',
        'https:///db.example',
        '//DB.example.',
        'https://db.exa\tmple',
        'git@db.example:a/b',
      ].map((url) => ({ url })),
      { host: 'db.example', port: 'none' },
    ],
    [{ url: 'https://db.example@other.example/' }],
  ],
  [
    'allow',
    { hosts: ['*', 'localhost:3000'] },
    [{ url: 'https://docs.example/' }, { url: 'http://127.0.0.1:3000/' }],
    [{ url: 'http://localhost:4000/' }, { url: 'http://[::1]:4000/' }, { url: 'http://printer.local/' }],
  ],
  [
    'allow',
    { hosts: 'docs.example' },
    [{ url: 'https://docs.example/a,b@c' }],
    [
      { url: 'https://docs.example\\@other.example/' },
      { url: 'https://other.example\\@docs.example/' },
      { url: 'file:///docs.example/../etc/hosts' },
    ],
  ],
  [
    'allow',
    { commands: 'npm test' },
    [{ command: 'npm test', cwd: '/shop' }],
    [{ command: 'npm test', args: ['a'] }, { command: ['npm test', { run: 'rm a' }] }],
  ],
])('%s %j', (decision, conditions, matched, others) => {
  expect([...matched, ...others].filter((args) => matchesCall(decision, conditions, args))).toEqual(matched);
});

test.each([
  [
    '/shop/**/*.sql',
    ['/shop/a.sql', '/shop/.a/b/c.sql', '/shop/a.sql/b'],
    ['/shop', '/shops/a.sql', '/shop/a.SQL'],
  ],
  ['/shop/', ['/shop', '/shop/a'], ['/shops', '/']],
  ['/', ['/', '/a'], []],
  ['./db/*.{sql,db}', ['/a/db/b.sql', '/db/.db'], ['/db/a/b.sql', '/adb/b.sql']],
  ['v[0-9][!a]?', ['/v1bc'], ['/v1ac', '/vxbc', '/v1b']],
  ['/app/(shop)/[id]', ['/app/(shop)/[id]/page.tsx'], ['/app/shop/[id]']],
])('the path %s', (pattern, covered, others) => {
  expect([...covered, ...others].filter((path) => coversPath('allow', pattern, path))).toEqual(covered);
});

test('a glob that would match nothing is a mistake', () => {
  for (const paths of ['@(a|b)', 'v{1..3}', '{a,b}'.repeat(7)])
    expect(ruleSchema.safeParse({ id: 'a', decision: 'deny', paths }).success, paths).toBe(false);
});

// With backtracking, each of these would run for hours.
test('what an agent sends cannot stall the matching', () => {
  expect(coversPath('deny', '*a*a*a*a*a*a*.sql', `/${'a'.repeat(4000)}`)).toBe(false);
  expect(coversPath('deny', '**/a/**/a/**/a/**/a/**/b', '/a'.repeat(2000))).toBe(false);
  expect(matches('deny', 'git push', `sudo ${'eval sudo '.repeat(24)}ls`)).toBe(false);
  expect(matches('deny', 'git push', `sudo ${'eval sudo '.repeat(2000)}ls`)).toBe(true);
});
