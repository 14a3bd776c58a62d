import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** The system's sandbox program, or why there is none and how to get it. */
export type Availability =
  | { program: string; problem?: undefined }
  | { program?: undefined; problem: string };

const SEATBELT = '/usr/bin/sandbox-exec';
const INSTALL = 'Install it with "sudo apt install bubblewrap" (or dnf, or pacman), then restart Gatehouse.';
/** Ubuntu's profile covers /usr/bin/bwrap alone, so a copy from conda-forge will not do. From 25.04 it is loaded by default. */
const ALLOW_NAMESPACES =
  'On Ubuntu 24.04, run "sudo apt install bubblewrap apparmor-profiles && sudo cp ' +
  '/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r ' +
  '/etc/apparmor.d/bwrap-userns-restrict". On later releases, "sudo apt install bubblewrap" is enough. ' +
  'Elsewhere, enable unprivileged user namespaces. Then restart Gatehouse.';

const found = new Map<string, Availability>();

/** Runs a real sandboxed command, once, since a program that is installed may still be refused its namespaces. */
export function findSandbox(): Availability {
  const key = `${process.env.PATH} ${process.env.GATEHOUSE_BWRAP}`;
  const availability = found.get(key) ?? probe();
  found.set(key, availability);
  return availability;
}

export function hasOsSandbox(): boolean {
  return findSandbox().problem === undefined;
}

function probe(): Availability {
  if (process.platform === 'darwin')
    return tryToRun(SEATBELT, ['-p', '(version 1)(allow default)(deny network*)', '/usr/bin/true'], '');
  if (process.platform !== 'linux') return { problem: 'Gatehouse has no OS sandbox for this system.' };
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const program =
    process.env.GATEHOUSE_BWRAP ?? folders.map((folder) => join(folder, 'bwrap')).find(existsSync);
  if (program === undefined) return { problem: `bubblewrap is not installed. ${INSTALL}` };
  const mounts = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
  return tryToRun(
    program,
    ['--unshare-all', '--unshare-user', ...mounts, '/bin/sh', '-c', ':'],
    ALLOW_NAMESPACES,
  );
}

function tryToRun(program: string, args: string[], fix: string): Availability {
  const { status, stderr, error } = spawnSync(program, args, { env: {}, encoding: 'utf8', timeout: 20_000 });
  if (status === 0) return { program };
  const cause = error?.message ?? (stderr.trim().split('\n')[0] || `exit code ${status}`);
  return { problem: `${program} cannot make a sandbox here (${cause}). ${fix}`.trim() };
}
