import { useQuery } from '@tanstack/react-query';
import { trpc } from '../../api/client.ts';

/** What the host's last verification found. No event tells of an edit from outside, so it is asked again. */
export function useChainVerdict() {
  return useQuery({ ...trpc.host.chain.queryOptions(), staleTime: 0, refetchInterval: 10_000 }).data;
}
