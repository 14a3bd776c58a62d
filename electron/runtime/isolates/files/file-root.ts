import { lstat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { AccessDenied } from '../../../base/access-denied.ts';
import { isWithin, lineageOf, resolveLinks } from '../../../base/paths.ts';
import type { SandboxOptions } from '../contract.ts';

/** `read` follows links. `write` refuses them. `unlink` acts on a link itself, and refuses one on the way. */
export type Use = 'read' | 'write' | 'unlink';

const HOME_SIGN = /^~(?=$|[/\\])/;
const LONGEST_PATH = 4096;
// Through these the host's environment and memory look like ordinary files.
const KERNEL_FOLDERS = process.platform === 'linux' ? ['/proc', '/sys'] : [];

export class OutsideRoot extends AccessDenied {
  /** Resolved. */
  readonly path: string;

  constructor(message: string, path: string) {
    super(message);
    this.path = path;
  }
}

export interface FileRoot {
  path: string;
  /** The resolved path, if the tool may use it so. */
  admit(given: string, use: Use): Promise<string>;
  /** Whether an entry of a folder that was admitted must be left out of listings. */
  hides(path: string): Promise<boolean>;
}

type Folders = Pick<SandboxOptions, 'home' | 'workspace'>;

export async function openFileRoot(folders: Folders, fsBasePath: string | null): Promise<FileRoot> {
  const base = (fsBasePath ?? '.').replace(HOME_SIGN, () => homedir());
  const namedRoot = resolve(folders.workspace, base);
  const [root, home, workspace] = await Promise.all([
    resolveLinks(namedRoot),
    resolveLinks(resolve(folders.home)),
    resolveLinks(resolve(folders.workspace)),
  ]);
  const [homeId, workspaceId] = await Promise.all([identityOf(home), identityOf(workspace)]);

  // By identity as well as by name: letter case, short names and mounts give one folder many names.
  async function isSealed(path: string): Promise<boolean> {
    const lineage = lineageOf(path);
    const ids = await Promise.all(lineage.map(identityOf));
    const depthOf = (folder: string, id: string | undefined) =>
      lineage.findLastIndex((at, depth) => at === folder || (id !== undefined && ids[depth] === id));
    const homeDepth = depthOf(home, homeId);
    return homeDepth >= 0 && depthOf(workspace, workspaceId) <= homeDepth;
  }

  async function holdsOwnFolder(path: string): Promise<boolean> {
    const holders = new Set([home, workspace, resolve(folders.home)].flatMap(lineageOf));
    const [id, ...ids] = await Promise.all([path, ...holders].map(identityOf));
    return id !== undefined && ids.includes(id);
  }

  /** Links above the root, such as /tmp on macOS, are only how the root is named. */
  async function crossesLink(path: string): Promise<boolean> {
    for (const at of lineageOf(path)) {
      const entry = await lstat(at).catch(() => null);
      if (!entry) return false;
      const namesRoot = isWithin(at, namedRoot);
      if (entry.isSymbolicLink() && !namesRoot && (await isInside(at))) return true;
    }
    return false;
  }

  async function isInside(link: string): Promise<boolean> {
    return isWithin(root, await resolveLinks(dirname(link)));
  }

  async function admit(given: string, use: Use): Promise<string> {
    assertPath(given);
    const named = resolve(root, given);
    const outside = describeOutside(given, fsBasePath);
    if (process.platform === 'win32' && isForeignOnWindows(named, [root, namedRoot]))
      throw new AccessDenied(outside);

    const path =
      use === 'unlink'
        ? join(await resolveLinks(dirname(named)), basename(named))
        : await resolveLinks(named);
    const inside = isWithin(root, path);
    if (KERNEL_FOLDERS.some((folder) => isWithin(folder, path)) || (await isSealed(path))) {
      // The same words as for any other path outside, which tell the tool nothing of what is there.
      throw new AccessDenied(
        inside ? `"${given}" is Gatehouse's or the system's own data, which no tool may access.` : outside,
      );
    }
    if (use !== 'read' && (await crossesLink(use === 'unlink' ? dirname(named) : named))) {
      throw new AccessDenied(
        `"${given}" goes through a link, and nothing is changed through a link. Use the real path.`,
      );
    }
    if (!inside) throw new OutsideRoot(outside, path);
    if (use === 'unlink' && (path === root || (await holdsOwnFolder(path)))) {
      throw new AccessDenied(
        `"${given}" is the tool's root or holds Gatehouse's own data, so it cannot be moved or deleted.`,
      );
    }
    return path;
  }

  return {
    path: root,
    admit,
    hides: async (path) =>
      path === home ||
      KERNEL_FOLDERS.includes(path) ||
      (homeId !== undefined && (await identityOf(path)) === homeId),
  };
}

/** For an offline run. It judges paths by their text alone, so the run learns nothing of the real disk. */
export async function openFixtureRoot(fsBasePath: string | null): Promise<FileRoot> {
  const root = resolve('/workspace', (fsBasePath ?? '.').replace(HOME_SIGN, '/home/user'));
  async function admit(given: string, use: Use): Promise<string> {
    assertPath(given);
    const path = resolve(root, given);
    if (!isWithin(root, path)) throw new OutsideRoot(describeOutside(given, fsBasePath), path);
    if (use === 'unlink' && path === root)
      throw new AccessDenied(`"${given}" is the tool's root, so it cannot be moved or deleted.`);
    return path;
  }
  return { path: root, admit, hides: async () => false };
}

function assertPath(given: string): void {
  if (given === '' || given.includes('\0') || given.length > LONGEST_PATH)
    throw new Error(`A path must have 1 to ${LONGEST_PATH} characters, and no null character`);
}

function describeOutside(given: string, fsBasePath: string | null): string {
  return `"${given}" is outside the tool's root, ${fsBasePath ?? 'the workspace'}.`;
}

async function identityOf(path: string): Promise<string | undefined> {
  const entry = await lstat(path, { bigint: true }).catch(() => null);
  return entry && entry.ino !== 0n ? `${entry.dev}:${entry.ino}` : undefined;
}

/** Merely looking at \\server\share sends the user's credentials there, and a colon names a hidden stream. */
function isForeignOnWindows(path: string, roots: string[]): boolean {
  const drive = parse(path).root;
  const known =
    /^[a-z]:/i.test(drive) || roots.some((root) => parse(root).root.toLowerCase() === drive.toLowerCase());
  return !known || path.slice(drive.length).includes(':');
}
