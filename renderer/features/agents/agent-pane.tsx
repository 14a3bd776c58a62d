import { Bot } from 'lucide-react';
import type { AgentView } from '#shared/agent-views.ts';
import { isFailing } from '#shared/client-hooks.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { AllowanceList, useAllowances } from '../approvals/allowance-list.tsx';
import { AGENT_TABS, agentHref } from './addresses.ts';
import { AgentHeader } from './agent-header.tsx';
import { ExpiredNotice, HooksNotice, RepeatingNotice } from './agent-notices.tsx';
import { exposuresOf, useAgents, useHookStatuses } from './agent-status.ts';
import { ExposurePanel } from './exposure-panel.tsx';
import { HooksPanel } from './hooks-panel.tsx';
import { SavedProfile } from './profile/saved-profile.tsx';

export function AgentPane({ name }: { name: string }) {
  const { data: agents } = useAgents();
  const agent = agents?.find((each) => each.name === name);
  if (agent) return <OpenAgent agent={agent} />;
  return (
    agents && (
      <EmptyState
        icon={Bot}
        title="This agent no longer exists"
        action={<Button onClick={() => navigate(hrefOf('agents'))}>See all agents</Button>}
      >
        It has been removed. Its calls are still in Activity.
      </EmptyState>
    )
  );
}

function OpenAgent({ agent }: { agent: AgentView }) {
  const { query } = useRoute();
  const hooks = useHookStatuses(agent.name);
  const tab =
    AGENT_TABS.find((each) => each === query.get('tab') && (each !== 'hooks' || hooks.length > 0)) ??
    'profile';
  const { allowances } = useAllowances(agent.name);
  const dot = <span className="size-1.5 rounded-full bg-l3-fill" />;
  const count = <span className="text-xs font-normal text-faint">{allowances.length}</span>;
  return (
    <>
      <AgentHeader agent={agent} />
      <div className="flex flex-col gap-2 p-2 pb-0 empty:hidden">
        <ExpiredNotice agent={agent} />
        <RepeatingNotice agent={agent} />
        {tab !== 'hooks' && <HooksNotice agent={agent.name} statuses={hooks} replace />}
      </div>
      <Tabs
        label="About this agent"
        className="flex-1"
        value={tab}
        onChange={(picked) => navigate(agentHref(agent.name, picked), { replace: true })}
        tabs={[
          { value: 'profile', label: 'Profile' },
          { value: 'exposure', label: 'Untrusted content', badge: exposuresOf(agent).length > 0 && dot },
          { value: 'allowances', label: 'Allowances', badge: allowances.length > 0 && count },
          ...(hooks.length > 0
            ? [{ value: 'hooks' as const, label: 'Hooks', badge: hooks.some(isFailing) && dot }]
            : []),
        ]}
      >
        {tab === 'profile' && <SavedProfile agent={agent} />}
        {tab === 'exposure' && <ExposurePanel agent={agent} />}
        {tab === 'allowances' && <AllowanceList agent={agent.name} />}
        {tab === 'hooks' && <HooksPanel statuses={hooks} />}
      </Tabs>
    </>
  );
}
