import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import { codeOf } from '../../base/user-error.ts';

/** `git clean` and `git stash -u` fail on an empty folder that they cannot remove, but pass over one with an ignored file. */
const PLACEHOLDER =
  '# Gatehouse made this folder, to keep it read-only for sandboxed commands.\n/.gitignore\n';

/**
 * The folders in a project from which a running client reloads its settings, made if they are missing.
 * A sandbox can make only an existing folder read-only, and to put a file back may come too late.
 */
export function ensureWatchedFolders(name: string, project: string, startFolder: string): string[] {
  const folders = [project, startFolder].map((parent) => realPathOf(join(parent, name)));
  return [...new Set(folders)].filter(
    (folder) => folder !== project && isWithin(project, folder) && ensure(folder),
  );
}

function ensure(folder: string): boolean {
  if (existsSync(folder)) return true;
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    // A command cannot make it either.
    if (codeOf(error) === 'EROFS' || codeOf(error) === 'EACCES') return false;
    throw error;
  }
  writeFileSync(join(folder, '.gitignore'), PLACEHOLDER, { flag: 'wx' });
  return true;
}
