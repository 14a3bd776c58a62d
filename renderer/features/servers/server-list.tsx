import { clsx } from 'clsx';
import { Server } from 'lucide-react';
import { countOf } from '#shared/count.ts';
import type { ServerSummary } from '#shared/upstream/server-views.ts';
import { navigate } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { serverHref } from './addresses.ts';
import { SandboxBadge } from './sandbox/sandbox-badge.tsx';
import { useServers } from './server-queries.ts';
import { needOf, riskOf } from './server-status.ts';
import { StatusWord } from './status-word.tsx';

export function ServerList({ selected }: { selected: string | null }) {
  const servers = useServers();
  if (!servers.data) return <LoadFailure query={servers} className="m-2" />;
  if (servers.data.length === 0) {
    return (
      <EmptyState icon={Server} title="No servers yet">
        Those that you add are listed here.
      </EmptyState>
    );
  }
  return (
    <VirtualList
      label="Servers"
      items={servers.data.toSorted((a, b) => a.name.localeCompare(b.name))}
      keyOf={({ name }) => name}
      rowHeight={52}
      selectedKey={selected}
      onSelect={({ name }) => navigate(serverHref(name), { replace: selected !== null })}
    >
      {(server) => <Row server={server} />}
    </VirtualList>
  );
}

function Row({ server }: { server: ServerSummary }) {
  const need = needOf(server);
  const { denials, sandbox } = server;
  const hasSandboxNews =
    server.enabled && (denials.length > 0 || (!need && sandbox.enforced && sandbox.wide));
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-0.75">
      <div className="flex items-center justify-between gap-2">
        <SafeText
          text={server.name}
          className={clsx('truncate font-medium', !server.enabled && 'text-faint')}
        />
        <RiskChip risk={riskOf(server)} focusable={false} />
      </div>
      <div className="flex h-5 items-center justify-between gap-2 text-xs text-faint">
        {/* Two badges leave no room for it. */}
        {!(need && hasSandboxNews) && <StatusWord server={server} />}
        {need ? (
          <Badge tone={need.tone}>{need.badge}</Badge>
        ) : (
          server.enabled && !hasSandboxNews && countOf(server.counts.active, 'tool')
        )}
        {hasSandboxNews && <SandboxBadge server={server} />}
      </div>
    </div>
  );
}
