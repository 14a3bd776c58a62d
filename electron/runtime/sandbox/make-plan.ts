import { existsSync, mkdirSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import type { ProgramGrants } from '#shared/program-grants.ts';
import { isWithin, outermost } from '../../base/paths.ts';
import { linksOnTheWay, realPathOf } from '../../base/real-path.ts';
import { homePaths } from '../../storage/home.ts';
import { librariesOf, ownFilesOf } from './own-files.ts';
import { SYSTEM_FOLDERS, type Command, type SandboxPlan } from './plan.ts';
import type { SecretList } from './secret-list.ts';
import { protectedPlacesIn } from './user-folder.ts';

/** A program to run in a sandbox. */
export interface Program {
  command: Command;
  grants: ProgramGrants;
  /** Real paths in its writable folders that it may only read. */
  readOnly?: string[];
  /** Folders of its own in Gatehouse's data folder. `home` and `temp` are writable. */
  own: { home: string; temp: string; read?: string[]; write?: string[] };
}

export interface Machine {
  userFolder: string;
  dataFolder: string;
  secretList: SecretList;
  /** Node and the helper, which run in each sandbox first. */
  helperFiles: string[];
  /** The script that makes an older Node's fetch use the proxy. */
  preload: string;
}

/** A plan before the secrets in its folders are known. */
export interface Layout extends Omit<SandboxPlan, 'hidden'> {
  /** The folders that may hold the user's files, and so are searched for secrets. */
  searched: string[];
  /** The granted folders that it can write. */
  changeable: string[];
  /** Protected paths that it can write outside those. */
  watched: string[];
  readOnly: string[];
  /** The secrets that it was granted by name. */
  shown: string[];
  /** Other names by which it knows its paths, with where they lead. */
  links: Map<string, string>;
}

export function layoutOf({ command, grants, own, readOnly = [] }: Program, machine: Machine): Layout {
  const { userFolder, dataFolder, secretList } = machine;
  const ownWrite = [own.home, own.temp, ...(own.write ?? [])].map((path) => {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return realPathOf(path);
  });
  const isShared = (path: string) =>
    !isWithin(dataFolder, path) || isWithin(homePaths(dataFolder).workspace, path);
  // A grant was given for a real path. If that is a link now, a program may have put it there.
  const isAsGranted = (path: string) => isShared(path) && existsSync(path) && realPathOf(path) === path;
  const shown = grants.secretFiles.filter(isAsGranted);
  const isOpen = (path: string) => {
    const secret = secretList.holding(path);
    return secret === undefined || shown.some((named) => isWithin(named, path));
  };
  const withWorkspace = (path: string) =>
    isWithin(path, dataFolder) ? [path, homePaths(dataFolder).workspace] : [path];
  const usable = (paths: string[]) =>
    paths.flatMap(withWorkspace).filter((path) => isAsGranted(path) && isOpen(path));
  const [grantedRead, grantedWrite] = [usable(grants.read), usable(grants.write)];

  // A fetched package was writable to its install scripts.
  const writable = [...ownWrite, ...(own.read ?? []).map(realPathOf), ...grants.write];
  const isWritable = (path: string) =>
    [...linksOnTheWay(path), realPathOf(path)].some((step) =>
      writable.some((folder) => isWithin(folder, step)),
    );
  const { runtime, code, mixed } = ownFilesOf(
    command,
    userFolder,
    [userFolder, dataFolder, '/tmp'],
    isWritable,
  );
  const realOf = (paths: string[]) => paths.map(realPathOf).filter((path) => isShared(path) && isOpen(path));
  const [realRuntime, realCode] = [realOf(runtime), realOf(code)];
  const libraries = realOf(librariesOf(machine.helperFiles[0] ?? ''));
  const isWide = grants.wide;
  const wide = isWide
    ? [userFolder, ...realCode, ...realRuntime.filter((path) => path.endsWith('/node_modules'))]
    : [];

  // The data folder is hidden whole, so what lies in it needs a mount of its own.
  const merged = (paths: string[]) =>
    [true, false].flatMap((isInData) =>
      outermost(paths.filter((path) => isWithin(dataFolder, path) === isInData)),
    );
  const write = [...merged([...grantedWrite, ...wide]), ...ownWrite];
  const isCovered = (path: string) => [...SYSTEM_FOLDERS, ...write].some((folder) => isWithin(folder, path));
  const read = merged([
    ...grantedRead,
    ...realCode,
    ...realRuntime,
    ...shown,
    ...machine.helperFiles,
    machine.preload,
    ...libraries,
    ...resolverFiles(isWide),
  ])
    .filter((path) => !isCovered(path))
    .concat((own.read ?? []).map(realPathOf));

  const mounted = [...SYSTEM_FOLDERS, ...read, ...write];
  const named = [
    ...runtime,
    own.home,
    ...(own.read ?? []),
    command.cwd,
    ...command.args,
    ...Object.values(command.env),
  ];
  const aliases = named.filter(
    (path): path is string =>
      path !== undefined &&
      isAbsolute(path) &&
      path === path.replace(/\/\.{0,2}(?:\/|$)/, '') &&
      !mounted.some((folder) => isWithin(folder, path) || isWithin(path, folder)) &&
      mounted.some((folder) => isWithin(folder, realPathOf(path))),
  );
  const mayHoldSecrets = [
    ...realOf(mixed),
    ...libraries.filter((path) => dirname(path) === userFolder),
  ].filter((path) => !SYSTEM_FOLDERS.some((folder) => isWithin(folder, path)));
  const isLeftOut = (path: string) =>
    [dataFolder, ...grantedWrite].some((folder) => isWithin(folder, path)) ||
    (!isOpen(path) && existsSync(path));
  return {
    ...(isWide ? protectedPlacesIn(userFolder, isLeftOut) : { readOnly, watched: [] }),
    read,
    write,
    hasDirectNetwork: isWide,
    // One that lies in another is listed too, since the search of the outer one may pass it over.
    searched: [...new Set([...grantedRead, ...grantedWrite, ...realCode, ...mayHoldSecrets])],
    changeable: grantedWrite,
    shown,
    links: new Map(outermost(aliases).map((path) => [path, realPathOf(path)])),
  };
}

function resolverFiles(hasDirectNetwork: boolean): string[] {
  return hasDirectNetwork ? [realPathOf('/etc/resolv.conf')] : [];
}
