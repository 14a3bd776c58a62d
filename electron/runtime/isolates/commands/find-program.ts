import { access, constants, realpath, stat } from 'node:fs/promises';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { isWithin, resolveLinks } from '../../../base/paths.ts';

/** The host's PATH without relative entries, and without any inside folders where tools put files. */
export async function trustedPath(untrusted: string[]): Promise<string[]> {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const resolved = await Promise.all(folders.map(resolveLinks));
  return resolved.filter((folder) => !untrusted.some((root) => isWithin(root, folder)));
}

export async function findProgram(program: string, folders: string[], untrusted: string[]): Promise<string> {
  const exact = isAbsolute(program);
  if (!exact && basename(program) !== program) {
    throw new Error(
      `Name "${program}" by its absolute path: a relative one would run whatever file is there`,
    );
  }
  // Windows runs .bat and .cmd files through a shell.
  const endings = process.platform === 'win32' && !/\.(?:exe|com)$/i.test(program) ? ['.exe', '.com'] : [''];
  for (const stem of exact ? [program] : folders.map((folder) => join(folder, program))) {
    for (const candidate of endings.map((ending) => stem + ending)) {
      const real = await executableAt(candidate);
      if (real !== undefined && (exact || !untrusted.some((root) => isWithin(root, real)))) return candidate;
    }
  }
  throw new Error(
    exact
      ? `${program} is not a program that can be run`
      : `${program} is not on PATH outside the tool's root. Install it, or name it by its absolute path`,
  );
}

async function executableAt(path: string): Promise<string | undefined> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile() ? await realpath(path) : undefined;
  } catch {
    return undefined;
  }
}
