import { spawnSync } from 'node:child_process';
import { cpSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { findCrossing } from '../../../scripts/lint/layers.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

it.each([
  ['shared/a.ts', './b.ts'],
  ['shared/a.ts', 'zod'],
  ['electron/audit/a.ts', '#shared/a.ts'],
  ['electron/audit/a.ts', '../storage/a.ts'],
  ['electron/base/installation.ts', '../../package.json'],
  ['electron/gate/a.ts', '../audit/a.ts'],
  ['electron/api/mcp/a.ts', '../../gate/a.ts'],
  ['electron/app/host.ts', '../api/control/a.ts'],
  ['electron/cli/a.ts', '../app/host.ts'],
  ['electron/main.ts', 'electron'],
  ['electron/app/shell/a.ts', 'electron'],
  ['renderer/ui/a.tsx', '#shared/a.ts'],
  ['renderer/vite.config.ts', 'node:path'],
  ['test/unit/a.test.ts', '../../electron/host.ts'],
])('lets %s import %s', (from, specifier) => {
  expect(findCrossing({ from, specifier, isTypeOnly: false })).toBeUndefined();
});

it.each([
  ['shared/a.ts', '../electron/storage/a.ts', 'one way'],
  ['shared/a.ts', 'node:fs', 'has no node:fs'],
  ['shared/a.ts', 'path', 'has no path'],
  ['electron/new-feature/deep/a.ts', '../../gate/a.ts', 'has no place'],
  ['electron/policy/a.ts', '../state/a.ts', 'one way'],
  ['electron/audit/a.ts', '#shared/../electron/gate/a.ts', 'one way'],
  ['electron/gate/a.ts', '../api/mcp/a.ts', 'one way'],
  ['electron/api/a.ts', '../app/host.ts', 'one way'],
  ['electron/storage/a.ts', '../audit/a.ts', 'one way'],
  ['electron/main.ts', '../renderer/a.ts', 'one way'],
  ['electron/app/host.ts', 'electron', 'Only electron/main.ts'],
  ['electron/cli/a.ts', 'electron/main', 'Only electron/main.ts'],
  ['renderer/a.ts', '../electron/host.ts', 'renderer imports only'],
  ['renderer/a.ts', 'node:fs', 'has no node:fs'],
])('stops %s importing %s, even for types', (from, specifier, reason) => {
  expect(findCrossing({ from, specifier, isTypeOnly: true })).toContain(reason);
});

it("is applied by the project's lint configuration to every form of import", () => {
  const crossings = {
    'electron/audit/static.ts': "export const a = b;\nimport { b } from '../gate/b.ts';",
    'electron/audit/lazy.ts': "export const a = import('../gate/b.ts');",
    'electron/audit/named.ts': "export { b } from '../gate/b.ts';",
    'electron/audit/star.ts': "export * from '../gate/b.ts';",
    'electron/audit/typed.ts': "export type A = import('../gate/b.ts').B;",
    'renderer/value.ts': "import { type R } from '../electron/api/control/router.ts';\nexport type A = R;",
  };
  const allowed = {
    'renderer/type.ts': "import type { R } from '../electron/api/control/router.ts';\nexport type A = R;",
  };
  const project = scratchFolder();
  for (const path of ['.oxlintrc.json', 'package.json', 'scripts/lint']) {
    cpSync(path, join(project, path), { recursive: true });
  }
  for (const [path, code] of Object.entries({ ...crossings, ...allowed })) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), code);
  }

  const oxlint = resolve('node_modules/oxlint/bin/oxlint');
  const lint = spawnSync(process.execPath, [oxlint, '--format=json'], { cwd: project, encoding: 'utf8' });

  const rejected = JSON.parse(lint.stdout)
    .diagnostics.filter(({ code }) => code === 'gatehouse(import-direction)')
    .map(({ filename }) => filename.replaceAll('\\', '/'));
  expect(new Set(rejected)).toEqual(new Set(Object.keys(crossings)));
  expect(lint.status).toBe(1);
});

it('rejects an import cycle inside a folder, even of types', () => {
  const project = scratchFolder();
  for (const path of ['.oxlintrc.json', 'package.json', 'scripts/lint'])
    cpSync(path, join(project, path), { recursive: true });
  mkdirSync(join(project, 'electron/audit'), { recursive: true });
  writeFileSync(
    join(project, 'electron/audit/a.ts'),
    "import type { B } from './b.ts';\nexport type A = { b: B };",
  );
  writeFileSync(
    join(project, 'electron/audit/b.ts'),
    "import type { A } from './a.ts';\nexport type B = { a: A };",
  );
  const lint = spawnSync(process.execPath, [resolve('node_modules/oxlint/bin/oxlint')], {
    cwd: project,
    encoding: 'utf8',
  });
  expect([lint.status, lint.stdout]).toEqual([1, expect.stringContaining('no-cycle')]);
});

it('keeps in shared/ only what both the host and the window use', () => {
  const sources = (folder) =>
    globSync(`${folder}/**/*.{ts,tsx}`, { exclude: ['**/*.d.ts'] }).map((path) => path.replaceAll('\\', '/'));
  function reachedFrom(folder) {
    const reached = new Set(sources(folder));
    for (const file of reached)
      for (const [, specifier] of readFileSync(file, 'utf8').matchAll(
        /'((?:#shared|\.\.?)\/[^']+\.ts)(?:\?raw)?'/g,
      )) {
        const target = specifier.startsWith('#')
          ? specifier.slice(1)
          : posix.join(posix.dirname(file), specifier);
        if (target.startsWith('shared/')) reached.add(target);
      }
    return reached;
  }
  const [host, window] = [reachedFrom('electron'), reachedFrom('renderer')];
  expect(sources('shared').filter((file) => !host.has(file) || !window.has(file))).toEqual([]);
});
