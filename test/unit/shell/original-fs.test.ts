import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { expect, it } from 'vitest';
import { originalFs } from '../../../scripts/build/original-fs.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

it('builds code that reads files with original-fs in Electron, and with node:fs elsewhere', async () => {
  const root = scratchFolder();
  mkdirSync(join(root, 'node_modules'));
  const files = {
    'app.asar': 'plain',
    'entry.js': `import { readFileSync } from 'node:fs';
      import { readFile } from 'node:fs/promises';
      console.log(readFileSync('app.asar', 'utf8'), await readFile('app.asar', 'utf8'));`,
    'node_modules/original-fs.js': `const read = () => 'original';
      module.exports = { readFileSync: read, promises: { readFile: read } };`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  await build({
    configFile: false,
    root,
    logLevel: 'silent',
    plugins: [originalFs()],
    build: { ssr: 'entry.js' },
  });
  const run = (before) =>
    execFileSync(process.execPath, ['-e', `${before}; import('./dist/entry.mjs')`], {
      cwd: root,
      encoding: 'utf8',
    });
  expect(run('')).toBe('plain plain\n');
  expect(run("process.versions.electron = '45'")).toBe('original original\n');
});
