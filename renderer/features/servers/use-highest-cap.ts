import { useQuery } from '@tanstack/react-query';
import { highest, type Level } from '#shared/levels.ts';
import { trpc } from '../../api/client.ts';

/** What is above this reaches no agent at all. With no agent yet, it is the cap that a new one gets. */
export function useHighestCap(): Level {
  const { data: agents = [] } = useQuery(trpc.agents.list.queryOptions());
  return agents.length === 0 ? 'L4' : highest(agents.map(({ maxRisk }) => maxRisk));
}
