import { globSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const ROOT = import.meta.dirname;

/** Run only when named, as in `npm test -- --mode install`: they are slow, and download what they need. */
const SEPARATE_SUITES = ['install', 'desktop'];

const NOT_ON_THIS_SYSTEM = [
  // The launcher's tests rely on POSIX signals and shebang lines.
  ...(process.platform === 'win32' ? ['test/integration/launcher/**'] : []),
  // Valkey and Redis have no build for Windows.
  ...(process.platform === 'win32' ? ['test/integration/team/**', 'test/e2e/team.test.ts'] : []),
  // Elsewhere, only the desktop suite tries a packaged app.
  ...(process.platform === 'linux' ? [] : ['test/install/app-folder.test.ts']),
];

/**
 * Loading the host costs more than most files' tests, so files share a process. One that replaces a module or
 * measures memory cannot. Nor can one that sets PATH, which the host's copy of the login environment would keep.
 */
const NEEDS_OWN_PROCESS =
  /\bvi\.(?:mock|doMock)\(|\.stubEnv\('PATH'|\bprocess\.(?:resourceUsage|memoryUsage)\(/;

function projectsOf(suite: string) {
  const files = globSync(`test/${suite}/**/*.test.ts`, { cwd: ROOT }).map((file) =>
    file.replaceAll('\\', '/'),
  );
  const isolated = files.filter((file) => NEEDS_OWN_PROCESS.test(readFileSync(join(ROOT, file), 'utf8')));
  const include = [`test/${suite}/**/*.test.ts`];
  return [
    { extends: true as const, test: { name: suite, include, exclude: isolated, isolate: false } },
    { extends: true as const, test: { name: `${suite}-isolated`, include: isolated } },
  ];
}

export default defineConfig(({ mode }) => ({
  test: {
    ...(SEPARATE_SUITES.includes(mode)
      ? { include: [`test/${mode}/*.test.ts`] }
      : { projects: ['e2e', 'integration', 'unit'].flatMap(projectsOf) }),
    exclude: NOT_ON_THIS_SYSTEM,
    setupFiles: ['test/support/restore-globals.ts'],
    // The native addons are not safe in worker threads.
    pool: 'forks',
    // Tests often wait for other processes, so one more than the cores keeps them all busy.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    fsModuleCache: true,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
    env: {
      // Tests must leave nothing in the developer's own key store.
      GATEHOUSE_KEY_STORE: 'file',
      NODE_COMPILE_CACHE: join(ROOT, 'node_modules/.cache/node'),
    },
  },
}));
