import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

export const VERSION = manifest.version;

// This file is one folder deep as source and two deep once bundled. In an app, the rest lies beside its archive.
function packageRoot(folder: string): string {
  if (basename(folder) === 'app.asar') return dirname(folder);
  return existsSync(join(folder, 'package.json')) || dirname(folder) === folder
    ? folder
    : packageRoot(dirname(folder));
}

const root = packageRoot(import.meta.dirname);

export const INSTALLATION = {
  root,
  workerDir: join(root, 'dist', 'worker'),
  windowDir: join(root, 'dist', 'window'),
  toolsDir: join(root, 'tools'),
  integrityDir: join(root, 'integrity'),
};

export type Installation = typeof INSTALLATION;
