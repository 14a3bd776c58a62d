import { freeName } from '#shared/upstream/client-config/names.ts';
import type { Candidate } from '#shared/upstream/client-config/views.ts';
import { serverConfigSchema } from '#shared/upstream/server-config.ts';
import { UserError } from '../../base/user-error.ts';
import { candidateOf, serversBesideGatehouse } from './candidates.ts';
import type { LoadedConfig, LoadedServer } from './config-file.ts';
import { behindOf, type Registry } from './move-in.ts';
import { isSameLaunch } from './same-server.ts';

interface Imported {
  /** For each, `freeName` is the name that it has behind Gatehouse, and `behindAs` is set if it had it before. */
  servers: Candidate[];
  problems: string[];
}

/** Stores a config's servers disabled, beside those there are. Nothing is launched or replaced. */
export async function importServers(
  registry: Registry,
  config: LoadedConfig,
  dryRun: boolean,
): Promise<Imported> {
  const before = behindOf(registry);
  const imported: Imported = { servers: [], problems: [...config.problems] };
  const added = new Map<string, LoadedServer>();
  for (const server of serversBesideGatehouse(config, before)) {
    const candidate = candidateOf(server, config, before);
    // Claude Code repeats a server in each project that uses it.
    const [repeats] =
      [...added].find(
        ([, { entry, launch }]) => entry === server.entry && isSameLaunch(server.launch, launch),
      ) ?? [];
    const behindAs = candidate.behindAs ?? repeats;
    if (behindAs !== undefined) {
      imported.servers.push({ ...candidate, behindAs, freeName: behindAs });
      continue;
    }
    const taken = [...added.keys(), ...registry.servers.all().map(({ name }) => name)];
    const name = freeName(candidate.freeName, new Set(taken.map((each) => each.toLowerCase())));
    try {
      if (!dryRun)
        await registry.serverPolicy.add(
          serverConfigSchema.parse({ name, launch: server.launch }),
          false,
          registry.caller,
        );
      added.set(name, server);
      imported.servers.push({ ...candidate, freeName: name });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      imported.problems.push(`${server.entry}: ${error.message}`);
    }
  }
  return imported;
}
