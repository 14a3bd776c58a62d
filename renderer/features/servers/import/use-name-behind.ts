import { useServers } from '../server-queries.ts';
import { useServerImport, type FoundServer } from './found-configs.ts';

/** Tells what a client's server is called behind Gatehouse, if it is there. One that was only imported is not yet. */
export function useNameBehind(): (found: FoundServer) => string | undefined {
  const plans = useServerImport((state) => state.plans);
  const { data: servers = [] } = useServers();
  return ({ key, candidate }) => {
    const wanted = plans[key]?.movedAs ?? candidate.behindAs;
    return servers.find(({ name, enabled, counts }) => name === wanted && (enabled || counts.tools > 0))
      ?.name;
  };
}
