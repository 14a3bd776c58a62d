import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isQuickToDraw } from '../../../renderer/features/playground/is-quick-to-draw.ts';

test.each([
  ['a very long reply', 'word '.repeat(11_000)],
  ['tangled emphasis', `${'*a '.repeat(300)}${'a* '.repeat(300)}`],
  ['deep quotes', `${'>'.repeat(40)} a`],
  ['a wide table of short rows', `${'a|'.repeat(500)}\n${'-|'.repeat(500)}\n${'a\n'.repeat(500)}`],
  ['the same with carriage returns', `${'a|'.repeat(500)}\r${'-|'.repeat(500)}\r${'a\r'.repeat(500)}`],
  ['an address that trails off', `www.a${'.'.repeat(10_000)}a`],
  ['brackets that close nothing', 'a]'.repeat(5000)],
  ['comments that never end', 'a <!--'.repeat(2000)],
  ['thousands of list items', '- a\n'.repeat(5000)],
  [
    'a long address used again and again',
    `[a]: /${'x'.repeat(20_000)}\n\n${`${'[a] '.repeat(200)}\n\n`.repeat(20)}`,
  ],
])('%s is shown as plain text', (_, text) => {
  expect(isQuickToDraw(text)).toBe(false);
});

test.each(['docs/audit.md', 'docs/reference/servers.md'])('a page like %s is formatted', (path) => {
  expect(isQuickToDraw(readFileSync(path, 'utf8'))).toBe(true);
});
