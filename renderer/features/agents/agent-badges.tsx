import type { AgentView } from '#shared/agent-views.ts';
import { isFailing } from '#shared/client-hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { exposuresOf, useExpired, useHookStatuses } from './agent-status.ts';

export function AgentBadges({ agent }: { agent: AgentView }) {
  const hooksFail = useHookStatuses(agent.name).some(isFailing);
  if (useExpired(agent)) return <Badge>Expired</Badge>;
  return (
    <>
      {hooksFail && <Badge tone="danger">Hooks failing</Badge>}
      {agent.repeatedFailure && <Badge tone="danger">Repeating</Badge>}
      {exposuresOf(agent).length > 0 && <Badge tone="warn">Read untrusted content</Badge>}
    </>
  );
}
