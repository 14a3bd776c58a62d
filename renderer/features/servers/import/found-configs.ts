import { create } from 'zustand';
import type { Candidate, ConfigSource, ConfigView } from '#shared/upstream/client-config/views.ts';
import { api } from '../../../api/client.ts';

export interface FoundServer {
  key: string;
  source: ConfigSource;
  candidate: Candidate;
}

export interface FoundConfig extends Omit<ConfigView, 'servers'> {
  source: ConfigSource;
  servers: FoundServer[];
}

/** What a person has said about one server, and what came of it. */
export interface Plan {
  picked?: boolean;
  name?: string;
  version?: string;
  /** Its name behind Gatehouse. */
  movedAs?: string;
  problem?: string | undefined;
}

interface MovingIn {
  /** Null until something was asked for. */
  configs: FoundConfig[] | null;
  wanted: Wanted | null;
  plans: Record<string, Plan>;
  reading: boolean;
  failure: string | null;
}

/** Outlives the page, so that a look at a server's tools loses nothing. */
export const useServerImport = create<MovingIn>(() => ({
  configs: null,
  wanted: null,
  plans: {},
  reading: false,
  failure: null,
}));

export function plan(key: string, change: Plan): void {
  useServerImport.setState(({ plans }) => ({ plans: { ...plans, [key]: { ...plans[key], ...change } } }));
}

type Wanted = { projectDir: string | undefined } | { path: string } | { text: string };

/** Not a query, which the window would repeat by itself: configs are read only on request. */
export async function readConfigs(wanted: Wanted): Promise<void> {
  useServerImport.setState({ reading: true, failure: null });
  try {
    useServerImport.setState({ configs: await configsOf(wanted), wanted, plans: {}, reading: false });
  } catch (error) {
    useServerImport.setState({
      reading: false,
      failure: error instanceof Error ? error.message : String(error),
    });
  }
}

/** Reads again what was asked for, since Connect or an editor may have changed it. What was picked stays. */
export async function rereadConfigs(): Promise<void> {
  const { wanted } = useServerImport.getState();
  const configs = wanted && (await configsOf(wanted).catch(() => null));
  if (configs && useServerImport.getState().wanted === wanted) useServerImport.setState({ configs });
}

async function configsOf(wanted: Wanted): Promise<FoundConfig[]> {
  return (await viewsOf(wanted)).map((view) => {
    const source = 'text' in wanted ? wanted : { path: view.path ?? '' };
    const servers = view.servers.map((candidate) => ({
      key: `${view.path}/${candidate.name}/${candidate.fingerprint}`,
      source,
      candidate,
    }));
    return { ...view, source, servers };
  });
}

async function viewsOf(wanted: Wanted): Promise<ConfigView[]> {
  if ('text' in wanted) return [await api.clients.readText.query(wanted)];
  return 'path' in wanted ? [await api.clients.readFile.query(wanted)] : api.clients.discover.query(wanted);
}
