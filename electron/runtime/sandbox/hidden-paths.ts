import { isWithin } from '../../base/paths.ts';
import { entryAt, realPathOf } from '../../base/real-path.ts';
import type { Layout, Machine } from './make-plan.ts';
import { SYSTEM_FOLDERS } from './plan.ts';

/** What a sandbox must cover. `found` are the secrets that a search turned up, in its folders or in another sandbox's. */
export function hiddenIn(
  { read, write, shown, searched }: Layout,
  { dataFolder, secretList }: Machine,
  found: string[],
): string[] {
  const mounted = [...SYSTEM_FOLDERS, ...read, ...write];
  const isIn = (folders: string[], path: string) => folders.some((folder) => isWithin(folder, path));
  const isVisible = (path: string) => isIn(mounted, path) && entryAt(path) !== undefined;

  /** Any program can make a link with a secret's name, so one must not take away what a sandbox runs on. */
  function targetOf(link: string): string[] {
    const target = realPathOf(link);
    const stats = entryAt(target);
    if (!stats || [...mounted, ...searched].some((path) => isWithin(target, path))) return [];
    if (isIn([...searched, ...write], target)) return [target];
    const isPrivateFile = stats.isFile() && (stats.mode & 0o115) === 0;
    return isPrivateFile && isIn(searched, link) ? [target] : [];
  }

  const targets = found.flatMap((path) => (entryAt(path)?.isSymbolicLink() ? targetOf(path) : [path]));
  const secrets = [...new Set([...secretList.places, ...targets])].filter(
    (path) => isVisible(path) && realPathOf(path) === path && !isIn(shown, path),
  );
  // A mount inside a hidden folder shows through, so the secrets in it need covers of their own.
  const covers = (outer: string, path: string) =>
    outer !== path &&
    isWithin(outer, path) &&
    !mounted.some((between) => isWithin(outer, between) && isWithin(between, path));
  return [
    ...(isVisible(dataFolder) ? [dataFolder] : []),
    ...secrets.filter((path) => !secrets.some((outer) => covers(outer, path))),
  ];
}
