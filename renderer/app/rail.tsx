import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Plug, Search } from 'lucide-react';
import { trpc } from '../api/client.ts';
import { useSession } from '../api/session.ts';
import { PauseSwitches } from '../features/agents/pause.tsx';
import { openConnectDialog } from '../features/connect/connect-dialog.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Kbd } from '../ui/kbd.tsx';
import { Logo } from './logo.tsx';
import { hrefOf } from './navigation.ts';
import { SCREENS } from './screens.ts';

const ROW =
  'group flex h-7.5 w-full items-center gap-2.5 rounded-md px-2 font-medium text-soft hover:bg-hover hover:text-ink';

export function Rail({ current, onOpenPalette }: { current: string; onOpenPalette: () => void }) {
  return (
    <nav aria-label="Screens" className="flex w-46 shrink-0 flex-col gap-px p-2 xl:w-52">
      <div className="flex h-11.5 items-center gap-2 px-1.5 font-semibold tracking-tight">
        <Logo className="size-4.5" />
        Gatehouse
      </div>
      <button
        type="button"
        onClick={onOpenPalette}
        className="mb-3 flex h-7.5 items-center gap-2.5 rounded-md border bg-surface pr-1.5 pl-1.75 text-faint hover:border-line-strong"
      >
        <Search />
        <span className="mr-auto">Go to…</span>
        <Kbd keys="Mod K" />
      </button>
      {SCREENS.map(({ id, title, icon: Icon, key, Badge }) => (
        <a
          key={id}
          href={hrefOf(id)}
          aria-current={id === current ? 'page' : undefined}
          className={clsx(ROW, 'aria-[current]:bg-selected aria-[current]:text-ink')}
        >
          <Icon />
          <span className="mr-auto">{title}</span>
          <span className="hidden group-hover:not-[:has(+*)]:flex group-focus-visible:not-[:has(+*)]:flex">
            <Kbd keys={`G ${key.toUpperCase()}`} />
          </span>
          {Badge && <Badge />}
        </a>
      ))}
      <PauseSwitches className={ROW} />
      <button type="button" onClick={openConnectDialog} className={ROW}>
        <Plug />
        Connect a client
      </button>
      <Endpoint />
    </nav>
  );
}

function Endpoint() {
  const reachable = useSession((session) => session.reachable);
  const { data: status } = useQuery(trpc.host.status.queryOptions());
  return (
    <div className="flex h-7.5 items-center gap-2.5 pl-2 text-xs text-faint">
      <span
        className={clsx('mx-1 size-1.5 shrink-0 rounded-full', reachable ? 'bg-l1-fill' : 'bg-l3-fill')}
      />
      {status && (
        <>
          <span className="mr-auto truncate tabular-nums" title={`Gatehouse ${status.version}`}>
            {reachable ? new URL(status.mcpUrl).host : 'Reconnecting…'}
          </span>
          <CopyButton text={status.mcpUrl} label="Copy the MCP address" />
        </>
      )}
    </div>
  );
}
