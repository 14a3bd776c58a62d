import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { realPathOf } from '../../electron/base/real-path.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

test.each([
  ['project/out/new/file.txt', 'other/deep/new/file.txt'],
  ['project/dangling', 'other/missing.txt'],
  ['project/out/../up.txt', 'other/up.txt'],
  ['project/missing/../out/file.txt', 'other/deep/file.txt'],
  ['project/loop', 'project/loop'],
])('%s leads to %s', (named, real) => {
  const root = realpathSync(scratchFolder());
  for (const folder of ['project', 'other/deep']) mkdirSync(join(root, folder), { recursive: true });
  symlinkSync('../other/deep', join(root, 'project/out'));
  symlinkSync('../other/missing.txt', join(root, 'project/dangling'));
  symlinkSync('loop', join(root, 'project/loop'));
  expect(realPathOf(`${root}/${named}`)).toBe(join(root, real));
});
