import { useQuery } from '@tanstack/react-query';
import type { AgentView, Exposure } from '#shared/agent-views.ts';
import type { HookStatus } from '#shared/connect-views.ts';
import { trpc } from '../../api/client.ts';
import { useClock } from '../../ui/time.ts';

export function useAgents() {
  return useQuery(trpc.agents.list.queryOptions());
}

/** The clients' files change without the host's knowing. */
export function useAllHookStatuses(): HookStatus[] {
  const { data = [] } = useQuery(
    trpc.connect.hooks.queryOptions({}, { staleTime: 5000, refetchOnWindowFocus: true }),
  );
  return data;
}

/** Of the clients that act as this agent. */
export function useHookStatuses(name: string): HookStatus[] {
  return useAllHookStatuses().filter(({ agent }) => agent?.toLowerCase() === name.toLowerCase());
}

/** The agent's own conversation has no subject. */
export function exposuresOf(agent: AgentView): { subject: string | null; exposure: Exposure }[] {
  return [
    ...(agent.exposure ? [{ subject: null, exposure: agent.exposure }] : []),
    ...agent.subjectExposures,
  ];
}

export function useExpired({ expiresAt }: AgentView): boolean {
  return useClock((now) => Number(now >= (expiresAt ?? Infinity))) === 1;
}

export function describeRotation({ hasToken, hasStdioCredential }: AgentView): string {
  const effect = hasToken
    ? 'The old token stops working at once. A client that holds it needs the new one.'
    : 'It has none yet. Whoever holds the token can act as this agent.';
  return hasStdioCredential ? `${effect} A client connected in one click keeps working.` : effect;
}
