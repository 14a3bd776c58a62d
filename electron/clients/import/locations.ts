import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { z } from 'zod';

/** The variables by which clients find their configs. */
export const LOCATION_VARIABLES = [
  'APPDATA',
  'LOCALAPPDATA',
  'XDG_CONFIG_HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'COPILOT_HOME',
  'GEMINI_CLI_HOME',
  'GEMINI_CLI_SYSTEM_SETTINGS_PATH',
  'OPENCODE_CONFIG',
  'OPENCODE_CONFIG_DIR',
];

export interface Machine {
  platform: NodeJS.Platform;
  /** The user's home folder, not Gatehouse's. */
  home: string;
  environment: Record<string, string | undefined>;
}

/** A terminal knows these better than a host that was started from the Dock. */
export const terminalUserSchema = z
  .object({ home: z.string(), environment: z.record(z.string(), z.string()) })
  .optional();

export function thisUser() {
  const set = LOCATION_VARIABLES.map((name) => [name, process.env[name] ?? ''] as const);
  return { home: homedir(), environment: Object.fromEntries(set) };
}

export function machineOf(user?: Omit<Machine, 'platform'>): Machine {
  return { platform: process.platform, home: homedir(), environment: process.env, ...user };
}

export interface ConfigLocation {
  client: string;
  path: string;
}

const IN_PROJECT = [
  ['Claude Code', '.mcp.json'],
  ['Cursor', '.cursor/mcp.json'],
  ['VS Code', '.vscode/mcp.json'],
  ['VS Code', '.vscode/settings.json'],
  ['Codex', '.codex/config.toml'],
  ['Gemini CLI', '.gemini/settings.json'],
  ['Devin Desktop', '.devin/mcp_config.json'],
  ['Devin Desktop', '.devin/mcp_config.local.json'],
  ['Devin Desktop', '.devin/config.json'],
  ['Devin Desktop', '.devin/config.local.json'],
  ['Zed', '.zed/settings.json'],
  ['opencode', 'opencode.json'],
  ['opencode', 'opencode.jsonc'],
  ['opencode', '.opencode/opencode.json'],
  ['opencode', '.opencode/opencode.jsonc'],
  ['opencode', '.opencode.json'],
] as const;

/** Unlike other clients' variables, Gemini CLI's stands for the user's home folder. */
export function geminiFolder({
  home,
  environment: { GEMINI_CLI_HOME: chosen = '' },
}: Omit<Machine, 'platform'>): string {
  return join(isAbsolute(chosen) ? chosen : home, '.gemini');
}

/** Where a config would be, whether or not there is one. */
export async function userLocations({ platform, home, environment }: Machine): Promise<ConfigLocation[]> {
  const folder = (variable: string, usual: string) => {
    const chosen = environment[variable] ?? '';
    return isAbsolute(chosen) ? chosen : join(home, usual);
  };
  const appData =
    platform === 'darwin'
      ? join(home, 'Library/Application Support')
      : platform === 'win32'
        ? folder('APPDATA', 'AppData/Roaming')
        : folder('XDG_CONFIG_HOME', '.config');
  // A packaged Windows app has an app-data folder of its own.
  const packages =
    platform === 'win32'
      ? await foldersIn(join(folder('LOCALAPPDATA', 'AppData/Local'), 'Packages'), 'Claude_')
      : [];
  const editors = ['Code', 'Code - Insiders', 'VSCodium'].map((name) => join(appData, name, 'User'));
  const profiles = await Promise.all(editors.map((user) => foldersIn(join(user, 'profiles'), '')));
  const zed =
    platform === 'win32'
      ? [join(appData, 'Zed')]
      : platform === 'darwin'
        ? [join(home, '.config/zed')]
        : [join(appData, 'zed'), join(home, '.var/app/dev.zed.Zed/config/zed')];
  const devin =
    platform === 'win32'
      ? [appData]
      : [...new Set([folder('XDG_CONFIG_HOME', '.config'), join(home, '.config')])];
  // opencode follows XDG on every system.
  const opencode = join(folder('XDG_CONFIG_HOME', '.config'), 'opencode');
  const opencodeFolders = [
    ...new Set([opencode, join(home, '.opencode'), folder('OPENCODE_CONFIG_DIR', '.opencode')]),
  ];

  const places: [client: string, folders: string[], file: string][] = [
    [
      'Claude Desktop',
      [...packages.map((own) => join(own, 'LocalCache/Roaming')), appData],
      'Claude/claude_desktop_config.json',
    ],
    ['Claude Code', [folder('CLAUDE_CONFIG_DIR', '')], '.claude.json'],
    ['Cursor', [home], '.cursor/mcp.json'],
    ['VS Code', [...editors, ...profiles.flat()], 'mcp.json'],
    ['VS Code', [...editors, ...profiles.flat()], 'settings.json'],
    ['GitHub Copilot', [folder('COPILOT_HOME', '.copilot')], 'mcp-config.json'],
    ['Codex', [folder('CODEX_HOME', '.codex')], 'config.toml'],
    ['Gemini CLI', [geminiFolder({ home, environment })], 'settings.json'],
    ['Devin Desktop', devin, 'devin/mcp_config.json'],
    ['Devin Desktop', devin, 'devin/config.json'],
    ['Windsurf', [home], '.codeium/windsurf/mcp_config.json'],
    ['Zed', zed, 'settings.json'],
    ['opencode', opencodeFolders, 'opencode.json'],
    ['opencode', opencodeFolders, 'opencode.jsonc'],
    ['opencode', [opencode], 'config.json'],
    ['opencode', [opencode, home], '.opencode.json'],
    ['opencode', [environment.OPENCODE_CONFIG ?? ''].filter((path) => isAbsolute(path)), ''],
  ];
  return places.flatMap(([client, folders, file]) =>
    folders.map((each) => ({ client, path: join(each, file) })),
  );
}

export function projectLocations(projectDir: string): ConfigLocation[] {
  return IN_PROJECT.map(([client, file]) => ({ client, path: join(projectDir, file) }));
}

/** Whose config a file is and for which project, as far as its place says. */
export async function placeOf(
  path: string,
  machine: Machine,
): Promise<{ client: string | null; projectDir: string | null }> {
  const own = (await userLocations(machine)).find((location) => location.path === path);
  if (own) return { client: own.client, projectDir: null };
  if (basename(path).endsWith('.code-workspace')) return { client: 'VS Code', projectDir: dirname(path) };
  for (const projectDir of [dirname(dirname(path)), dirname(path)]) {
    const found = projectLocations(projectDir).find((location) => location.path === path);
    if (found) return { client: found.client, projectDir };
  }
  return { client: null, projectDir: null };
}

async function foldersIn(folder: string, prefix: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.startsWith(prefix)).map((name) => join(folder, name));
}
