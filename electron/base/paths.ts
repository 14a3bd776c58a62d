import { realpath } from 'node:fs/promises';
import { basename, dirname, join, sep, win32 } from 'node:path';

/** For resolved paths. Exact, so a spelling that the disk did not confirm counts as outside. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** From the top of the disk down to the path itself. */
export function lineageOf(path: string): string[] {
  const lineage = [path];
  for (let at = path; dirname(at) !== at; at = dirname(at)) lineage.push(dirname(at));
  return lineage.toReversed();
}

/** Resolves the links in as much of an absolute path as exists. */
export async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    return dirname(path) === path ? path : join(await resolveLinks(dirname(path)), basename(path));
  }
}

export function windowsProgram(name: string): string {
  return win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

/** Without those that lie in another. */
export function outermost(paths: string[]): string[] {
  const unique = [...new Set(paths)];
  return unique.filter((path) => !unique.some((other) => other !== path && isWithin(other, path)));
}
