import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { ClientId } from '#shared/connect-views.ts';
import { fieldsOf, type Json } from '../../base/json.ts';
import { defaultHome } from '../../storage/home.ts';
import { stringsOf } from '../config/document.ts';
import { readClientConfig } from '../config/read.ts';
import { geminiSwitches } from '../import/gemini-switches.ts';
import type { Machine } from '../import/locations.ts';
import { isGatehouse } from '../import/same-server.ts';
import type { ConfigText } from './config-text.ts';

export const ENTRY_NAME = 'gatehouse';
export const OWN_VARIABLES = ['GATEHOUSE_HOME', 'GATEHOUSE_PORT'];

const NAMES_ITS_TYPE = new Set<ClientId>(['claude-code', 'cursor', 'vscode']);
/** Codex hands a server few variables, and the app needs these for its window and the key store. */
const DESKTOP_VARIABLES = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
];
const REMOTE_FIELDS =
  /^(?:type|url|httpUrl|serverUrl|headers|http_headers|env_http_headers|bearer_token\w*|oauth)$/;
const NODE_LINKS = ['/opt/homebrew/bin/node', '/usr/local/bin/node', '/usr/bin/node'];

export interface Installed {
  home: string;
  installation: { root: string };
  serving: { mcpUrl: string } | null;
}

export interface OwnEntry {
  name: string;
  fields: Json;
  /** Null if it connects over HTTP. */
  agent: string | null;
}

/** The entry by which a config leads to Gatehouse, under whatever name. */
export function ownEntryOf(config: ConfigText, { serving }: Installed): OwnEntry | undefined {
  const own = Object.entries(config.entries).flatMap(([name, value]) => {
    const text = JSON.stringify({ mcpServers: { [name]: value } }, (_key, each: unknown) =>
      typeof each === 'bigint' ? String(each) : each,
    );
    const launch = readClientConfig(text, { home: '', projectDir: null }).servers[0]?.launch;
    if (!launch || !isGatehouse(name, launch, serving?.mcpUrl)) return [];
    const agent =
      launch.transport === 'stdio'
        ? (/--agent[ =](\S+)/.exec(launch.args.join(' '))?.[1] ?? 'default')
        : null;
    return [{ name, fields: fieldsOf(value), agent }];
  });
  return own.find(({ name }) => name === ENTRY_NAME) ?? own[0];
}

/** Works with no PATH, and holds no token. What the user added to an earlier entry, such as a timeout, stays. */
export function entryFor(client: ClientId, agent: string, installed: Installed, earlier?: OwnEntry): Json {
  const { env: earlierEnv, ...fields } = earlier?.fields ?? {};
  const { GATEHOUSE_HOME: _, ...kept } = earlier?.agent ? fieldsOf(earlierEnv) : {};
  const port = process.env.GATEHOUSE_PORT?.trim();
  // A client may not pass on the variable that moved the default.
  const isDefault = installed.home === defaultHome() && !process.env.XDG_DATA_HOME;
  const env = {
    ...kept,
    ...(!isDefault && { GATEHOUSE_HOME: installed.home }),
    ...(port && { GATEHOUSE_PORT: port }),
  };
  const own = {
    ...(NAMES_ITS_TYPE.has(client) && { type: 'stdio' }),
    command: lastingNodePath(),
    args: [join(installed.installation.root, 'bin', 'gatehouse.js'), 'stdio', '--agent', agent],
    ...(Object.keys(env).length > 0 && { env }),
  };
  // Codex waits 10 s unless told otherwise, which a cold start of the app can take.
  const forCodex = {
    startup_timeout_sec: 60,
    ...(process.platform === 'linux' && { env_vars: DESKTOP_VARIABLES }),
  };
  const added = Object.entries(fields).filter(([key]) => !REMOTE_FIELDS.test(key) && !(key in own));
  return { ...own, ...(client === 'codex' && forCodex), ...Object.fromEntries(added) };
}

/** Why an entry that launches `gatehouse stdio` would not reach this home; null if it would. */
export function faultOf({ fields }: OwnEntry, { home }: Installed): string | null {
  const paths = [...stringsOf(fields.command), ...stringsOf(fields.args)].filter(
    // On Windows, a word such as the /c of `cmd /c` is a switch.
    (word) => isAbsolute(word) && !(process.platform === 'win32' && word.startsWith('/')),
  );
  const gone = paths.find((path) => !existsSync(path));
  if (gone !== undefined) return `It launches ${gone}, which is no longer there.`;
  const [itsHome = defaultHome()] = stringsOf(fieldsOf(fields.env).GATEHOUSE_HOME);
  return relative(itsHome, home) === '' ? null : `It leads to another home, ${itsHome}.`;
}

/** Why the client would not load an entry of that name, and the fix. Connecting changes no such setting of the user's. */
export function obstacleTo(
  entry: string,
  client: ClientId,
  { place, body }: ConfigText,
  machine: Machine,
): string | null {
  const cause =
    client === 'gemini-cli' ? geminiSwitches({ path: place.path, text: body }, machine)(entry) : null;
  return cause && `Gemini CLI would not load Gatehouse: ${cause}`;
}

/** A package manager's link to Node outlasts an upgrade, which the file behind it does not. */
export function lastingNodePath(): string {
  const node = (process.versions.electron && process.env.GATEHOUSE_NODE) || process.execPath;
  return NODE_LINKS.find((link) => existsSync(link) && realpathSync(link) === node) ?? node;
}
