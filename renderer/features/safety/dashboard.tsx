import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { lazy, Suspense } from 'react';
import { SIGNALS, type AuditFilter } from '#shared/audit-entries.ts';
import { countOf } from '#shared/count.ts';
import { LEVEL_NAMES, LEVELS } from '#shared/levels.ts';
import { TIME_RANGES, type TimeRange } from '#shared/safety-summary.ts';
import { trpc } from '../../api/client.ts';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeDuration } from '../../ui/time.ts';
import { RATING_SIGNALS, SIGNAL_NAMES } from '../activity/audit-words.ts';
import { activityHref } from '../activity/filter-address.ts';
import { OUTCOME_GROUPS } from '../activity/outcome-groups.ts';
import { Card, CardBlank } from './card.tsx';
import { Figures } from './figures.tsx';
import { Timeline, type SignalCount } from './timeline.tsx';

const CallsChart = lazy(async () => ({ default: (await import('./calls-chart.tsx')).CallsChart }));

// The range moves on even when nothing happens.
const REFRESH_MS = 60_000;
const SLOWEST_SHOWN = 6;

export function Dashboard({ range }: { range: TimeRange }) {
  const query = useQuery(
    trpc.safety.summary.queryOptions(
      { range },
      { placeholderData: keepPreviousData, refetchInterval: REFRESH_MS },
    ),
  );
  const summary = query.data;
  if (!summary) return <LoadFailure query={query} />;

  const scope: AuditFilter = { since: summary.since, agentsOnly: true };
  const calls = (filter: AuditFilter) => activityHref({ ...scope, types: ['call'], ...filter });
  const unrated = LEVELS.reduce((rest, level) => rest - summary.byLevel[level], summary.calls);
  const ratings = RATING_SIGNALS.reduce((sum, signal) => sum + summary.signals[signal], 0);
  const raised = SIGNALS.map((signal): SignalCount => [signal, summary.signals[signal]])
    .filter(([signal, count]) => count > 0 && !RATING_SIGNALS.includes(signal))
    .toSorted(([, a], [, b]) => b - a);
  return (
    <>
      <LoadFailure query={query} />
      <Figures summary={summary} scope={scope} />
      <div className="grid flex-1 grid-cols-3 grid-rows-[minmax(15rem,1fr)_auto] gap-3 [@media(height>60rem)]:flex-none [@media(height>60rem)]:grid-rows-[26rem_auto]">
        <Card
          title="Calls over time"
          className="col-span-2"
          aside={OUTCOME_GROUPS.map(({ name, outcomes, color }) => (
            <a
              key={name}
              href={calls({ outcomes })}
              className="flex items-center gap-1.5 rounded-xs hover:text-ink"
            >
              <span className="size-2 rounded-xs" style={{ background: color }} />
              {name}
            </a>
          ))}
        >
          <Suspense>
            <CallsChart overTime={summary.overTime} bucketMs={TIME_RANGES[range].bucketMs} hrefOf={calls} />
          </Suspense>
        </Card>
        <Card title="Latest signals">
          <Timeline scope={scope} counts={raised} />
        </Card>
        <Card
          title="Calls by level"
          aside={unrated > 0 && `${unrated.toLocaleString()} refused before rating`}
        >
          <BarList
            bars={LEVELS.map((level) => ({
              name: `${level} ${LEVEL_NAMES[level]}`,
              value: summary.byLevel[level],
              color: `var(--color-${level.toLowerCase()}-fill)`,
              href: calls({ inherent: level }),
            }))}
          />
        </Card>
        <Card
          title="Signals by type"
          aside={
            ratings > 0 && (
              <a
                href={activityHref({ ...scope, signals: RATING_SIGNALS })}
                className="rounded-xs hover:text-ink"
              >
                {countOf(ratings, 'rating')}
              </a>
            )
          }
        >
          <BarList
            empty="No signals in this range"
            bars={raised.map(([signal, value]) => ({
              name: SIGNAL_NAMES[signal],
              value,
              href: activityHref({ ...scope, signal }),
            }))}
          />
        </Card>
        <Card title="Latency by tool" aside="Mean, slowest first">
          <BarList
            describe={describeDuration}
            empty="No tool ran in this range"
            bars={summary.latency
              .slice(0, SLOWEST_SHOWN)
              .map(({ tool, meanMs }) => ({ name: tool, value: meanMs, href: calls({ tool }) }))}
          />
        </Card>
      </div>
    </>
  );
}

interface BarListProps {
  bars: { name: string; value: number; href: string; color?: string }[];
  describe?: (value: number) => string;
  empty?: string;
}

/** A bar chart whose rows are links, so that it reads and works without a pointer. */
function BarList({ bars, describe = (value) => value.toLocaleString(), empty }: BarListProps) {
  if (bars.length === 0) return <CardBlank>{empty}</CardBlank>;
  const most = Math.max(...bars.map(({ value }) => value));
  return (
    <div className="grid grid-cols-[fit-content(50%)_1fr_auto] gap-x-3 px-1.5 pb-2">
      {bars.map(({ name, value, href, color = 'var(--color-mark)' }) => (
        <a
          key={name}
          href={href}
          className={clsx(
            'col-span-3 grid h-6.5 grid-cols-subgrid items-center rounded-md px-2 text-xs hover:bg-hover',
            value === 0 && 'text-faint',
          )}
        >
          <SafeText text={name} className="truncate" />
          <span className="h-1.5 rounded-full bg-hover">
            {value > 0 && (
              <span
                className="block h-full min-w-1.5 rounded-full"
                style={{ width: `${(value / most) * 100}%`, background: color }}
              />
            )}
          </span>
          <span className="text-right tabular-nums">{describe(value)}</span>
        </a>
      ))}
    </div>
  );
}
