import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

const LONGEST_POINTER = 4096;

/** The top folder of the git repository that holds a path. */
export function repositoryRootOf(path: string): string | undefined {
  if (existsSync(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : repositoryRootOf(dirname(path));
}

/** Read from its files, since git itself would run what the repository's config tells it to. */
export function branchesOf(root: string): { branch: string | null; defaultBranch: string | null } {
  const folder = resolve(root, pointerIn(join(root, '.git'), 'gitdir: ') ?? '.git');
  const common = resolve(folder, pointerIn(join(folder, 'commondir'), '') ?? '.');
  return {
    branch: pointerIn(join(folder, 'HEAD'), 'ref: refs/heads/'),
    defaultBranch: pointerIn(join(common, 'refs/remotes/origin/HEAD'), 'ref: refs/remotes/origin/'),
  };
}

function pointerIn(file: string, prefix: string): string | null {
  try {
    const stats = statSync(file);
    const text = stats.isFile() && stats.size <= LONGEST_POINTER ? readFileSync(file, 'utf8').trim() : '';
    return text !== '' && text.startsWith(prefix) ? text.slice(prefix.length) : null;
  } catch {
    return null;
  }
}
