import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import type { AuditFilter } from '#shared/audit-entries.ts';
import type { SafetySummary } from '#shared/safety-summary.ts';
import { navigate } from '../../app/navigation.ts';
import { OUTCOME_GROUPS } from '../activity/outcome-groups.ts';
import { CardBlank } from './card.tsx';

type Bucket = SafetySummary['overTime'][number];

const HOUR = 3_600_000;
const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--color-faint)', fontSize: 11 } };

const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const day = { month: 'short', day: 'numeric' } as const;
const clockFormat = new Intl.DateTimeFormat(undefined, clock);
const dayFormat = new Intl.DateTimeFormat(undefined, day);
const countFormat = new Intl.NumberFormat(undefined, { notation: 'compact', maximumSignificantDigits: 3 });
const spanFormat = new Intl.DateTimeFormat(undefined, { ...day, ...clock });

const SERIES = OUTCOME_GROUPS.map((group) => ({
  ...group,
  countIn: (bucket: Bucket) =>
    group.outcomes.reduce((sum, outcome) => sum + (bucket.outcomes[outcome] ?? 0), 0),
}));

interface CallsChartProps {
  overTime: Bucket[];
  bucketMs: number;
  hrefOf: (filter: AuditFilter) => string;
}

export function CallsChart({ overTime, bucketMs, hrefOf }: CallsChartProps) {
  if (overTime.every((bucket) => SERIES.every(({ countIn }) => countIn(bucket) === 0))) {
    return <CardBlank>No calls in this range</CardBlank>;
  }
  const tickFormat = bucketMs > HOUR ? dayFormat : clockFormat;
  return (
    <div className="absolute inset-0 select-none [&_:focus:not(:focus-visible)]:outline-none">
      <BarChart
        responsive
        width="100%"
        height="100%"
        data={overTime}
        title="Calls over time, by outcome"
        barCategoryGap="18%"
        margin={{ top: 8, right: 16, bottom: 4, left: 4 }}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          dataKey="start"
          interval={3}
          tickFormatter={(start: number) => tickFormat.format(start)}
          {...AXIS}
        />
        <YAxis
          allowDecimals={false}
          width={44}
          tickFormatter={(count: number) => countFormat.format(count)}
          {...AXIS}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ fill: 'var(--color-selected)', stroke: 'none' }}
          content={<BucketCounts overTime={overTime} bucketMs={bucketMs} />}
        />
        {SERIES.map(({ name, outcomes, color, countIn }) => (
          <Bar
            key={name}
            name={name}
            dataKey={countIn}
            stackId="calls"
            fill={color}
            cursor="pointer"
            isAnimationActive={false}
            onClick={({ payload }: { payload?: Bucket }) =>
              payload && navigate(hrefOf({ outcomes, since: payload.start, until: payload.start + bucketMs }))
            }
          />
        ))}
      </BarChart>
    </div>
  );
}

/** The chart supplies `label`: the start of the bucket under the pointer. */
function BucketCounts({ overTime, bucketMs, label }: Omit<CallsChartProps, 'hrefOf'> & { label?: number }) {
  const bucket = overTime.find(({ start }) => start === label);
  if (!bucket) return null;
  return (
    <div className="floating flex flex-col gap-1 px-2.5 py-2 text-xs">
      <div className="font-medium">{spanFormat.formatRange(bucket.start, bucket.start + bucketMs)}</div>
      {SERIES.map(({ name, color, countIn }) => (
        <div key={name} className="flex items-center gap-1.5 text-soft">
          <span className="size-2 rounded-xs" style={{ background: color }} />
          <span className="mr-auto">{name}</span>
          <span className="tabular-nums">{countIn(bucket).toLocaleString()}</span>
        </div>
      ))}
    </div>
  );
}
