import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { covers, entryFor, isNarrow, readCommandGrant } from '#shared/command-grants.ts';
import { NO_GRANTS } from '#shared/grants.ts';
import { admitCommand } from '../../electron/runtime/isolates/commands/run-command.ts';

test.each([
  ['git', ['git'], true],
  ['npm  test', ['npm', 'test'], false],
  ['git log *', ['git', 'log'], true],
  [
    `git commit -m 'a b' "c \\"d" e\\ f '*' ''`,
    ['git', 'commit', '-m', 'a b', 'c "d', 'e f', '*', ''],
    false,
  ],
  ["/Applications/Ann's App/bin/x", ["/Applications/Ann's App/bin/x"], true],
  ['C:\\Program Files (x86)\\x.exe', ['C:\\Program Files (x86)\\x.exe'], true],
  ['"C:\\Program Files\\x.exe" check', ['C:\\Program Files\\x.exe', 'check'], false],
])('%s is read', (entry, words, isOpen) => {
  expect(readCommandGrant(entry)).toEqual({ words, isOpen });
});

test.each([' ', 'git "log', 'git * log', 'ls *.md', 'npm test && ls', '/usr/bin/git log *'])(
  '"%s" has a problem, and is not narrow',
  (entry) => {
    const grant = readCommandGrant(entry);
    expect([grant.problem, isNarrow(grant)]).toEqual([expect.any(String), false]);
  },
);

test.each([
  'npm test',
  'git log *',
  'npm run lint *',
  'node build.js *',
  'node --test',
  'python3 -m pytest *',
  'uv run pytest *',
  'git grep sed',
])('%s is narrow', (entry) => expect(isNarrow(readCommandGrant(entry))).toBe(true));

test.each([
  'git',
  'npm *',
  'node *',
  'sh -c *',
  'bash -s',
  'sh /dev/stdin',
  'python3 -',
  'python3 -m *',
  'node -e *',
  'git -C app *',
  'npm run *',
  'npm exec -- *',
  'uv run python *',
  'env sh',
  'deno eval *',
  '"/bin/BASH" -c *',
  '/opt/My App/x',
])('%s is not narrow', (entry) => expect(isNarrow(readCommandGrant(entry))).toBe(false));

test('the entry offered for a command covers it', async () => {
  const programs = fc.constantFrom('git', 'my tool', '/opt/My App/x', 'C:\\a b\\x.exe');
  const words = fc.array(fc.oneof(fc.string(), fc.constantFrom('*', 'a\nb', "'")));
  await fc.assert(
    fc.property(programs, words, (program, args) => {
      expect(covers(readCommandGrant(entryFor([program, ...args])), [program, ...args])).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a stored name with a space still grants that program, and not its first word', () => {
  const admit = (program) => () =>
    admitCommand({ ...NO_GRANTS, commands: ['my tool'] }, { program, args: ['x'] });
  expect(admit('my tool')).not.toThrow();
  expect(admit('my')).toThrow('needs "my x"');
});
