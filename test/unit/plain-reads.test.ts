import { expect, test } from 'vitest';
import { plainReadsIn } from '../../electron/scanning/effects/calls/plain-reads.ts';

test.each([
  ['ls -la src', [['ls', ['src'], false]]],
  [
    `cat "a b" 'c'.txt; pwd`,
    [
      ['cat', ['a b', 'c.txt'], false],
      ['pwd', [], false],
    ],
  ],
  ['sed -n 1,20p a.ts', [['sed', ['a.ts'], false]]],
  ["sed -n '1,20p' a.ts", [['sed', ['a.ts'], false]]],
  ['rg -A 3 src', [['rg', [], true]]],
  ['grep -rn TODO src 2>&1', [['grep', ['src'], true]]],
  ["find . -name '*.ts' -type f", [['find', ['.'], false]]],
  ['git log --oneline -5', [['git log', [], false]]],
])('%s only reads', (line, reads) => {
  expect(plainReadsIn(line).map(({ program, operands, searches }) => [program, operands, searches])).toEqual(
    reads,
  );
});

test.each([
  '',
  'npm test',
  './ls',
  'constructor',
  'ls; rm a',
  'ls\nrm a',
  'ls > a',
  'ls 2>a',
  'cat < .env',
  'cat <<EOF\na\nEOF',
  'ls $(rm a)',
  'ls "`rm a`"',
  'cat <(rm a)',
  'cat $FILE',
  'cat .en*',
  'cat .en{v,}',
  "cat $'.env'",
  'cat ~/.ssh/id_rsa',
  'cat =ls',
  'cat .e\\nv',
  'A=b ls',
  '(ls)',
  'ls() { rm a; }',
  'if ls; then ls; fi',
  'ls "',
  'sort -o a b',
  'sed -i 1p a',
  "sed -n '1w a' b",
  "sed -n '1e rm a' b",
  'find . -delete',
  'find . -exec rm {} +',
  'rg --pre sh a',
  'grep -R a .',
  'grep -f.env a',
  'git -c core.pager=sh log',
  'git diff --output=a',
  'git branch new',
  'git show HEAD:.env',
  'git push',
  'cd',
  'cd -',
])('%j is no plain read', (line) => {
  expect(plainReadsIn(line)).toBeUndefined();
});
