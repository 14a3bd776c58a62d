import { useQuery } from '@tanstack/react-query';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { queryClient, trpc } from '../../api/client.ts';

export function useServers() {
  return useQuery(trpc.servers.list.queryOptions());
}

/** Shows what a change answered with at once, ahead of the live event. */
export function showServer(server: ServerView): void {
  queryClient.setQueryData(trpc.servers.get.queryKey({ name: server.name }), server);
  // The answer may have been overtaken on its way.
  void queryClient.invalidateQueries({ queryKey: trpc.servers.get.queryKey({ name: server.name }) });
}
