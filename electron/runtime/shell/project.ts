import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { KB } from '#shared/limits.ts';
import { NO_PROGRAM_GRANTS, withGrants, type ProgramGrants } from '#shared/program-grants.ts';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { entryAt, realPathOf } from '../../base/real-path.ts';
import type { OsSandbox } from '../sandbox/os-sandbox.ts';
import { HOOK_SETTINGS } from '../sandbox/protected-list.ts';
import type { ShellSetup } from './shell.ts';

/** The repository that holds a folder, or else the folder. Undefined if that is too much to grant, as the user's own folder is. */
export function projectAt(
  named: string,
  { userFolder, dataFolder, secretList }: OsSandbox,
): string | undefined {
  const folder = realPathOf(named);
  const isNarrow = (path: string) => ![userFolder, realPathOf(tmpdir())].some((wide) => isWithin(path, wide));
  if (!isNarrow(folder) || isWithin(dataFolder, folder) || secretList.holding(folder) !== undefined)
    return undefined;
  if (!entryAt(folder)?.isDirectory()) return undefined;
  return lineageOf(folder).findLast((path) => isNarrow(path) && existsSync(join(path, '.git'))) ?? folder;
}

/** A shell that can write the project, but none of the settings that hold the clients' hooks. */
export function shellSetupFor(
  project: string,
  env: Record<string, string>,
  { userFolder }: OsSandbox,
  { readOnly: kept = [], ...more }: Partial<ProgramGrants & Pick<ShellSetup, 'readOnly'>> = {},
): ShellSetup {
  const grants = withGrants({ ...NO_PROGRAM_GRANTS, write: [project, ...sharedGitFolderOf(project)] }, more);
  const settings = HOOK_SETTINGS.flatMap((name) => [join(project, dirname(name)), join(userFolder, name)]);
  const readOnly = [...new Set([...settings, ...kept].map(realPathOf))].filter(
    (path) => existsSync(path) && grants.write.some((folder) => folder !== path && isWithin(folder, path)),
  );
  return { folder: project, grants, readOnly, env };
}

/** Where a linked worktree keeps its commits. A command can rewrite `.git`, so the repository must point back at it. */
function sharedGitFolderOf(project: string): string[] {
  const pointerIn = (file: string) =>
    entryAt(file)?.isFile()
      ? readSmallFile(file, 4 * KB)
          ?.toString()
          .trim()
      : undefined;
  const named = pointerIn(join(project, '.git'))?.replace(/^gitdir: /, '');
  if (named === undefined) return [];
  const own = realPathOf(resolve(project, named));
  const isLinked = own.endsWith(`/.git/worktrees/${own.split('/').at(-1)}`) && !isWithin(project, own);
  const back = isLinked ? pointerIn(join(own, 'gitdir')) : undefined;
  return back !== undefined && realPathOf(resolve(own, back)) === join(project, '.git')
    ? [dirname(dirname(own))]
    : [];
}
