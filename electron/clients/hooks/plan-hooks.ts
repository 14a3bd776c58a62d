import { hasHooks, HOOKED_CLIENTS, type HookedClient } from '#shared/client-hooks.ts';
import { CLIENT_NAMES, type ClientId, type HookKind } from '#shared/connect-views.ts';
import { portFromEnvironment } from '../../base/port.ts';
import { UserError } from '../../base/user-error.ts';
import { hookTokenOf } from '../../state/agents/stdio-credentials.ts';
import { readConfig } from '../connect/config-disk.ts';
import { ConfigText } from '../connect/config-text.ts';
import type { Installed } from '../connect/gatehouse-entry.ts';
import type { Machine } from '../import/locations.ts';
import { hookPathFor, hookPlaceAt, ownHooksOf, withHooks } from './hook-file.ts';
import { handlersFor } from './hook-handlers.ts';

export interface WantedHooks {
  client: HookedClient;
  kind: HookKind;
  /** The hook file as it is. For Gemini CLI, that is the config itself. */
  before: ConfigText;
}

/** Hooks that are there stay, and follow the connection to another agent or installation. */
export function wantedHooks(
  client: ClientId,
  asked: HookKind | undefined,
  config: ConfigText,
  machine: Machine,
): WantedHooks | null {
  if (asked === 'http' && client !== 'claude-code')
    throw new UserError('Only Claude Code has HTTP hooks. Use --hooks.');
  if (!hasHooks(client)) {
    if (asked === undefined) return null;
    const names = HOOKED_CLIENTS.map((each) => CLIENT_NAMES[each]).join(', ');
    throw new UserError(`Gatehouse has hooks only for ${names}. Connect this client without --hooks.`);
  }
  const place = hookPlaceAt(hookPathFor(client, config.place.path, machine));
  try {
    const before = place.path === config.place.path ? new ConfigText(place, config.whole) : readConfig(place);
    const own = ownHooksOf(before);
    if (asked === undefined && own.length === 0) return null;
    return { client, before, kind: asked ?? (own.some(({ http }) => http) ? 'http' : 'command') };
  } catch (error) {
    if (asked === undefined && error instanceof UserError) return null;
    throw error;
  }
}

/** Puts the hooks into `file`. Their token is a stand-in until the agent has its credential. */
export function hooked(
  file: ConfigText,
  { client, kind }: WantedHooks,
  { agent, entry }: { agent: string; entry: string },
  installed: Installed,
): ConfigText {
  const http =
    kind === 'http' ? { port: portOf(installed), token: hookTokenOf(installed.home, agent) ?? 'new' } : null;
  const handlers = handlersFor({ client, agent, entry, platform: process.platform, http }, installed);
  const edited = withHooks(file.at(hookPlaceAt(file.place.path)), client, handlers);
  return edited.whole === file.whole ? file : edited.at(file.place);
}

function portOf({ serving }: Installed): number {
  const port = serving ? Number(new URL(serving.mcpUrl).port) : portFromEnvironment();
  if (port === 0) throw new UserError('HTTP hooks need a fixed port, and GATEHOUSE_PORT is 0. Use --hooks.');
  return port;
}
