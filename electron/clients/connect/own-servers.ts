import type { MovedServer, OwnServer } from '#shared/connect-views.ts';
import type { Candidate } from '#shared/upstream/client-config/views.ts';
import { configViewOf } from '../import/candidates.ts';
import { loadConfig } from '../import/config-file.ts';
import type { Machine } from '../import/locations.ts';
import { behindOf, moveIn, type Registry } from '../import/move-in.ts';
import type { ConfigText } from './config-text.ts';

export type Movable = Candidate & OwnServer;

/** The servers that a client reaches by itself through this config. */
export async function ownServersOf(
  registry: Registry,
  config: ConfigText,
  machine: Machine,
): Promise<Movable[]> {
  const loaded = await loadConfig(sourceOf(config), machine);
  return configViewOf(loaded, behindOf(registry)).servers.map((server) => {
    const stored = registry.servers.find(server.behindAs ?? server.name);
    const running = stored?.record.enabled === true && stored.hasConnected ? stored.name : undefined;
    return {
      ...server,
      stays: reasonToStay(server, config, running),
      runsAs: server.behindAs === null ? undefined : running,
    };
  });
}

/** `running` is the working server behind Gatehouse that has its launch, or else its name. */
function reasonToStay(
  { entry, section, disabled, notes, behindAs }: Candidate,
  config: ConfigText,
  running: string | undefined,
): string | null {
  if (section !== null) return `It is for ${section} only, and behind Gatehouse every project would get it.`;
  if (!config.has(entry)) return `It is not under "${config.place.table}".`;
  if (disabled) return 'It is disabled in the client.';
  const needed = notes.find(({ kind }) => kind === 'action');
  if (!needed) return null;
  if (running === undefined) return `It would not work as it does now, so import it by hand. ${needed.text}`;
  return behindAs === null
    ? `${running} runs behind Gatehouse with other settings. If that is this server, remove its entry from the file by hand.`
    : null;
}

/** Stores and launches each. Only one that then answers may leave the client's config. */
export async function moveServers(
  registry: Registry,
  config: ConfigText,
  servers: Movable[],
  machine: Machine,
): Promise<MovedServer[]> {
  const picks = servers.map(({ name, fingerprint }) => ({ source: sourceOf(config), name, fingerprint }));
  const moves = await moveIn(registry, picks, machine);
  return Promise.all(
    moves.map(async (moved, index) => {
      const entry = servers[index]?.entry ?? moved.name;
      if (moved.outcome === 'refused')
        return { entry, server: null, stays: moved.problem, awaitingReview: 0 };
      const server = registry.servers.named(moved.server);
      if (moved.outcome === 'already-there' && server.record.enabled) await server.connection().refresh();
      const { state, detail } = server.status();
      const { parts, tools } = registry.servers.reviewOf(server);
      const reasons = {
        connected: null,
        'needs-sign-in': `It needs a sign-in first: gatehouse server login ${server.name}`,
        stopped: `It is disabled in Gatehouse: gatehouse server start ${server.name}`,
        connecting: 'It has not answered yet.',
        unresponsive: 'It is not answering.',
        failed: `It does not start behind Gatehouse. ${detail}`,
      };
      const awaitingReview = [...parts, ...tools].filter((item) => item.state.startsWith('AWAITING')).length;
      return { entry, server: server.name, stays: reasons[state], awaitingReview };
    }),
  );
}

/** The text that the diff was made from, and not the file as it may be by now. */
function sourceOf({ body, place }: ConfigText) {
  return { text: body, path: place.path };
}
