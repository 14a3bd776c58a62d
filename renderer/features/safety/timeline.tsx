import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { AuditFilter, Signal } from '#shared/audit-entries.ts';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { SIGNAL_NAMES } from '../activity/audit-words.ts';
import { activityHref } from '../activity/filter-address.ts';
import { findRows } from '../activity/find-rows.ts';
import type { Row } from '../activity/row.ts';
import { useAgentWords } from '../agents/use-agent-words.ts';
import { CardBlank } from './card.tsx';

export type SignalCount = [signal: Signal, count: number];

// Each type is read by itself and has its share, so that a flood of one cannot push the others out of sight.
const READ_OF_EACH = 20;
const SHOWN_OF_EACH = 3;
const GRAVE: Signal[] = ['ledger-mismatch', 'poisoning'];

interface Repeated {
  latest: Row<'signal'>;
  /** "×3", or "×20+" where not all were read. */
  times: string;
}

async function latestOf(
  scope: AuditFilter,
  [signal, count]: SignalCount,
  ended: AbortSignal,
): Promise<Repeated[]> {
  const rows = (await findRows({ ...scope, signal }, Math.min(count, READ_OF_EACH), ended)).filter(
    (row) => row.type === 'signal',
  );
  const more = count > READ_OF_EACH ? '+' : '';
  return [...Map.groupBy(rows, ({ agent, tool }) => JSON.stringify([agent, tool])).values()]
    .slice(0, SHOWN_OF_EACH)
    .flatMap(([latest, ...earlier]) =>
      latest ? { latest, times: earlier.length > 0 ? `×${earlier.length + 1}${more}` : '' } : [],
    );
}

export function Timeline({ scope, counts }: { scope: AuditFilter; counts: SignalCount[] }) {
  const agentWords = useAgentWords();
  // The counts say when there is something new, so calls that raise no signal cost nothing here.
  const query = useQuery({
    queryKey: ['timeline', scope, counts],
    queryFn: async ({ signal }) =>
      (await Promise.all(counts.map((count) => latestOf(scope, count, signal))))
        .flat()
        .toSorted((a, b) => b.latest.seq - a.latest.seq),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!query.data) return <LoadFailure query={query} className="mx-3" />;
  if (query.data.length === 0) return <CardBlank>No guard was triggered in this range</CardBlank>;
  return (
    <ol className="absolute inset-0 overflow-y-auto px-1.5 pb-1.5">
      {query.data.map(({ latest: { seq, ts, signal, agent, tool, summary }, times }) => (
        <li key={JSON.stringify([signal, agent, tool])}>
          <a
            href={activityHref({ ...scope, signal }, seq)}
            className="block rounded-md px-2 py-1.5 text-xs -outline-offset-2 hover:bg-hover"
          >
            <span className="flex items-center gap-2">
              <span
                className={`size-1.5 shrink-0 rounded-full ${GRAVE.includes(signal) ? 'bg-l5-fill' : 'bg-l3-fill'}`}
              />
              <span className="mr-auto truncate font-medium">
                {SIGNAL_NAMES[signal]} <span className="font-normal text-faint">{times}</span>
              </span>
              <RelativeTime at={ts} className="shrink-0 text-faint" />
            </span>
            <SafeText
              text={[agent && agentWords(agent), tool].filter(Boolean).join(' · ')}
              className="mt-0.5 block truncate pl-3.5 text-soft empty:hidden"
            />
            <SafeText text={summary} className="mt-0.5 line-clamp-2 pl-3.5 text-faint wrap-anywhere" />
          </a>
        </li>
      ))}
    </ol>
  );
}
