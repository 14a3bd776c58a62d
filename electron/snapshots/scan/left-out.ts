import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';

const REBUILDABLE = new Set(
  `node_modules bower_components .pnpm-store .npm .cache .next .nuxt .svelte-kit .turbo .parcel-cache
   __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .gradle`.split(/\s+/),
);
/** Under these names a folder may as well hold the user's own work, so its tool's marker must be there too. */
const MARKERS = new Map([
  ['.venv', 'pyvenv.cfg'],
  ['venv', 'pyvenv.cfg'],
  ['target', 'CACHEDIR.TAG'],
]);

export function isRebuildable(folder: string): boolean {
  // A branch may have any name.
  if (/[/\\]\.git[/\\]/.test(folder)) return false;
  const marker = MARKERS.get(basename(folder));
  return marker === undefined ? REBUILDABLE.has(basename(folder)) : existsSync(join(folder, marker));
}
