import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { countOf } from '#shared/count.ts';
import { describeTally, isLowering, type CoverageRow } from '#shared/coverage/views.ts';
import { trpc } from '../../api/client.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { Notice } from '../../ui/notice.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { Split } from '../../ui/split.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { RiskPane } from './risk-pane.tsx';
import { StatusBadge } from './status-badge.tsx';

/** Clients' configs change without the host hearing of it. */
const REREAD_MS = 10_000;
const WHILE_VERIFYING_MS = 1000;

export function CoverageScreen() {
  const { item } = useRoute();
  const coverage = useQuery(
    trpc.coverage.get.queryOptions(
      {},
      {
        staleTime: 0,
        refetchInterval: ({ state }) => (state.data?.verifying ? WHILE_VERIFYING_MS : REREAD_MS),
      },
    ),
  );
  const rows = coverage.data?.rows ?? [];
  const selected =
    rows.find(({ id }) => id === item) ??
    rows.find(({ status }) => status === 'Off') ??
    rows.find(({ status }) => status === 'Partial') ??
    rows[0];
  const selectedId = selected?.id;
  // In the address, so that the pane stays put when its row is mended.
  useEffect(() => {
    if (selectedId && selectedId !== item) navigate(hrefOf('coverage', selectedId), { replace: true });
  }, [selectedId, item]);

  return (
    <>
      <ScreenHeader title="Coverage">
        {selected && <span className="pr-2 text-soft">OWASP MCP Top 10: {describeTally(rows)}</span>}
      </ScreenHeader>
      <LoadFailure query={coverage} className="m-3" />
      {selected && (
        <Split
          listWidth="w-80 xl:w-88"
          list={
            <VirtualList
              label="Risks"
              items={rows}
              keyOf={({ id }) => id}
              rowHeight={52}
              selectedKey={selected.id}
              onSelect={({ id }) => navigate(hrefOf('coverage', id), { replace: true })}
            >
              {(row) => <Row row={row} />}
            </VirtualList>
          }
        >
          {coverage.data?.verifying && selected.id === 'MCP08' && (
            <Notice className="mx-6 mt-4">The audit log is being verified, so this rating may change.</Notice>
          )}
          <RiskPane key={selected.id} row={selected} />
        </Split>
      )}
    </>
  );
}

function Row({ row: { id, title, status, causes } }: { row: CoverageRow }) {
  const lowering = causes.filter(isLowering).length;
  return (
    <>
      <div className="flex min-w-0 flex-1 flex-col">
        <span className="truncate font-medium">{title}</span>
        <span className="text-xs text-faint">
          {id}
          {lowering > 0 && ` · ${countOf(lowering, 'cause')}`}
        </span>
      </div>
      <StatusBadge status={status} />
    </>
  );
}
