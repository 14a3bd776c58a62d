import {
  existsSync,
  lstatSync,
  readlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
  chmodSync,
} from 'node:fs';
import { join } from 'node:path';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { entryAt } from '../../base/real-path.ts';
import { SYSTEM_FOLDERS, type SandboxPlan } from './plan.ts';

interface Mount {
  path: string;
  args: string[];
  /** Made read-only once all that lies in it is mounted. */
  isClosedLast?: boolean;
}

/** No namespace is shared and no capability is kept, also for root. It all ends with the process that started it. */
const ISOLATION = ['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent'];

/**
 * bubblewrap's arguments for a plan. `scratch` is a folder of the host's, for the files that stand in for hidden ones.
 * `links` are the other names under which the program knows granted paths.
 */
export function bubblewrapArguments(
  plan: SandboxPlan,
  { scratch = '', links = new Map<string, string>(), whileOpen = [] as string[] } = {},
): string[] {
  const { readOnly = [] } = plan;
  const granted = [...plan.read, ...plan.write];
  const mounts = [
    ...SYSTEM_FOLDERS.filter(existsSync).map(systemMount),
    { path: '/tmp', args: ['--tmpfs', '/tmp'] },
    ...emptyParentsInTmp(granted),
    ...plan.read.map((path) => ({ path, args: ['--ro-bind-try', path, path] })),
    ...plan.write.map((path) => ({
      path,
      args: ['--bind', path, path, ...pinParents(path, [...plan.hidden, ...readOnly])],
    })),
    ...readOnly.map((path) => ({ path, args: ['--ro-bind-try', path, path] })),
    ...Array.from(links, ([path, target]) => ({ path, args: ['--symlink', target, path] })),
    ...plan.hidden.flatMap((path, index) => cover(path, join(scratch, String(index)))),
  ].toSorted((a, b) => lineageOf(a.path).length - lineageOf(b.path).length);
  return [
    ...ISOLATION,
    ...(plan.hasDirectNetwork ? ['--share-net'] : []),
    '--dev',
    '/dev',
    '--proc',
    '/proc',
    ...mounts.flatMap(({ args }) => args),
    ...whileOpen,
    // Root needs no capability to write the kernel's settings.
    '--ro-bind',
    '/proc/sys',
    '/proc/sys',
    ...mounts.flatMap(({ path, isClosedLast }: Mount) => (isClosedLast ? ['--remount-ro', path] : [])),
    '--remount-ro',
    '/',
  ];
}

function systemMount(path: string): Mount {
  return {
    path,
    args: lstatSync(path).isSymbolicLink()
      ? ['--symlink', readlinkSync(path), path]
      : ['--ro-bind', path, path],
  };
}

/** In the program's own /tmp, a write beside a granted folder would seem to work and then vanish. */
function emptyParentsInTmp(granted: string[]): Mount[] {
  const tops = granted.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  return [...new Set(tops)]
    .filter((top) => !granted.some((path) => isWithin(path, top)))
    .map((path) => ({ path, args: ['--tmpfs', path], isClosedLast: true }));
}

/**
 * A folder that is a mount point cannot be renamed, so a secret cannot be carried to where nobody looks for it.
 * The granted folder is then mounted over them again, or no file could be moved from one to another.
 */
function pinParents(folder: string, hidden: string[]): string[] {
  const parents = new Set(hidden.flatMap((path) => lineageOf(path).slice(0, -1)));
  const pins = [...parents].filter((parent) => parent !== folder && isWithin(folder, parent));
  return pins.length === 0 ? [] : [...pins.flatMap((pin) => ['--bind', pin, pin]), '--bind', folder, folder];
}

/** A file's stand-in has its size and time, so that git takes a tracked one for unchanged and does not read it. */
function cover(path: string, standIn: string): Mount[] {
  const stats = entryAt(path);
  if (!stats) return [];
  if (stats.isDirectory()) return [{ path, args: ['--perms', '0111', '--tmpfs', path], isClosedLast: true }];
  writeFileSync(standIn, '');
  truncateSync(standIn, stats.size);
  utimesSync(standIn, stats.atime, stats.mtime);
  chmodSync(standIn, stats.mode & 0o100);
  return [{ path, args: ['--ro-bind', standIn, path] }];
}
