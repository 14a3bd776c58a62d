import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { isWithin, lineageOf } from '../../base/paths.ts';
import { entryAt, realPathOf } from '../../base/real-path.ts';
import { foldersOfPath } from '../processes/find-program.ts';
import type { Command } from './plan.ts';
import { startOf } from './secret-list.ts';

const SCRIPT = /\.(?:[cm]?[jt]s|tsx|py|rb|sh|php|pl|jar|dll)$/i;
const MANIFESTS = ['package.json', 'pyproject.toml', 'setup.py', 'requirements.txt', 'deno.json', 'Gemfile'];
/** Where version managers and installers keep runtimes, under the user's folder. */
const RUNTIMES =
  `.nvm .volta .asdf .fnm .nodenv .pyenv .rbenv .rustup .sdkman .bun/bin .deno/bin .cargo/bin .local/lib
  .local/share/mise .local/share/fnm .local/share/uv .local/share/pipx .local/share/pnpm .local/pipx
  miniconda3 anaconda3 miniforge3 .conda/envs .cache/ms-playwright .cache/puppeteer Library/Caches/ms-playwright`.split(
    /\s+/,
  );
const INTERPRETERS = ['node', 'bun', 'deno', 'python', 'python3', 'ruby', 'perl', 'php', 'java', 'go'];
/** A script's first line is its author's to write, so it may name nothing but an interpreter. */
const FIRST_LINE = /^#! ?(\/\S*\/(?:node|bun|deno|python|pypy|ruby|perl|php)[\d.]*)\s/;
/** Variables that name certificates or code. */
export const PATH_VARIABLE =
  /_CA_?(?:CERTS|BUNDLE|FILE|INFO|PATH)$|CERT(?:_FILE|_DIR)?$|ROOTS_FILE_PATH$|^(?:NODE_|PYTHON|CLASS|LD_LIBRARY_)?PATH$|^(?:JAVA_HOME|VIRTUAL_ENV)$/i;

/**
 * What a program needs just to start, as it names them: its `runtime`, and the `code` of its own package.
 * `mixed` are the parts of the runtime that may hold files of the user's too. No folder that holds one of `tooWide` is among them,
 * and no link is followed that the program could have made.
 */
export function ownFilesOf(
  { file, args, cwd, env }: Command,
  userFolder: string,
  tooWide: string[],
  isWritable: (path: string) => boolean,
): { runtime: string[]; code: string[]; mixed: string[] } {
  const isNarrow = (path: string) => !tooWide.some((wide) => isWithin(realPathOf(path), wide));
  const named = args
    .filter((arg) => arg.includes('/') || SCRIPT.test(arg))
    .map((arg) => resolve(cwd, arg.replace(/^--?[\w-]+=/, '')));
  const interpreters = [
    ...(isWritable(file) ? [] : (FIRST_LINE.exec(startOf(file))?.slice(1) ?? [])),
    // On the PATH these are often links to where they are installed.
    ...['node', 'python3'].flatMap(
      (name) =>
        foldersOfPath(env.PATH)
          .map((folder) => join(folder, name))
          .find((path) => !isWritable(path) && existsSync(path)) ?? [],
    ),
  ];
  const programs = [file, ...interpreters, ...named.filter(isProgram)].filter(
    (path) => !isWritable(path) || realPathOf(path) === path,
  );
  const variables = Object.entries(env).flatMap(([name, value = '']) =>
    PATH_VARIABLE.test(name) ? value.split(delimiter) : [],
  );
  const runtime = [
    ...variables
      .filter((path) => isAbsolute(path))
      .flatMap((path) => [path, ...installedBeside(path, userFolder)]),
    ...programs.flatMap((program) => [
      program,
      ...[program, realPathOf(program)].flatMap((path) => [
        ...installedBeside(dirname(path), userFolder),
        ...modulesAbove(path),
      ]),
    ]),
    ...RUNTIMES.map((path) => join(userFolder, path)),
  ];
  const code = programs
    .map(realPathOf)
    .filter((path) => SCRIPT.test(path) && !path.includes('/node_modules/'))
    .flatMap((script) => packageOf(script, isNarrow));
  const usable = (paths: string[]) =>
    [...new Set(paths)].filter((path) => existsSync(path) && isNarrow(path) && !isWritable(path));
  const mixed = usable(runtime).filter((path) => !isInstallersOwn(realPathOf(path), userFolder));
  return { runtime: usable(runtime), code: usable(code), mixed };
}

/** Some builds of Node keep their libraries beside its folder. */
export function librariesOf(node: string): string[] {
  return [resolve(node, '../../lib')].filter(existsSync);
}

export function isProgram(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (SCRIPT.test(path) || ((stats.mode & 0o111) !== 0 && extname(path) === ''));
  } catch {
    return false;
  }
}

/** A runtime keeps its libraries beside its `bin`, as a Python environment or a downloaded Node does. */
function installedBeside(folder: string, userFolder: string): string[] {
  if (folder.endsWith('/node_modules/.bin')) return [dirname(folder)];
  if (basename(folder) !== 'bin') return [];
  const prefix = dirname(folder);
  const isUsersOwn =
    realPathOf(prefix) === userFolder || basename(prefix) === '.local' || existsSync(join(prefix, '.git'));
  const parts = isUsersOwn
    ? ['bin']
    : ['bin', 'lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg'];
  return parts.map((name) => join(prefix, name));
}

/** Files, and the folders of an installed runtime or of packages, which are too large to search at each start. */
function isInstallersOwn(path: string, userFolder: string): boolean {
  const prefix = dirname(path);
  const isInPrefix =
    /^(?:bin|lib|lib64|libexec|include|share)$/.test(basename(path)) &&
    ![userFolder, join(userFolder, '.local')].includes(prefix) &&
    INTERPRETERS.some((name) => existsSync(join(prefix, 'bin', name)));
  return (
    isInPrefix ||
    !entryAt(path)?.isDirectory() ||
    /\/node_modules(?:\/|$)/.test(path) ||
    RUNTIMES.some((runtime) => isWithin(join(userFolder, runtime), path))
  );
}

function modulesAbove(path: string): string[] {
  return SCRIPT.test(realPathOf(path))
    ? lineageOf(dirname(path)).map((folder) => join(folder, 'node_modules'))
    : [];
}

/** With no manifest, nothing says that the other files in a script's folder are its own, so only the scripts are. */
function packageOf(script: string, isNarrow: (path: string) => boolean): string[] {
  const folder = dirname(script);
  const root = lineageOf(folder).findLast((at) => MANIFESTS.some((name) => existsSync(join(at, name))));
  if (root !== undefined && isNarrow(root)) return [root];
  const siblings = isNarrow(folder) ? readdirSync(folder).filter((name) => SCRIPT.test(name)) : [];
  return [
    script,
    ...siblings.map((name) => join(folder, name)),
    ...(root === undefined ? [] : [join(root, 'package.json')]),
  ];
}
