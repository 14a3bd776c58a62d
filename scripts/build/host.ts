import { chmodSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'vite';
import { ROOT } from '../launcher/checkout.js';
import { originalFs } from './original-fs.ts';

const NOT_BUNDLED = ['better-sqlite3', '@napi-rs/keyring', 'electron', 'rolldown'];

const LAZY = '\0lazy-';

/**
 * To `import` one of Node's modules is to read all its exports, which for `node:http` loads the whole of `fetch`.
 * As CommonJS, only the exports in use are read.
 */
const lazyBuiltIns: Plugin = {
  name: 'lazy-built-ins',
  enforce: 'pre',
  resolveId: {
    filter: { id: /^(?:node:)?(?:http|util)$/ },
    handler: (id) => LAZY + id.replace('node:', ''),
  },
  load: (id) =>
    id.startsWith(LAZY) ? `module.exports = process.getBuiltinModule('${id.slice(LAZY.length)}');` : null,
};

/** Bundles the command line, Electron's main process and the demo's programs, which share their chunks. */
export async function buildHost(outDir: string): Promise<void> {
  await build({
    configFile: false,
    root: ROOT,
    publicDir: false,
    logLevel: 'warn',
    plugins: [lazyBuiltIns, originalFs()],
    ssr: { noExternal: true, external: NOT_BUNDLED },
    build: {
      ssr: true,
      outDir,
      target: 'node24',
      license: { fileName: 'licenses.md' },
      rolldownOptions: {
        input: {
          cli: join(ROOT, 'electron/cli/cli.ts'),
          main: join(ROOT, 'electron/main.ts'),
          'demo-host': join(ROOT, 'electron/app/demo/main.ts'),
          'demo-server': join(ROOT, 'electron/app/demo/server.ts'),
        },
        output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
      },
    },
  });

  // `open` looks for this script beside its own code, and not every Linux desktop has another.
  const xdgOpen = join(outDir, 'xdg-open');
  copyFileSync(new URL('xdg-open', import.meta.resolve('open')), xdgOpen);
  chmodSync(xdgOpen, 0o755);
}
