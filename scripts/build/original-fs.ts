import fs from 'node:fs';
import { relative, sep } from 'node:path';
import type { Plugin } from 'vite';
import { ROOT } from '../launcher/checkout.js';

const FS = '\0original-fs';
const FS_PROMISES = '\0original-fs/promises';

/**
 * Electron's `node:fs` takes any file named *.asar for a folder, so snapshots and tools would misread one in a
 * project. `process.noAsar` is no way out, since the app loads its own code from such an archive as it runs.
 * This gives Gatehouse's own modules Electron's unchanged `original-fs`.
 */
export function originalFs(): Plugin {
  return {
    name: 'original-fs',
    enforce: 'pre',
    resolveId(id, importer = '') {
      if (id === FS) return id;
      if (importer.startsWith('\0') || isInLibrary(importer)) return undefined;
      return id === 'node:fs' ? FS : id === 'node:fs/promises' ? FS_PROMISES : undefined;
    },
    load(id) {
      if (id === FS_PROMISES)
        return `import fs from ${JSON.stringify(FS)};\n${exportsOf('fs.promises', fs.promises)}`;
      if (id !== FS) return undefined;
      return `import { createRequire } from 'node:module';
const fs = createRequire(import.meta.url)(process.versions.electron ? 'original-fs' : 'node:fs');
${exportsOf('fs', fs)}`;
    },
  };
}

function isInLibrary(path: string): boolean {
  return relative(ROOT, path).split(sep).includes('node_modules');
}

/** Marked as pure, so that only those in use are kept. */
function exportsOf(source: string, like: object): string {
  const named = Object.keys(like).map(
    (name) => `export const ${name} = /* @__PURE__ */ Reflect.get(${source}, '${name}');`,
  );
  return [`export default ${source};`, ...named].join('\n');
}
