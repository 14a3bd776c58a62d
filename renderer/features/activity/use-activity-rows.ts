import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { AuditFilter } from '#shared/audit-entries.ts';
import { api, queryClient, trpc } from '../../api/client.ts';
import type { Row } from './row.ts';

const PAGE_ROWS = 100;

/**
 * The rows that match, newest first. They follow the log only while `follows` and while there is one page:
 * asking for every page again at each new call would cost more the further back a person reads.
 */
export function useActivityRows(filter: AuditFilter, follows: boolean) {
  const options = trpc.audit.search.infiniteQueryOptions(
    { filter, limit: PAGE_ROWS },
    { getNextPageParam: (page) => page.nextCursor, placeholderData: keepPreviousData, gcTime: 0 },
  );
  const search = useInfiniteQuery({
    ...options,
    enabled: ({ state: { data } }) => !data || (follows && data.pages.length === 1),
  });
  const { fetchNextPage, isPlaceholderData } = search;
  const pages = search.data?.pages ?? [];
  const rows = pages.flatMap((page) => page.rows);
  const searching = pages.at(-1)?.unfinished === true && rows.length < PAGE_ROWS && !search.isError;
  const canGoOn = search.hasNextPage && !search.isFetching && !search.isError && !isPlaceholderData;

  const resumeAt = searching && canGoOn ? pages.at(-1)?.nextCursor : undefined;
  useEffect(() => {
    if (resumeAt !== undefined) void fetchNextPage();
  }, [resumeAt, fetchNextPage]);

  return {
    search,
    rows,
    searching,
    live: follows && pages.length <= 1,
    loadMore: canGoOn ? () => void fetchNextPage() : undefined,
    startOver: () => {
      const { queryKey } = options;
      queryClient.setQueryData(
        queryKey,
        (data) => data && { pages: data.pages.slice(0, 1), pageParams: data.pageParams.slice(0, 1) },
      );
      void queryClient.invalidateQueries({ queryKey });
    },
  };
}

/** The row stays open when newer ones push it off the list, and a link can open one that is far down. */
export function useOpenRow(rows: Row[], seq: number): Row | undefined {
  const [kept, setKept] = useState<Row>();
  const listed = kept?.seq === seq ? kept : rows.find((row) => row.seq === seq);
  if (listed && listed !== kept) setKept(listed);
  const { data: fetched } = useQuery({
    queryKey: ['row', seq],
    queryFn: () => api.audit.search.query({ filter: {}, cursor: seq + 1, limit: 1 }),
    enabled: !listed && Number.isInteger(seq) && seq > 0,
    gcTime: 0,
  });
  return listed ?? fetched?.rows.find((row) => row.seq === seq);
}
