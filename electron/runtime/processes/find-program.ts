import { access, constants, stat } from 'node:fs/promises';
import { basename, delimiter, isAbsolute, join } from 'node:path';

interface Search {
  folders: string[];
  /** Also finds Windows' .cmd and .bat files, which only a shell can run. */
  batchFiles?: boolean;
  /** The search goes on past a program that this rejects. */
  accept?: (file: string) => Promise<boolean>;
}

/** A relative entry is left out, since it would run files that an agent wrote. */
export function foldersOfPath(path = ''): string[] {
  return path.split(delimiter).filter((folder) => isAbsolute(folder));
}

export function isBareName(program: string): boolean {
  return basename(program) === program;
}

/** `program` is a bare name or an absolute path. Unlike `which` on Windows, this never tries the current folder. */
export async function findProgram(program: string, search: Search): Promise<string | undefined> {
  const { folders, batchFiles = false, accept } = search;
  const known = batchFiles ? ['.exe', '.com', '.cmd', '.bat'] : ['.exe', '.com'];
  const hasExtension = known.some((extension) => program.toLowerCase().endsWith(extension));
  const extensions = process.platform === 'win32' && !hasExtension ? known : [''];
  const stems = isAbsolute(program) ? [program] : folders.map((folder) => join(folder, program));
  for (const file of stems.flatMap((stem) => extensions.map((extension) => stem + extension)))
    if ((await isExecutable(file)) && (!accept || (await accept(file)))) return file;
  return undefined;
}

async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}
