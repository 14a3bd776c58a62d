import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

/** shared/, then the folders of electron/. Each may import itself and those before it. */
const LAYERS = [
  'shared',
  'base',
  'storage',
  'scanning',
  'audit',
  'policy',
  'runtime',
  'snapshots',
  'state',
  'tools',
  'clients',
  'gate',
  'api',
  'app',
  'cli',
  'main.ts',
];

const CONTROL_API = 'electron/api/control/router.ts';

interface Import {
  /** The importing file, from the repository's root, with forward slashes. */
  from: string;
  specifier: string;
  isTypeOnly: boolean;
}

/** Says why an import is not allowed, or returns nothing if it is. */
export function findCrossing({ from, specifier, isTypeOnly }: Import): string | undefined {
  const isRenderer = from.startsWith('renderer/') && from !== 'renderer/vite.config.ts';
  const layer = layerOf(from);
  if (!layer && !isRenderer) return undefined;

  if (layer && !LAYERS.includes(layer))
    return `electron/${layer} has no place among the layers in scripts/lint/layers.ts.`;

  const target = resolve(from, specifier);
  if (target === undefined) return checkPackage(from, specifier, isRenderer || layer === 'shared');

  if (!layer) {
    if (/^(renderer|shared)\//.test(target) || (target === CONTROL_API && isTypeOnly)) return undefined;
    return `The renderer imports only shared/ and, with "import type", ${CONTROL_API}.`;
  }

  const targetLayer = layerOf(target);
  if (targetLayer && LAYERS.slice(0, LAYERS.indexOf(layer) + 1).includes(targetLayer)) return undefined;
  if (layer !== 'shared' && /^(package\.json$|tools\/|integrity\/)/.test(target)) return undefined;
  return `${from} (${layer}) cannot import ${target}. Imports run one way: ${LAYERS.join(' <- ')}.`;
}

function checkPackage(from: string, specifier: string, runsInPage: boolean): string | undefined {
  if (/^electron($|\/)/.test(specifier) && !/^electron\/(main\.ts$|app\/shell\/)/.test(from)) {
    return 'Only electron/main.ts and electron/app/shell/ import Electron: the host must also run without it.';
  }
  if (runsInPage && isBuiltin(specifier)) return `${from} runs in the window, which has no ${specifier}.`;
  return undefined;
}

function layerOf(path: string): string | undefined {
  const [top, name = ''] = path.split('/');
  if (top === 'shared') return 'shared';
  return top === 'electron' ? name : undefined;
}

/** The project file that a specifier names, or nothing for a package. */
function resolve(from: string, specifier: string): string | undefined {
  if (specifier.startsWith('#shared/')) return posix.normalize(specifier.slice(1));
  return specifier.startsWith('.') ? posix.join(posix.dirname(from), specifier) : undefined;
}
