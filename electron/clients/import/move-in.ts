import { z } from 'zod';
import type { Decider } from '#shared/approval-views.ts';
import { configSourceSchema, type Candidate } from '#shared/upstream/client-config/views.ts';
import { packageOf, withPackageVersion } from '#shared/upstream/package-runner.ts';
import { serverConfigSchema, serverNameSchema, type Launch } from '#shared/upstream/server-config.ts';
import type { ConnectionStatus } from '#shared/upstream/server-views.ts';
import { UserError } from '../../base/user-error.ts';
import type { ServerPolicy } from '../../tools/servers/server-policy.ts';
import type { Servers } from '../../tools/servers/servers.ts';
import { candidateOf, serversBesideGatehouse, type Behind } from './candidates.ts';
import { loadConfig, type LoadedConfig } from './config-file.ts';
import type { Machine } from './locations.ts';

export interface Registry {
  servers: Servers;
  serverPolicy: ServerPolicy;
  caller: Decider;
  serving: { mcpUrl: string } | null;
}

export const pickSchema = z.object({
  source: configSourceSchema,
  /** The candidate's `name` and `fingerprint`. */
  name: z.string(),
  fingerprint: z.string(),
  as: serverNameSchema.optional(),
  pinVersion: z.string().optional(),
});
type Picked = z.infer<typeof pickSchema>;

/** `name` is the pick's, and `server` what it is called behind Gatehouse. */
type Moved =
  | { outcome: 'refused'; name: string; problem: string }
  | {
      outcome: 'moved' | 'already-there';
      name: string;
      server: string;
      status: ConnectionStatus;
      /** The entry by which the client still reaches it without the gate, for the user to remove. */
      leftIn: Pick<LoadedConfig, 'path' | 'client'> & Pick<Candidate, 'entry' | 'section'>;
    };

export function behindOf({ servers, serving }: Pick<Registry, 'servers' | 'serving'>): Behind {
  return {
    configs: servers.all().map(({ config }) => config),
    storedSecrets: servers.storedSecrets(),
    mcpUrl: serving?.mcpUrl,
  };
}

/** Stores and starts the servers that a person picked. One that is refused stops no other. */
export async function moveIn(registry: Registry, picks: Picked[], machine: Machine): Promise<Moved[]> {
  const moves: Moved[] = [];
  for (const pick of picks) {
    try {
      moves.push(await move(registry, pick, await loadConfig(pick.source, machine)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      moves.push({ outcome: 'refused', name: pick.name, problem: error.message });
    }
  }
  // Side by side, so that a slow one delays no other.
  return Promise.all(
    moves.map(async (moved) => {
      const server = moved.outcome === 'moved' ? registry.servers.find(moved.server) : undefined;
      if (!server) return moved;
      await server.connection().refresh();
      return { ...moved, status: server.status() };
    }),
  );
}

async function move(registry: Registry, pick: Picked, config: LoadedConfig): Promise<Moved> {
  const behind = behindOf(registry);
  const found = serversBesideGatehouse(config, behind).find(({ name }) => name === pick.name);
  const candidate = found && candidateOf(found, config, behind);
  if (!found || candidate?.fingerprint !== pick.fingerprint)
    throw new UserError(
      `${config.path ?? 'The text'} no longer has ${pick.name} as it was shown. Read it again.`,
    );
  const leftIn = { path: config.path, client: config.client, entry: found.entry, section: found.section };

  const twin = candidate.behindAs === null ? undefined : registry.servers.named(candidate.behindAs);
  const name = pick.as ?? candidate.freeName;
  const holder = registry.servers.find(name);
  if (holder && holder !== twin)
    throw new UserError(`A server named ${holder.name} exists. Pick another name.`);
  if (holder && (holder.record.enabled || holder.hasConnected))
    return {
      outcome: 'already-there',
      name: pick.name,
      server: holder.name,
      status: holder.status(),
      leftIn,
    };
  // A twin that was only imported is replaced, not enabled: nobody has approved its other settings.
  const launch = pick.pinVersion === undefined ? found.launch : pinned(found.launch, pick.pinVersion);
  const server = await registry.serverPolicy.add(
    serverConfigSchema.parse({ name, launch }),
    true,
    registry.caller,
  );
  return { outcome: 'moved', name: pick.name, server: server.name, status: server.status(), leftIn };
}

function pinned(launch: Launch, version: string): Launch {
  const changed = withPackageVersion(launch, version);
  const launched = packageOf(changed);
  if (launched?.exact === true && launched.version === version && launched.name === packageOf(launch)?.name)
    return changed;
  throw new UserError(
    `It cannot be pinned to "${version}". Give an exact version of a package, such as 1.2.3.`,
  );
}
