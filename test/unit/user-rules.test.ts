import { expect, test } from 'vitest';
import { RuleSet } from '../../electron/policy/user-rules/rule-set.ts';
import { commandsIn, withInnerCommands } from '../../electron/scanning/effects/calls/commands.ts';

function matches(decision, pattern, line) {
  const { commands: written, isPlain } = commandsIn(line);
  const commands = {
    possible: written.flatMap((words) => withInnerCommands(words)),
    plain: isPlain ? written : [],
  };
  const rules = new RuleSet([{ id: 'a', decision, commands: [pattern] }]);
  return decision in rules.matching({ agent: 'a', tool: ['a/b'], effect: 'execute', commands });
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
    ],
    [
      'git pull',
      'echo git push',
      'git commit -m push',
      'git stash push',
      'git commit -m "git push"',
      'git pushy',
    ],
  ],
  [
    'rm -rf *',
    ['rm -fr a', 'rm -r -f a', 'rm a -rf', 'find . -exec rm -rf {} +'],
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
