import { freeName } from '#shared/upstream/client-config/names.ts';
import type { Candidate, ConfigView } from '#shared/upstream/client-config/views.ts';
import { describeLaunch } from '#shared/upstream/command-line.ts';
import { separateSecrets } from '#shared/upstream/launch-secrets.ts';
import { packageOf } from '#shared/upstream/package-runner.ts';
import type { ServerConfig } from '#shared/upstream/server-config.ts';
import { fingerprintOf } from '../../tools/ledger/fingerprint.ts';
import type { LoadedConfig, LoadedServer } from './config-file.ts';
import { isGatehouse, isSameLaunch } from './same-server.ts';

/** What a client's servers are compared with. */
export interface Behind {
  configs: ServerConfig[];
  storedSecrets: string[];
  mcpUrl: string | undefined;
}

export function serversBesideGatehouse({ servers }: LoadedConfig, { mcpUrl }: Behind): LoadedServer[] {
  return servers.filter(({ entry, launch }) => !isGatehouse(entry, launch, mcpUrl));
}

export function configViewOf(config: LoadedConfig, behind: Behind): ConfigView {
  const { path, client, problems } = config;
  const servers = serversBesideGatehouse(config, behind).map((server) => candidateOf(server, config, behind));
  return { path, client, servers, hasGatehouse: servers.length < config.servers.length, problems };
}

export function candidateOf(
  server: LoadedServer,
  config: LoadedConfig,
  { configs, storedSecrets }: Behind,
): Candidate {
  const { name, entry, section, disabled, notes } = server;
  const { masked, secrets } = separateSecrets(server.launch, []);
  const same = configs.filter(({ launch }) => isSameLaunch(server.launch, launch));
  const behindAs = (same.find((stored) => stored.name === name) ?? same[0])?.name ?? null;
  const taken = new Set(configs.map((stored) => stored.name.toLowerCase()));
  // A made-up name must not be one that a neighbour in the same config is about to take.
  if (taken.has(name.toLowerCase())) for (const other of config.servers) taken.add(other.name.toLowerCase());
  const launched = packageOf(masked);
  const shown = JSON.stringify(masked);
  return {
    name,
    entry,
    section,
    disabled,
    launch: masked,
    target: describeLaunch(masked),
    // Of the masked launch: a hash of a weak password would give it away.
    fingerprint: fingerprintOf(masked),
    freeName: behindAs ?? freeName(name, taken),
    behindAs,
    plainSecrets: secrets
      .filter(({ label }) => shown.includes(`[secret:${label}]`))
      .map(({ label }) => ({
        label,
        file: server.fromEnvFile.includes(label) ? server.envFile : config.path,
      })),
    unpinned: launched?.exact === false ? launched : null,
    notes: notes.filter(({ secret }) => secret === undefined || !storedSecrets.includes(secret)),
  };
}
