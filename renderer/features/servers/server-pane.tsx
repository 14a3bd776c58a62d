import { useQuery } from '@tanstack/react-query';
import { Server } from 'lucide-react';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { useUnsaved } from '../../api/unsaved.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { SERVER_TABS, serverHref } from './addresses.ts';
import { ConnectionNotice } from './connection-notice.tsx';
import { OutlookTable } from './outlook-table.tsx';
import { Review } from './review/review.tsx';
import { SandboxBadge } from './sandbox/sandbox-badge.tsx';
import { SandboxPanel } from './sandbox/sandbox-panel.tsx';
import { ServerHeader } from './server-header.tsx';
import { useServers } from './server-queries.ts';
import { SettingsForm } from './settings-form.tsx';
import { StatusPanel } from './status-panel.tsx';

export function ServerPane({ name }: { name: string }) {
  const server = useQuery(trpc.servers.get.queryOptions({ name }));
  const { data: all } = useServers();
  if (server.isError && all?.every((each) => each.name !== name)) {
    return (
      <EmptyState
        icon={Server}
        title="This server no longer exists"
        action={<Button onClick={() => navigate(hrefOf('servers'))}>See all servers</Button>}
      >
        It has been removed. Its calls are still in Activity.
      </EmptyState>
    );
  }
  return server.data ? <OpenServer server={server.data} /> : <LoadFailure query={server} className="m-3" />;
}

function OpenServer({ server }: { server: ServerView }) {
  const { query } = useRoute();
  const [settings] = useUnsaved(`server settings ${server.name}`);
  const [grants] = useUnsaved(`server sandbox ${server.name}`);
  const notSaved = <Badge tone="warn">Not saved</Badge>;
  const offersNothing = server.tools.length + server.parts.length === 0;
  const asked = SERVER_TABS.find((each) => each === query.get('tab')) ?? 'tools';
  const all = [
    {
      value: 'tools',
      label: 'Tools',
      badge: <span className="text-xs font-normal text-faint">{server.tools.length}</span>,
    },
    { value: 'overview', label: 'Agent access' },
    {
      value: 'sandbox',
      label: 'Sandbox',
      badge: grants === undefined ? <SandboxBadge server={server} /> : notSaved,
    },
    { value: 'status', label: 'Status' },
    { value: 'settings', label: 'Settings', badge: settings !== undefined && notSaved },
  ] as const;
  const tabs = all
    .slice(offersNothing ? 2 : 0)
    .filter(({ value }) => value !== 'sandbox' || server.config.launch.transport === 'stdio');
  const tab = tabs.some(({ value }) => value === asked) ? asked : 'status';
  return (
    <>
      <ServerHeader server={server} />
      <ConnectionNotice server={server} className="m-2 mb-0" />
      <Tabs
        label="About this server"
        className="flex-1"
        value={tab}
        onChange={(picked) =>
          navigate(serverHref(server.name, picked, query.get('item') ?? undefined), { replace: true })
        }
        tabs={tabs}
      >
        {tab === 'tools' && <Review server={server} picked={query.get('item')} />}
        {tab === 'overview' && (
          <div className="max-w-3xl p-4">
            <OutlookTable server={server} />
          </div>
        )}
        {tab === 'sandbox' && <SandboxPanel server={server} />}
        {tab === 'status' && <StatusPanel server={server} />}
        {tab === 'settings' && <SettingsForm server={server} />}
      </Tabs>
    </>
  );
}
