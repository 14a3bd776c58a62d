import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CLIENT_NAMES, type ClientId } from '#shared/connect-views.ts';
import { UserError } from '../../base/user-error.ts';
import { absolutePath } from '../import/config-file.ts';
import { userLocations, type Machine } from '../import/locations.ts';
import type { ConfigPlace } from './config-text.ts';
import { JSONC } from './formats/jsonc.ts';
import { TOML } from './formats/toml.ts';

export interface ClientPlace extends ConfigPlace {
  installed: boolean;
}

/** The user's own config of a client, or the file that they named. */
export async function placeFor(client: ClientId, machine: Machine, named?: string): Promise<ClientPlace> {
  const own = (await userLocations(machine))
    .filter((location) => location.client === CLIENT_NAMES[client])
    .map(({ path }) => path)
    .filter(
      (path) => client !== 'vscode' || (basename(path) === 'mcp.json' && basename(dirname(path)) === 'User'),
    );
  const hasFolder = (path: string) =>
    existsSync(
      client === 'claude-code' && dirname(path) === machine.home
        ? join(machine.home, '.claude')
        : dirname(path),
    );
  const found = own.find((path) => existsSync(path) || hasFolder(path));
  const path = named === undefined ? (found ?? own[0] ?? '') : absolutePath(named, machine);
  return { path, installed: found !== undefined, ...layoutOf(client, basename(path)) };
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
