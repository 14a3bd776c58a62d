import { access, constants, stat } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Launch } from '#shared/upstream/server-config.ts';
import { windowsProgram } from '../../../base/paths.ts';
import { UserError } from '../../../base/user-error.ts';
import { batchArguments } from './batch-arguments.ts';

export type StdioLaunch = Extract<Launch, { transport: 'stdio' }>;

const WINDOWS = process.platform === 'win32';
/** What programs need to find their own files. None of it is a credential. */
const BASE = WINDOWS
  ? [
      'APPDATA',
      'COMSPEC',
      'HOMEDRIVE',
      'HOMEPATH',
      'LOCALAPPDATA',
      'PATHEXT',
      'PROCESSOR_ARCHITECTURE',
      'PROGRAMDATA',
      'PROGRAMFILES',
      'PROGRAMFILES(X86)',
      'SYSTEMDRIVE',
      'SYSTEMROOT',
      'TEMP',
      'TMP',
      'USERNAME',
      'USERPROFILE',
      'WINDIR',
    ]
  : ['HOME', 'LANG', 'LOGNAME', 'SHELL', 'TMPDIR', 'USER'];

/** What to spawn for a launch, or why it cannot be. */
export async function commandFor(launch: StdioLaunch, loginPath: string | undefined) {
  const cwd = launch.cwd ?? process.cwd();
  if (!(await stat(cwd).catch(() => null))?.isDirectory())
    throw new UserError(
      `cannot be started: its working folder, ${cwd}, does not exist. Create it, or choose another.`,
    );

  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(BASE.map((name) => [name, process.env[name]])),
    ...(WINDOWS && { NODEFAULTCURRENTDIRECTORYINEXEPATH: '1' }),
    PATH: searchPath(launch.command, loginPath),
    ...Object.fromEntries(launch.env.map(({ name, value }) => [WINDOWS ? name.toUpperCase() : name, value])),
  };
  const file = await find(launch.command, env.PATH ?? '', cwd);
  if (!WINDOWS || !/\.(?:cmd|bat)$/i.test(file)) return { file, args: launch.args, options: { cwd, env } };
  return {
    file: windowsProgram('cmd.exe'),
    args: batchArguments(file, launch.args),
    options: { cwd, env, windowsVerbatimArguments: true },
  };
}

/** Under nvm, `npx` needs the `node` that lies beside it. A relative entry would run files that an agent wrote. */
function searchPath(command: string, loginPath = ''): string {
  const folders = [
    ...loginPath.split(delimiter),
    ...(process.env.PATH ?? '').split(delimiter),
    dirname(command),
  ];
  return [...new Set(folders.filter((folder) => isAbsolute(folder)))].join(delimiter);
}

async function find(command: string, path: string, cwd: string): Promise<string> {
  const isName = basename(command) === command;
  const folders = path.split(delimiter).filter((folder) => isAbsolute(folder));
  const stems = isName ? folders.map((folder) => join(folder, command)) : [resolve(cwd, command)];
  const endings =
    WINDOWS && !/\.(?:exe|com|cmd|bat)$/i.test(command) ? ['.exe', '.com', '.cmd', '.bat'] : [''];
  for (const file of stems.flatMap((stem) => endings.map((ending) => stem + ending)))
    if (await isProgram(file)) return file;

  const cause = isName
    ? `${command} was not found on your PATH`
    : `${command} was not found, or is not executable`;
  const fix = /\s/.test(command)
    ? 'Give the program alone as the command, and the rest as arguments.'
    : 'Install it, or give its full path.';
  throw new UserError(`cannot be started: ${cause}. ${fix}`);
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}
