import { useMutation, useQuery } from '@tanstack/react-query';
import { Activity, ArrowUpToLine, Link2, LoaderCircle, Radio, SearchX } from 'lucide-react';
import { useState } from 'react';
import type { AuditFilter } from '#shared/audit-entries.ts';
import { queryClient, trpc } from '../../api/client.ts';
import { navigate, useRoute } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { Tooltip } from '../../ui/tooltip.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { openConnectDialog } from '../connect/connect-dialog.tsx';
import { ActivityColumns, ActivityRow } from './activity-row.tsx';
import { ChainNotice } from './chain-notice.tsx';
import { ExportMenu } from './export-menu.tsx';
import { activityHref, filterOf } from './filter-address.ts';
import { FilterBar } from './filter-bar.tsx';
import { RowDetail } from './row-detail.tsx';
import { useSoughtFilter } from './search-terms.ts';
import { useActivityRows, useOpenRow } from './use-activity-rows.ts';

const ROW_HEIGHT = 32;

function show(filter: AuditFilter, seq?: number): void {
  navigate(activityHref(filter, seq), { replace: true });
}

export function ActivityScreen() {
  const { item, query } = useRoute();
  const filter = filterOf(query);
  const sought = useSoughtFilter(filter);
  const [held, setHeld] = useState(false);
  const [round, setRound] = useState(0);
  // A new list starts at its top.
  const listKey = `${round} ${activityHref(filter)}`;
  const [scrolledList, setScrolledList] = useState<string>();
  if (scrolledList !== undefined && scrolledList !== listKey) setScrolledList(undefined);
  const { search, rows, searching, live, loadMore, startOver } = useActivityRows(
    sought,
    !held && scrolledList !== listKey,
  );
  const selected = useOpenRow(rows, Number(item));
  const verify = useMutation(
    trpc.audit.verify.mutationOptions({
      onSettled: () => queryClient.invalidateQueries(trpc.host.chain.queryFilter()),
    }),
  );
  const verdict = useChainVerdict();
  const check = verdict?.ok === false ? verdict : verify.data?.ok === true ? verify.data : undefined;
  const breaks = new Map(verdict?.breaks?.map(({ seq, cause }) => [seq, cause]));

  function showNewest() {
    setHeld(false);
    setRound(round + 1);
    startOver();
  }

  return (
    <>
      <ScreenHeader title="Activity">
        <Tooltip content={live ? 'Pause the list' : 'The list is paused. Calls still run.'}>
          <Button
            variant={live ? 'ghost' : 'secondary'}
            icon={live ? Radio : ArrowUpToLine}
            onClick={live ? () => setHeld(true) : showNewest}
          >
            {live ? 'Live' : 'Show newest'}
          </Button>
        </Tooltip>
        <Button variant="ghost" icon={Link2} busy={verify.isPending} onClick={() => verify.mutate()}>
          Verify the log
        </Button>
        <ExportMenu filter={sought} disabled={rows.length === 0} />
      </ScreenHeader>
      {check && <ChainNotice check={check} onDismiss={verify.reset} />}
      <FilterBar filter={filter} onChange={show} />
      <LoadFailure query={search} className="m-3" />
      <div
        role="presentation"
        className="flex min-h-0 flex-1"
        onKeyDown={(event) => event.key === 'Escape' && show(filter)}
      >
        <div
          className="@container flex min-w-0 flex-1 flex-col"
          onScrollCapture={({ target }) =>
            setScrolledList((target as Element).scrollTop > ROW_HEIGHT ? listKey : undefined)
          }
        >
          {rows.length > 0 && (
            <>
              <ActivityColumns />
              <VirtualList
                key={listKey}
                label="Activity, newest first"
                items={rows}
                keyOf={({ seq }) => String(seq)}
                rowHeight={ROW_HEIGHT}
                selectedKey={item}
                onSelect={({ seq }) => show(filter, seq)}
                onEndReached={loadMore}
              >
                {(row) => <ActivityRow row={row} chainBreak={breaks.get(row.seq)} />}
              </VirtualList>
            </>
          )}
          {searching && (
            <p role="status" className="flex h-9 shrink-0 items-center gap-2 px-4 text-xs text-faint">
              <LoaderCircle className="animate-spin" />
              Searching older rows…
            </p>
          )}
          {rows.length === 0 && search.isSuccess && !searching && (
            <NoRows filtered={Object.values(filter).some(Boolean)} />
          )}
        </div>
        {selected && (
          <div className="flex w-[45%] max-w-xl min-w-104 flex-col border-l">
            <RowDetail
              key={selected.seq}
              row={selected}
              chainBreak={breaks.get(selected.seq)}
              onClose={() => show(filter)}
            />
          </div>
        )}
      </div>
    </>
  );
}

function NoRows({ filtered }: { filtered: boolean }) {
  return filtered ? (
    <EmptyState
      icon={SearchX}
      title="Nothing matches"
      action={<Button onClick={() => show({})}>Clear the filters</Button>}
    >
      A row must have every word, in its outcome, names, arguments or result. Put a phrase in quotes.
    </EmptyState>
  ) : (
    <EmptyState
      icon={Activity}
      title="Nothing has happened yet"
      action={<Button onClick={openConnectDialog}>Connect a client</Button>}
    >
      Every call, approval and change goes into this audit log. Its rows are hash-chained, so an edit can be
      detected.
    </EmptyState>
  );
}

/** What the host's last verification found. No event tells of an edit from outside, so it is asked again. */
function useChainVerdict() {
  return useQuery({ ...trpc.host.chain.queryOptions(), staleTime: 0, refetchInterval: 10_000 }).data;
}
