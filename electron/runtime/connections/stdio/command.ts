import { stat } from 'node:fs/promises';
import { delimiter, dirname, resolve } from 'node:path';
import type { Launch } from '#shared/upstream/server-config.ts';
import { windowsProgram } from '../../../base/paths.ts';
import { UserError } from '../../../base/user-error.ts';
import { findProgram, foldersOfPath, isBareName } from '../../processes/find-program.ts';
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
  const file = await find(launch.command, env.PATH, cwd);
  if (!WINDOWS || !/\.(?:cmd|bat)$/i.test(file)) return { file, args: launch.args, options: { cwd, env } };
  return {
    file: windowsProgram('cmd.exe'),
    args: batchArguments(file, launch.args),
    options: { cwd, env, windowsVerbatimArguments: true },
  };
}

/** Under nvm, `npx` needs the `node` that lies beside it. */
function searchPath(command: string, loginPath: string | undefined): string {
  const folders = [loginPath, process.env.PATH, dirname(command)].flatMap((path) => foldersOfPath(path));
  return [...new Set(folders)].join(delimiter);
}

async function find(command: string, path: string | undefined, cwd: string): Promise<string> {
  const isName = isBareName(command);
  const program = isName ? command : resolve(cwd, command);
  const file = await findProgram(program, { folders: foldersOfPath(path), batchFiles: true });
  if (file !== undefined) return file;

  const cause = isName
    ? `${command} was not found on your PATH`
    : `${command} was not found, or is not executable`;
  const fix = /\s/.test(command)
    ? 'Give the program alone as the command, and the rest as arguments.'
    : 'Install it, or give its full path.';
  throw new UserError(`cannot be started: ${cause}. ${fix}`);
}
