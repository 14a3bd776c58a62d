import { useMutation } from '@tanstack/react-query';
import { Ellipsis, LogOut, MessagesSquare, Play, RefreshCw, RotateCcw, Square, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { api, trpc } from '../../api/client.ts';
import { dropUnsaved } from '../../api/unsaved.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { ConfirmDialog } from '../../ui/dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../ui/menu.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { toast } from '../../ui/toast.tsx';
import { useTryInPlayground } from '../playground/start-chat.ts';
import { LaunchPreview } from './launch/launch-preview.tsx';
import { PaneHeader } from './pane-header.tsx';
import { GrantsSummary } from './sandbox/grants-summary.tsx';
import { showServer } from './server-queries.ts';
import { riskOf } from './server-status.ts';
import { StatusWord } from './status-word.tsx';

export function ServerHeader({ server }: { server: ServerView }) {
  const { name, enabled } = server;
  const [asking, setAsking] = useState<'start' | 'remove'>();
  const close = () => setAsking(undefined);
  const setEnabled = useMutation(trpc.servers.setEnabled.mutationOptions({ onSuccess: showServer }));
  const refresh = useMutation(trpc.servers.refresh.mutationOptions({ onSuccess: showServer }));
  const restart = useMutation(trpc.servers.restart.mutationOptions({ onSuccess: showServer }));
  const signOut = useMutation(trpc.servers.signOut.mutationOptions());
  const tryOut = useTryInPlayground(({ source }) => source === name);
  const remove = useMutation({
    mutationFn: () => api.servers.remove.mutate({ name }),
    onMutate: () => navigate(hrefOf('servers')),
    onSuccess() {
      dropUnsaved(`server settings ${name}`, `server sandbox ${name}`);
      toast.done(`Removed ${name}.`);
    },
  });

  return (
    <PaneHeader title={name}>
      <RiskChip size="lg" risk={riskOf(server)} />
      <span className="mr-auto ml-1 flex">
        <StatusWord server={server} />
      </span>
      <Button
        variant={enabled ? 'ghost' : 'primary'}
        icon={enabled ? Square : Play}
        onClick={() => (enabled ? setEnabled.mutate({ name, enabled: false }) : setAsking('start'))}
      >
        {enabled ? 'Stop' : 'Start…'}
      </Button>
      <Menu trigger={<IconButton icon={Ellipsis} label="More" />}>
        <MenuItem icon={MessagesSquare} disabled={!enabled} onSelect={() => tryOut.mutate()}>
          Try in playground
        </MenuItem>
        <MenuItem icon={RefreshCw} disabled={!enabled} onSelect={() => refresh.mutate({ name })}>
          Refresh tools
        </MenuItem>
        <MenuItem icon={RotateCcw} disabled={!enabled} onSelect={() => restart.mutate({ name })}>
          Restart
        </MenuItem>
        {server.status.oauthScopes !== null && (
          <MenuItem icon={LogOut} disabled={!enabled} onSelect={() => signOut.mutate({ name })}>
            Sign out
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuItem danger icon={Trash2} onSelect={() => setAsking('remove')}>
          Remove…
        </MenuItem>
      </Menu>
      <ConfirmDialog
        open={asking === 'start'}
        title={`Start ${name}?`}
        action="Start"
        onClose={close}
        onConfirm={() => {
          setEnabled.mutate({ name, enabled: true });
          close();
        }}
      >
        <LaunchPreview launch={server.config.launch} config={server.config} />
        {server.config.launch.transport === 'stdio' && (
          <GrantsSummary sandbox={server.sandbox} className="mt-2" />
        )}
      </ConfirmDialog>
      <ConfirmDialog
        danger
        open={asking === 'remove'}
        title={`Remove ${name}?`}
        description="Agents lose its tools at once. Its secrets, its sign-in and all that you accepted are erased. Its calls stay in Activity."
        action="Remove"
        onClose={close}
        onConfirm={() => remove.mutate()}
      />
    </PaneHeader>
  );
}
