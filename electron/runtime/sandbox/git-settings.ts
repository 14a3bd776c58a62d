import { execFile } from 'node:child_process';
import { basename, isAbsolute } from 'node:path';
import { promisify } from 'node:util';
import { MB } from '#shared/limits.ts';
import { isWithin } from '../../base/paths.ts';
import { readSmallFile } from '../../base/read-small-file.ts';
import { realPathOf } from '../../base/real-path.ts';
import { atEntry } from '../pinned-folder.ts';
import type { Machine } from './make-plan.ts';

/** Who commits, and how. The rest of the user's configuration can hold tokens, or name programs that are not in there. */
const GIT_SETTINGS = String.raw`^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|excludesfile)|pull\.(rebase|ff)|push\.(default|autosetupremote))$`;

/** The texts of git's global `config` and `ignore` files in a sandbox. `secrets` are the files that it hides. */
export async function gitFilesFor(
  project: string,
  secrets: string[],
  machine: Machine,
): Promise<{ config: string; ignore: string }> {
  const { 'core.excludesfile': ignoreFile = '~/.config/git/ignore', ...settings } =
    await userGitSettings(project);
  // With less to compare, git takes the stand-in of a hidden file for the file itself.
  if (secrets.length > 0)
    Object.assign(settings, { 'core.checkstat': 'minimal', 'core.trustctime': 'false' });
  const config = Object.entries(settings).map(
    ([key, value]) => `[${key.replace('.', ']\n\t')} = ${JSON.stringify(value)}\n`,
  );
  // Or `git add -A` would stop at a file that it cannot read.
  const names = new Set(secrets.map((path) => basename(path).replace(/[^\w.-]/g, '\\$&')));
  const ignored = [await userIgnoreList(ignoreFile, machine), ...names];
  return { config: config.join(''), ignore: `${ignored.join('\n')}\n` };
}

/** The file often lies among dotfiles that a program can write, so it may have become a link to any other. */
async function userIgnoreList(
  named: string,
  { userFolder, dataFolder, secretList }: Machine,
): Promise<string> {
  const expanded = named.replace(/^~/, () => userFolder);
  if (!isAbsolute(expanded)) return '';
  const path = realPathOf(expanded);
  const isIgnoreList = /ignore|exclude/i.test(basename(path));
  if (!isIgnoreList || isWithin(dataFolder, path) || secretList.holding(path) !== undefined) return '';
  const bytes = await atEntry(path, async (entry) => readSmallFile(entry, MB)).catch(() => undefined);
  return bytes?.toString() ?? '';
}

async function userGitSettings(project: string): Promise<Record<string, string>> {
  const args = ['-C', project, 'config', '--global', '--includes', '--null', '--get-regexp', GIT_SETTINGS];
  // It fails where git is not installed, or has no settings.
  const { stdout } = await promisify(execFile)('git', args, { timeout: 5000 }).catch(() => ({ stdout: '' }));
  return Object.fromEntries(
    Array.from(stdout.matchAll(/([^\0\n]+)\n([^\0]*)/g), ([, key = '', value = '']) => [key, value]),
  );
}
