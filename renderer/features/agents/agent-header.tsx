import { useMutation } from '@tanstack/react-query';
import { Activity, Ellipsis, KeyRound, MessageSquarePlus, Plug, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { AgentView } from '#shared/agent-views.ts';
import { api } from '../../api/client.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { toast } from '../../ui/toast.tsx';
import { activityHref } from '../activity/filter-address.ts';
import { connectAgent } from '../connect/connect-dialog.tsx';
import { PaneHeader } from '../servers/pane-header.tsx';
import { AgentBadges } from './agent-badges.tsx';
import { describeRotation } from './agent-status.ts';
import { dropDraft } from './profile/drafts.ts';
import { useReset } from './reset-button.tsx';
import { showToken } from './token-dialog.tsx';

export function AgentHeader({ agent }: { agent: AgentView }) {
  const { name, lastCallAt } = agent;
  const [asking, setAsking] = useState<'rotate' | 'remove'>();
  const close = () => setAsking(undefined);
  const reset = useReset();
  const rotate = useMutation({
    mutationFn: async () => showToken(await api.agents.rotate.mutate({ name })),
    onSettled: close,
  });
  const remove = useMutation({
    mutationFn: () => api.agents.remove.mutate({ name }),
    onMutate: () => navigate(hrefOf('agents')),
    onSuccess() {
      dropDraft(name);
      toast.done(`Removed ${name}.`);
    },
  });

  return (
    <PaneHeader screen="Agents" title={name}>
      <AgentBadges agent={agent} />
      <span className="mr-auto ml-1 shrink-0 text-xs text-faint">
        {lastCallAt === null ? (
          'No calls yet'
        ) : (
          <>
            Last call <RelativeTime at={lastCallAt} />
          </>
        )}
      </span>
      <Button variant="ghost" icon={Plug} onClick={() => connectAgent(name)}>
        Connect…
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label="More" />}>
        <MenuItem icon={Activity} onSelect={() => navigate(activityHref({ agent: name }))}>
          Show its calls
        </MenuItem>
        <MenuItem icon={MessageSquarePlus} onSelect={() => reset.mutate({ name })}>
          Reset for a new conversation
        </MenuItem>
        <MenuItem icon={KeyRound} onSelect={() => setAsking('rotate')}>
          New token…
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger icon={Trash2} onSelect={() => setAsking('remove')}>
          Remove…
        </MenuItem>
      </Menu>
      <ConfirmDialog
        open={asking === 'rotate'}
        title={`Give ${name} a new token?`}
        description={describeRotation(agent)}
        action="New token"
        busy={rotate.isPending}
        onClose={close}
        onConfirm={() => rotate.mutate()}
      />
      <ConfirmDialog
        danger
        open={asking === 'remove'}
        title={`Remove ${name}?`}
        description="Its client loses access at once, and its allowances end. Its calls stay in Activity."
        action="Remove"
        onClose={close}
        onConfirm={() => remove.mutate()}
      />
    </PaneHeader>
  );
}
