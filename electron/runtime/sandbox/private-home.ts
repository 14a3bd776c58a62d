import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { isWithin, outermost } from '../../base/paths.ts';
import type { Setup } from './helper/setup.ts';
import type { Layout, Program } from './make-plan.ts';

/** Who commits, and how. The rest of the user's configuration can hold tokens, or name programs that are not in there. */
const GIT_SETTINGS = String.raw`^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|excludesfile)|pull\.(rebase|ff)|push\.(default|autosetupremote))$`;
const REPLACED_VARIABLE =
  /^(?:XDG_(?:CONFIG|DATA|CACHE|STATE)_HOME|(?:NPM_CONFIG_|PIP_)?(?:HTTPS?_|ALL_|NO_?)?PROXY)$/i;

/** The files of a program's own home folder that Gatehouse keeps up to date. */
export async function homeSetupOf(
  { own, grants }: Program,
  layout: Layout,
  hidden: string[],
  userFolder: string,
): Promise<Omit<Setup, 'listeners'>> {
  if (grants.wide) return { files: [], links: [] };
  // So that ~/project, and a version manager's shims, lead where they do outside.
  const links = outermost(
    [...layout.read, ...layout.changeable].filter(
      (path) => path !== userFolder && isWithin(userFolder, path),
    ),
  ).map((path): [string, string] => [join(own.home, relative(userFolder, path)), path]);
  const [project] = layout.changeable;
  if (project === undefined) return { files: [], links };

  const { 'core.excludesfile': ignoreFile = '~/.config/git/ignore', ...settings } =
    await userGitSettings(project);
  // With less to compare, git takes the stand-in of a hidden file for the file itself.
  if (hidden.length > 0) Object.assign(settings, { 'core.checkstat': 'minimal', 'core.trustctime': 'false' });
  const config = Object.entries(settings).map(
    ([key, value]) => `[${key.replace('.', ']\n\t')} = ${JSON.stringify(value)}\n`,
  );
  // Or `git add -A` would stop at a file that it cannot read.
  const secrets = hidden.filter((path) => layout.searched.some((folder) => isWithin(folder, path)));
  const ignored = [
    await readFile(
      ignoreFile.replace(/^~/, () => userFolder),
      'utf8',
    ).catch(() => ''),
    ...new Set(secrets.map((path) => basename(path).replace(/[^\w.-]/g, '\\$&'))),
  ];
  const folder = join(own.home, '.config/git');
  return {
    links,
    files: [
      [join(folder, 'config'), config.join('')],
      [join(folder, 'ignore'), `${ignored.join('\n')}\n`],
    ],
  };
}

async function userGitSettings(project: string): Promise<Record<string, string>> {
  const args = ['-C', project, 'config', '--global', '--includes', '--null', '--get-regexp', GIT_SETTINGS];
  // It fails where git is not installed, or has no settings.
  const { stdout } = await promisify(execFile)('git', args, { timeout: 5000 }).catch(() => ({ stdout: '' }));
  return Object.fromEntries(
    Array.from(stdout.matchAll(/([^\0\n]+)\n([^\0]*)/g), ([, key = '', value = '']) => [key, value]),
  );
}

/** The program's variables, pointed at its own folders and its proxy. */
export function environmentOf(
  { command, own, grants }: Program,
  temp: string,
  proxyPort: number,
): NodeJS.ProcessEnv {
  if (grants.wide) return { ...command.env, TMPDIR: temp };
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const proxies = ['http_proxy', 'https_proxy', 'all_proxy', 'npm_config_proxy', 'npm_config_https_proxy'];
  return {
    ...Object.fromEntries(Object.entries(command.env).filter(([name]) => !REPLACED_VARIABLE.test(name))),
    ...Object.fromEntries(
      proxies.flatMap((name) => [
        [name, proxy],
        [name.toUpperCase(), proxy],
      ]),
    ),
    // Chromium's way to say that loopback goes through the proxy too. To other programs it names no host.
    no_proxy: '<-loopback>',
    NODE_USE_ENV_PROXY: '1',
    npm_config_update_notifier: 'false',
    HOME: own.home,
    TMPDIR: temp,
  };
}
