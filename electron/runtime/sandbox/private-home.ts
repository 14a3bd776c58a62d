import { join, relative } from 'node:path';
import { isWithin, outermost } from '../../base/paths.ts';
import { gitFilesFor } from './git-settings.ts';
import type { Setup } from './helper/setup.ts';
import type { Layout, Machine, Program } from './make-plan.ts';

/** The files of a program's own home folder that Gatehouse keeps up to date. */
export async function homeSetupOf(
  { own, grants }: Program,
  layout: Layout,
  hidden: string[],
  machine: Machine,
): Promise<Omit<Setup, 'listeners'>> {
  if (grants.wide) return { files: [], links: [] };
  const { userFolder } = machine;
  // So that ~/project, and a version manager's shims, lead where they do outside.
  const links = outermost(
    [...layout.read, ...layout.changeable].filter(
      (path) => path !== userFolder && isWithin(userFolder, path),
    ),
  ).map((path): [string, string] => [join(own.home, relative(userFolder, path)), path]);
  const [project] = layout.changeable;
  if (project === undefined) return { files: [], links };

  const secrets = hidden.filter((path) => layout.searched.some((folder) => isWithin(folder, path)));
  const files = Object.entries(await gitFilesFor(project, secrets, machine));
  return { links, files: files.map(([name, text]) => [join(own.home, '.config/git', name), text]) };
}
