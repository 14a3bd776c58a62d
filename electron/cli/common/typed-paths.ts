import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import type { Setting } from '#shared/upstream/server-config.ts';

const STARTS_WITH_DOTS = /^\.\.?(?=$|[\\/:])/;
const PATH_NAME = /(?:path|file|dir|directory|folder)$/i;
/** Their first word is a subcommand or a package, even if a folder here has that name. */
const RUNNER = /^(?:npx|npm|pnpm|pnpx|yarn|bunx?|deno|uvx?|pipx|poetry|go|cargo|dotnet)(?:\.\w+)?$/i;
const BEFORE_A_NAME = /^(?:-m|run|exec|dlx|x|tool|--from|--with|--package|--transport)$/;
/** The rest of their arguments are paths in a container or on another machine. */
const RUNS_ELSEWHERE = /^(?:docker|podman|ssh|kubectl|wsl)(?:\.exe)?$/i;
const TAKES_LOCAL_PATH = /^(?:-[vfiF]|--(?:volume|mount|env-file|file|kubeconfig))$/;
const CHANGES_FOLDER = /^(?:-C|--(?:directory|cwd|prefix))$/;

interface Program {
  command: string;
  args: string[];
  env: Setting[];
}

/** Makes the relative paths that were typed in `folder` absolute, so that they hold wherever the program runs. */
export function withAbsolutePaths({ command, args, env }: Program, folder: string): Program {
  const program = basename(command);
  const isRunner = RUNNER.test(program);
  const firstWord = isRunner ? args.findIndex((argument) => !argument.startsWith('-')) : -1;
  let movedOn = false;

  function argumentOf(argument: string, index: number): string {
    const [, ownName, ownValue] = /^([\w.-]+)=(.+)$/s.exec(argument) ?? [];
    const [name, value] = [ownName ?? args[index - 1] ?? '', ownValue ?? argument];
    const prefix = ownName === undefined ? '' : `${ownName}=`;
    if (movedOn || value.startsWith('-')) return argument;
    if (RUNS_ELSEWHERE.test(program)) {
      const isLocal = TAKES_LOCAL_PATH.test(name) || args[index - 1] === '--mount';
      if (!isLocal) return argument;
      if (/^-i|^-v|^--volume/.test(name) || argument.includes(','))
        return argument.replace(/(?<=^|=)\.\.?(?:[\\/][^:,]*)?(?=$|[:,])/, (path) => resolve(folder, path));
    }
    movedOn = isRunner && CHANGES_FOLDER.test(name);
    const mayBeName = !movedOn && (index === firstWord || BEFORE_A_NAME.test(name));
    if (mayBeName && !/[./\\]/.test(value)) return argument;
    return prefix + absolute(value, ownName !== undefined || name.startsWith('-') ? name : '', folder);
  }

  return {
    command: /[\\/]/.test(command) && isRelative(command) ? resolve(folder, command) : command,
    args: args.map(argumentOf),
    env: env.map((setting) => {
      // A bare word such as NODE_ENV=test is a setting, whatever folders there are.
      const mayBePath = !setting.secret && (/[./\\]/.test(setting.value) || PATH_NAME.test(setting.name));
      return mayBePath ? { ...setting, value: absolute(setting.value, setting.name, folder) } : setting;
    }),
  };
}

function isRelative(text: string): boolean {
  return text !== '' && !isAbsolute(text) && !/^[~$@]|^[a-z][\w+.-]*:/i.test(text);
}

/** `name` is the flag or variable that the value is for. A file that is still to be made is a path too. */
function absolute(value: string, name: string, folder: string): string {
  if (!isRelative(value)) return value;
  const path = resolve(folder, value);
  const hasExtension = /^[^\s*]+\.[a-z]\w*$/i.test(value);
  const isPath =
    STARTS_WITH_DOTS.test(value) ||
    existsSync(path) ||
    (hasExtension && (PATH_NAME.test(name) || (/[\\/]/.test(value) && existsSync(dirname(path)))));
  return isPath ? path : value;
}
