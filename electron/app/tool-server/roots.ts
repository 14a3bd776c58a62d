import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { Grants } from '#shared/grants.ts';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { linksOnTheWay, realPathOf } from '../../base/real-path.ts';
import { openFileRoot } from '../../runtime/isolates/files/file-root.ts';
import { findSandbox } from '../../runtime/sandbox/availability.ts';
import { holds } from '../../state/settings/workspace.ts';
import { defaultHome, homePaths, resolveHome } from '../../storage/home.ts';

const DATABASE = basename(homePaths('').database);

interface Folders {
  home: string;
  workspace: string;
  packageFolder: string;
}

/** The sandbox holds a tool to its root. This keeps that root away from the package and from Gatehouse's data. */
export class Roots {
  readonly #folders: Folders;
  readonly #searches = new Map<string, Promise<string | undefined>>();

  constructor(folders: Folders) {
    this.#folders = folders;
  }

  /** Why a tool with these grants cannot run here, if it cannot. */
  async problemWith(grants: Grants): Promise<string | undefined> {
    const runsPrograms = grants.commands.length > 0;
    const writes = grants.fileWrite || grants.destructive || runsPrograms;
    if (!writes && !grants.fileRead) return undefined;
    const noSandbox = runsPrograms ? findSandbox().problem : undefined;
    if (noSandbox !== undefined) return `It runs programs, which needs the OS sandbox. ${noSandbox}`;

    const { path: root } = await openFileRoot(this.#folders, grants.fsBasePath);
    const overlap = await this.#overlapOf(root, writes);
    const fix =
      grants.fsBasePath === null
        ? 'Start the server with another --workspace.'
        : 'Give the tool another fsBasePath, and export it again.';
    return overlap && `Its root, ${root}, ${overlap}. ${fix}`;
  }

  async #overlapOf(root: string, writes: boolean): Promise<string | undefined> {
    const { packageFolder } = this.#folders;
    const isHeld = (path: string) => isWithin(root, realPathOf(path)) || holds(root, path);
    if (isHeld(homedir())) return 'holds your whole home folder';
    // A link that the client starts the server through could be pointed at other code.
    const isLaunchHeld = linksOnTheWay(resolve(process.argv[1] ?? packageFolder)).some((link) =>
      isWithin(root, link),
    );
    if (writes && (isHeld(packageFolder) || holds(packageFolder, root) || isLaunchHeld))
      return "overlaps this server's package, which no tool may change";
    if (writes && isHeld(process.execPath)) return 'holds the Node that runs this server';

    const data =
      [defaultHome(), resolveHome()].find((home) => isHeld(home) || holds(home, root)) ??
      lineageOf(root).find((folder) => existsSync(join(folder, DATABASE))) ??
      (await this.#search(root));
    return data && `overlaps the Gatehouse data folder ${data}, which no tool may access`;
  }

  #search(root: string): Promise<string | undefined> {
    const search = this.#searches.get(root) ?? findDataFolder(root);
    this.#searches.set(root, search);
    return search;
  }
}

/** A client seldom passes GATEHOUSE_HOME on, so a data folder in another place is known by its database. */
async function findDataFolder(root: string): Promise<string | undefined> {
  const folders = [root];
  for (const folder of folders)
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name === DATABASE) return folder;
      if (entry.isDirectory() && !['node_modules', '.git'].includes(entry.name))
        folders.push(join(folder, entry.name));
    }
  return undefined;
}
