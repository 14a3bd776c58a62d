import { Repeat } from 'lucide-react';
import type { AgentView } from '#shared/agent-views.ts';
import { isFailing } from '#shared/client-hooks.ts';
import { CLIENT_NAMES, type HookStatus } from '#shared/connect-views.ts';
import { navigate } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeMoment } from '../../ui/time.ts';
import { activityHref } from '../activity/filter-address.ts';
import { agentHref } from './addresses.ts';
import { useExpired } from './agent-status.ts';

export function RepeatingNotice({ agent: { name, repeatedFailure } }: { agent: AgentView }) {
  if (!repeatedFailure) return null;
  const { tool, times, lastAt } = repeatedFailure;
  return (
    <Notice
      tone="warn"
      icon={Repeat}
      title={`${name} keeps repeating a failing call`}
      action={
        <Button size="sm" onClick={() => navigate(activityHref({ types: ['call'], agent: name, tool }))}>
          See the calls
        </Button>
      }
    >
      The same call of <SafeText text={tool} className="font-mono text-xs" /> has failed {times} times, last{' '}
      <RelativeTime at={lastAt} />.
    </Notice>
  );
}

/** `replace` is for the agent's own page, where the button only changes the tab. */
export function HooksNotice({
  agent,
  statuses,
  replace = false,
}: {
  agent: string;
  statuses: HookStatus[];
  replace?: boolean;
}) {
  const failing = statuses.find(isFailing);
  if (!failing) return null;
  return (
    <Notice
      tone="warn"
      title={`${CLIENT_NAMES[failing.client]}’s hooks are ${failing.state === 'broken' ? 'broken' : 'not firing'}`}
      action={
        <Button size="sm" onClick={() => navigate(agentHref(agent, 'hooks'), { replace })}>
          See why
        </Button>
      }
    >
      Its own shell, file and web tools may run unguarded.
    </Notice>
  );
}

export function ExpiredNotice({ agent }: { agent: AgentView }) {
  if (!useExpired(agent) || agent.expiresAt === null) return null;
  return (
    <Notice title={`It expired on ${describeMoment(agent.expiresAt)}`}>
      Its calls are refused. To restore access, set a later expiry in its profile.
    </Notice>
  );
}
