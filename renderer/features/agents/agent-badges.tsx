import type { AgentView } from '#shared/agent-views.ts';
import { Badge } from '../../ui/badge.tsx';
import { exposuresOf, useExpired } from './agent-status.ts';

export function AgentBadges({ agent }: { agent: AgentView }) {
  if (useExpired(agent)) return <Badge>Expired</Badge>;
  return (
    <>
      {agent.repeatedFailure && <Badge tone="danger">Repeating</Badge>}
      {exposuresOf(agent).length > 0 && <Badge tone="warn">Read untrusted content</Badge>}
    </>
  );
}
