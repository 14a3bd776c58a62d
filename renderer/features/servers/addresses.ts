import { hrefOf } from '../../app/navigation.ts';

export const SERVER_TABS = ['tools', 'overview', 'sandbox', 'status', 'settings'] as const;
export type ServerTab = (typeof SERVER_TABS)[number];

export function serverHref(name: string, tab: ServerTab = 'tools', item?: string): string {
  const query = new URLSearchParams({ ...(tab !== 'tools' && { tab }), ...(item && { item }) });
  return hrefOf('servers', name, query);
}

// These are in the query, since any word could be a server's name.
export const addHref = (from: 'command' | 'url') => pageHref({ add: from });
export const catalogHref = (entry: string) => pageHref({ add: 'catalog', entry });
export const MOVE_IN_HREF = pageHref({ add: 'clients' });

function pageHref(query: Record<string, string>): string {
  return hrefOf('servers', null, new URLSearchParams(query));
}
