import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { ROOT, WORK_FOLDER } from '../../../scripts/launcher/checkout.js';

const configIn = (folder) => parse(readFileSync(join(ROOT, folder, 'tsconfig.json'), 'utf8'));

// Among the sources, its notes would make the build stale, and the next command would wait for a new one.
test.each(configIn('.').references)(
  'the type checker keeps its notes on $path in the work folder',
  ({ path }) => {
    const { tsBuildInfoFile = 'tsconfig.tsbuildinfo' } = configIn(path).compilerOptions;
    expect(dirname(join(ROOT, path, tsBuildInfoFile))).toBe(WORK_FOLDER);
  },
);
