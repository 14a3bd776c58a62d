import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { placesIn, wordsOf } from '#shared/argument-places.ts';
import type { Boundary, IsFolder } from '#shared/boundary.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import { isWithin } from '../../base/paths.ts';
import { realPathOf } from '../../base/real-path.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';

const LONGEST_PATH = 4096;
const ABOUT_FOLDERS =
  /\b(?:git|clone|checkout|worktree|repos?|repository|project|folder|dir|directory|mkdir)\b/;

/** Where a path leads on this disk. A relative one has a reading for each folder that a tool may start it from. */
export interface RealPath {
  start: string | null;
  real: string;
}

/** Reads the paths in a call's arguments as the disk has them now, with links followed. */
export class CallPaths {
  readonly #serversFolder: string;
  readonly #workspace: { path: string };

  constructor(serversFolder: string, workspace: { path: string }) {
    this.#serversFolder = serversFolder;
    this.#workspace = workspace;
  }

  ofCall(tool: RunnableTool, args: Arguments): RealPath[] {
    const places = [...placesIn(args)].filter(
      ({ role, text }) => role === 'file' || role === 'folder' || (role === 'repository' && isWhole(text)),
    );
    // As `git add` takes its files from the repository that the same call names.
    const given = places.filter(({ role, text }) => role !== 'file' && isWhole(text));
    return places.flatMap(({ text }) => [
      ...this.#read(tool, text),
      ...(isWhole(text) ? [] : given.map((folder) => readWhole(folder.text + sep + text))),
    ]);
  }

  ofBoundary(tool: RunnableTool, boundary: Boundary): RealPath[] {
    return boundary.flatMap(({ kind, value }) => {
      if (kind === 'repository') return this.#read(tool, isWhole(value) ? value : '');
      return kind === 'folder' ? this.#read(tool, value) : [];
    });
  }

  /** Where the boundary's folders lead, for those that are not where they seem to be. */
  linkedFolders(tool: RunnableTool, boundary: Boundary): string[] {
    const linked = boundary.flatMap((aim) => {
      const path = aim.kind === 'repository' && !isWhole(aim.value) ? '' : expand(aim.value);
      return this.ofBoundary(tool, [aim]).filter(
        ({ start, real }) => real !== resolve(start === null ? '' : readWhole(start).real, path),
      );
    });
    return [...new Set(linked.map(({ real }) => real))];
  }

  /** What is not on this disk may be a folder yet to be made, unless it is named like a file and the tool takes files. */
  isFolderFor(tool: RunnableTool): IsFolder {
    const words = wordsOf(tool.listing.name);
    const takesFolders = ABOUT_FOLDERS.test(words) && !/\bfiles?$/.test(words);
    return (path) => {
      const found = this.#read(tool, path).flatMap(({ real }) => isFolderOnDisk(real) ?? []);
      return found.length > 0 ? found.includes(true) : takesFolders || /^(?:\.git)?$/.test(extname(path));
    };
  }

  /** Where it may start a relative path. */
  startsOf(tool: RunnableTool): string[] {
    return tool.source === 'local'
      ? [resolve(this.#workspace.path, expand(tool.grants?.fsBasePath ?? '.'))]
      : [join(this.#serversFolder, tool.source), ...(tool.folders ?? [])];
  }

  /** The user's folders that it was granted for writing. All of the home folder is too much to snapshot. */
  writableBy(tool: RunnableTool): string[] {
    const { fileWrite, destructive, commands } = tool.grants ?? {};
    if (fileWrite || destructive || commands) return this.startsOf(tool).map((start) => realPathOf(start));
    const { write = [], isConfined } = tool.machine ?? {};
    return write.filter((path) => isConfined === true || path !== realPathOf(homedir()));
  }

  /** A sandboxed server's private home, where it may keep the user's data. A browser's holds only its caches. */
  homeOf({ machine, source, client }: RunnableTool): string[] {
    return machine?.isConfined === true && !machine.isBrowser && !client
      ? [join(this.#serversFolder, source)]
      : [];
  }

  #read(tool: RunnableTool, path: string): RealPath[] {
    if (isWhole(path)) return [readWhole(path)];
    return this.startsOf(tool).map((start) => ({ start, real: readWhole(start + sep + path).real }));
  }
}

/** Inside one of the folders, and not in or at a hidden entry of it. */
export function liesIn(folders: RealPath[], { start, real }: RealPath): boolean {
  return folders.some(
    (folder) =>
      (folder.start === null || folder.start === start) &&
      isWithin(folder.real, real) &&
      !relative(folder.real, real)
        .split(sep)
        .some((name) => name.startsWith('.')),
  );
}

function expand(path: string): string {
  return path.replace(/^(?:~|\$\{HOME\})(?=$|[/\\])/, () => homedir());
}

function isWhole(path: string): boolean {
  return isAbsolute(expand(path));
}

function readWhole(path: string): RealPath {
  return { start: null, real: mayLookAt(path) ? realPathOf(expand(path)) : path };
}

/** On Windows, looking at \\server\share would send the user's credentials there. */
function mayLookAt(path: string): boolean {
  return path.length <= LONGEST_PATH && !(process.platform === 'win32' && /^[/\\]{2}/.test(path));
}

/** Undefined if nothing is there. */
function isFolderOnDisk(path: string): boolean | undefined {
  try {
    return mayLookAt(path) ? statSync(path).isDirectory() : undefined;
  } catch {
    return undefined;
  }
}
