import { Bot } from 'lucide-react';
import { PRESETS } from '#shared/agent-profile.ts';
import type { AgentView } from '#shared/agent-views.ts';
import { navigate } from '../../app/navigation.ts';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { agentHref } from './addresses.ts';
import { AgentBadges } from './agent-badges.tsx';
import { useAgents } from './agent-status.ts';
import { useDrafts } from './profile/drafts.ts';
import { presetOf } from './profile/presets.ts';

export function AgentList({ selected }: { selected: string | null }) {
  const agents = useAgents();
  if (!agents.data) return <LoadFailure query={agents} className="m-2" />;
  if (agents.data.length === 0) {
    return (
      <EmptyState icon={Bot} title="No agents yet">
        Each client needs an agent to connect.
      </EmptyState>
    );
  }
  return (
    <VirtualList
      label="Agents"
      items={agents.data}
      keyOf={({ name }) => name}
      rowHeight={56}
      selectedKey={selected}
      onSelect={({ name }) => navigate(agentHref(name), { replace: selected !== null })}
    >
      {(agent) => <Row agent={agent} />}
    </VirtualList>
  );
}

function Row({ agent }: { agent: AgentView }) {
  const preset = presetOf(agent);
  const unsaved = useDrafts((drafts) => drafts.has(agent.name));
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-0.5">
      <div className="flex h-5 items-center gap-1">
        <SafeText text={agent.name} className="mr-auto truncate font-medium" />
        <span className="shrink-0 text-xs text-faint">
          {agent.lastCallAt === null ? 'no calls' : <RelativeTime at={agent.lastCallAt} />}
        </span>
      </div>
      <div className="flex h-5 items-center gap-1">
        <span className="mr-auto truncate text-xs text-faint">
          {unsaved ? 'Unsaved changes' : `${agent.maxRisk} · ${preset ? PRESETS[preset].title : 'Custom'}`}
        </span>
        <AgentBadges agent={agent} />
      </div>
    </div>
  );
}
