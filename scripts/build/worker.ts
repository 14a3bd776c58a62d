import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';
import { build, type InlineConfig } from 'vite';

const root = resolve(import.meta.dirname, '../..');
const sandbox = join(root, 'electron/runtime/isolates');
const common: InlineConfig = { root, configFile: false, publicDir: false, logLevel: 'warn' };
const LICENCE_FILES: Record<string, string> = {
  worker: 'licenses.md',
  'tool-server': 'tool-server.licenses.md',
};

/** Makes the folder that a worker runs from: its code, the guest's bundles and the addon. It needs no node_modules. */
export async function buildWorker(outDir: string): Promise<void> {
  const target = resolve(outDir);
  const modules = await readdir(join(sandbox, 'guest/modules'));
  const entries = ['prelude.ts', ...modules.map((name) => join('modules', name))];
  const addon = dirname(createRequire(import.meta.url).resolve('isolated-vm'));
  await mkdir(target, { recursive: true });
  await Promise.all([
    bundleForNode(join(sandbox, 'worker/main.ts'), 'worker', target),
    bundleForNode(join(sandbox, '../sandbox/helper/main.ts'), 'sandbox-helper', target),
    bundleForNode(join(sandbox, '../sandbox/helper/proxy-fetch.ts'), 'proxy-fetch', target, 'node12'),
    // A client's hook skips the launcher, and so runs on the user's own Node.
    bundleForNode(join(root, 'electron/cli/hook/main.ts'), 'hook', target, 'node18'),
    bundleForNode(join(root, 'electron/app/tool-server/main.ts'), 'tool-server', target),
    ...entries.map((entry) => bundleGuest(join(sandbox, 'guest', entry), join(target, 'guest'))),
    writeToolTypes(join(target, 'gatehouse.d.ts')),
    // The addon's loader is in the bundle, and looks beside it.
    cp(join(addon, 'prebuilds'), join(target, 'prebuilds'), { recursive: true }),
  ]);
}

/** What `gatehouse tool new` puts beside a tool. */
async function writeToolTypes(file: string): Promise<void> {
  const texts = await Promise.all(
    ['tool-api.ts', 'guest-api.ts'].map((name) => readFile(join(root, 'shared', name), 'utf8')),
  );
  const types = texts
    .join('\n')
    .replaceAll(/^\/\/.*\n|\/\/ oxlint.*/gm, '')
    .replaceAll('export declare ', 'export ');
  await writeFile(
    file,
    `// Written by "gatehouse tool new".\ndeclare module 'gatehouse/tool' {\n${types}}\n`,
  );
}

async function bundleForNode(entry: string, name: string, outDir: string, node = 'node24'): Promise<void> {
  await build({
    ...common,
    ssr: { noExternal: true },
    build: {
      ssr: entry,
      outDir,
      emptyOutDir: false,
      target: node,
      license: LICENCE_FILES[name] !== undefined && { fileName: LICENCE_FILES[name] },
      rolldownOptions: {
        output: { format: 'cjs', entryFileNames: `${name}.cjs`, chunkFileNames: '[name].cjs' },
      },
    },
  });
}

async function bundleGuest(entry: string, outDir: string): Promise<void> {
  await build({
    ...common,
    build: {
      lib: { entry, formats: ['cjs'], fileName: () => `${basename(entry, '.ts')}.js` },
      outDir,
      emptyOutDir: false,
      target: 'es2024',
      license: { fileName: `${basename(entry, '.ts')}.licenses.md` },
      reportCompressedSize: false,
      rolldownOptions: { checks: { eval: false }, output: { exports: 'named' } },
    },
  });
}
