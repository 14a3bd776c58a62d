import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CLIENT_NAMES, type ClientId } from '#shared/connect-views.ts';
import { UserError } from '../../base/user-error.ts';
import { absolutePath } from '../import/config-file.ts';
import { userLocations, type ConfigLocation, type Machine } from '../import/locations.ts';
import type { ConfigPlace } from './config-text.ts';
import { JSONC } from './formats/jsonc.ts';
import { TOML } from './formats/toml.ts';

export interface ClientPlace extends ConfigPlace {
  installed: boolean;
}

/** The user's own config of a client, or the file that they named. */
export async function placeFor(client: ClientId, machine: Machine, named?: string): Promise<ClientPlace> {
  const own = (await userLocations(machine))
    .filter((location) => isEditedFor(client, location))
    .map(({ path }) => path);
  const hasFolder = (path: string) =>
    existsSync(
      client === 'claude-code' && dirname(path) === machine.home
        ? join(machine.home, '.claude')
        : dirname(path),
    );
  // Devin's command line makes Devin's folder too, beside a Windsurf that still reads its own file.
  const inUse = client === 'windsurf' ? own.find((path) => existsSync(path)) : undefined;
  const found = inUse ?? own.find((path) => existsSync(path) || hasFolder(path));
  const path = named === undefined ? (found ?? own[0] ?? '') : absolutePath(named, machine);
  return { path, installed: found !== undefined, ...layoutOf(client, basename(path)) };
}

function isEditedFor(client: ClientId, { client: owner, path }: ConfigLocation): boolean {
  // Devin Desktop is Windsurf's new name.
  if (owner === 'Devin Desktop') return client === 'windsurf' && basename(path) === 'mcp_config.json';
  if (owner !== CLIENT_NAMES[client]) return false;
  return client !== 'vscode' || (basename(path) === 'mcp.json' && basename(dirname(path)) === 'User');
}

function layoutOf(client: ClientId, file: string): Omit<ConfigPlace, 'path'> {
  if (client === 'codex') return { format: TOML, table: 'mcp_servers' };
  if (client !== 'vscode' || file === '.mcp.json') return { format: JSONC, table: 'mcpServers' };
  if (file === 'settings.json' || file.endsWith('.code-workspace'))
    throw new UserError(
      `VS Code keeps its servers in mcp.json, not in ${file}. Name .vscode/mcp.json instead.`,
    );
  return { format: JSONC, table: 'servers' };
}
