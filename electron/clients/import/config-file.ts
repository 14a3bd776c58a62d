import { readFile, stat } from 'node:fs/promises';
import { dirname, isAbsolute, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { DEFAULT_LIMITS, describeBytes } from '#shared/limits.ts';
import type { ConfigSource } from '#shared/upstream/client-config/views.ts';
import { settingOf } from '#shared/upstream/launch-secrets.ts';
import { codeOf, messageOf, UserError } from '../../base/user-error.ts';
import { action, info } from '../config/notes.ts';
import { readClientConfig, type ConfiguredServer } from '../config/read.ts';
import { geminiSwitches } from './gemini-switches.ts';
import { placeOf, type Machine } from './locations.ts';

export const NO_SUCH_FILE = 'there is no such file';
const CAUSES: Record<string, string> = {
  ENOENT: NO_SUCH_FILE,
  ENOTDIR: NO_SUCH_FILE,
  EACCES: 'you may not read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
};

export interface LoadedServer extends ConfiguredServer {
  /** The variables that came from its `envFile`. */
  fromEnvFile: string[];
}

export interface LoadedConfig {
  path: string | null;
  client: string | null;
  servers: LoadedServer[];
  problems: string[];
}

/** A file that cannot be read is a config with no servers and one problem. */
export async function loadConfig(source: ConfigSource, machine: Machine): Promise<LoadedConfig> {
  const path = source.path === undefined ? null : absolutePath(source.path, machine);
  const { client, projectDir } =
    path === null ? { client: null, projectDir: null } : await placeOf(path, machine);
  const read = 'text' in source ? source : await readTextFile(path ?? '');
  if ('problem' in read) return { path, client, servers: [], problems: [read.problem] };
  const switches =
    client === 'Gemini CLI' && path !== null ? geminiSwitches({ path, text: read.text }, machine) : undefined;
  const isSwitchedOff = (entry: string) => Boolean(switches?.(entry));
  const { servers, problems } = readClientConfig(
    read.text,
    { home: machine.home, projectDir },
    isSwitchedOff,
  );
  const loaded: LoadedServer[] = [];
  for (const server of servers) loaded.push(await withEnvFile(server, path));
  return { path, client, servers: loaded, problems };
}

/** The host's own working folder means nothing to the user, so a relative path is refused. */
export function absolutePath(typed: string, { home }: Machine): string {
  const path = typed.replace(/^~(?=$|[\\/])/, () => home);
  if (!isAbsolute(path)) throw new UserError(`${typed}: give the whole path.`);
  return resolve(path);
}

async function withEnvFile(server: ConfiguredServer, configPath: string | null): Promise<LoadedServer> {
  const { launch, notes } = server;
  if (server.envFile === null || launch.transport !== 'stdio') return { ...server, fromEnvFile: [] };
  const placed = !server.envFile.includes('${') && (isAbsolute(server.envFile) || configPath !== null);
  const envFile = placed ? resolve(dirname(configPath ?? ''), server.envFile) : server.envFile;
  const read = placed ? await readTextFile(envFile) : { problem: 'its folder is not known' };
  if ('problem' in read) {
    const note = action(
      `It takes variables from ${envFile}: ${read.problem}. Add them in the server's settings.`,
    );
    return { ...server, fromEnvFile: [], notes: [...notes, note] };
  }
  const added = Object.entries(parseEnv(read.text))
    .filter(([name]) => !launch.env.some((own) => own.name === name))
    .map(([name, value = '']) => settingOf(name, value));
  const fromEnvFile = added.map(({ name }) => name);
  const note = info(
    `It gets a copy of ${fromEnvFile.join(', ')} from ${envFile}. Later changes there do not reach it.`,
  );
  const env = [...launch.env, ...added];
  return {
    ...server,
    envFile,
    fromEnvFile,
    launch: { ...launch, env },
    notes: added.length > 0 ? [...notes, note] : notes,
  };
}

async function readTextFile(path: string): Promise<{ text: string } | { problem: string }> {
  try {
    const stats = await stat(path);
    // Reading a pipe or a device might never end.
    if (!stats.isFile()) return { problem: 'is not a file' };
    const limit = DEFAULT_LIMITS.importBytes;
    if (stats.size > limit) return { problem: `is over the limit of ${describeBytes(limit)}` };
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)) };
  } catch (error) {
    return { problem: CAUSES[codeOf(error) ?? ''] ?? messageOf(error) };
  }
}
