import { clsx } from 'clsx';
import { Unlink } from 'lucide-react';
import { memo } from 'react';
import type { CallFacts } from '#shared/audit-entries.ts';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeDuration, describeMoment, useClock } from '../../ui/time.ts';
import { changedFilesOf } from '../../ui/unified-diff.tsx';
import { useAgentWords } from '../agents/use-agent-words.ts';
import { RowStatus } from './row-status.tsx';
import type { Row } from './row.ts';

const PREVIEW_LENGTH = 200;

// Columns give way as the detail pane takes their room.
const COLUMNS = {
  time: 'hidden w-16 shrink-0 @sm:block @4xl:w-28',
  status: 'w-3.5 shrink-0 overflow-hidden @lg:w-33',
  what: 'min-w-0 flex-1 truncate',
  agent: 'hidden w-24 shrink-0 truncate @xl:block',
  risk: 'hidden w-24 shrink-0 @2xl:flex',
  duration: 'hidden w-16 shrink-0 truncate text-right @3xl:block',
};

const dayFormat = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function ActivityColumns() {
  return (
    <div
      aria-hidden
      className="flex h-7 shrink-0 items-center gap-2.5 overflow-hidden border-b px-4 text-xs text-faint"
    >
      <span className={COLUMNS.time}>Time</span>
      <span className={`${COLUMNS.status} invisible @lg:visible`}>Outcome</span>
      <span className={COLUMNS.what}>What</span>
      <span className={COLUMNS.agent}>Agent</span>
      <span className={COLUMNS.risk}>Level</span>
      <span className={COLUMNS.duration}>Duration</span>
    </div>
  );
}

/** A stored row never changes, so it is drawn once however often the list is fetched. */
export const ActivityRow = memo(
  RowCells,
  (before, after) => before.row.seq === after.row.seq && before.chainBreak === after.chainBreak,
);

function RowCells({ row, chainBreak }: { row: Row; chainBreak?: string | undefined }) {
  const agentWords = useAgentWords();
  const at = new Date(row.ts);
  const isToday = useClock((now) => new Date(now).toDateString()) === at.toDateString();
  return (
    <>
      <time
        dateTime={row.ts}
        title={describeMoment(row.ts)}
        className={`${COLUMNS.time} text-xs whitespace-nowrap text-faint tabular-nums`}
      >
        <span className={clsx(isToday && 'hidden @4xl:inline')}>{dayFormat.format(at)} </span>
        <span className={clsx(!isToday && 'hidden @4xl:inline')}>{clockFormat.format(at)}</span>
      </time>
      <RowStatus row={row} className={COLUMNS.status} />
      <span className={`${COLUMNS.what} text-faint`}>
        {chainBreak !== undefined && (
          <span title={chainBreak} className="mr-2 text-xs font-semibold text-danger">
            <Unlink className="mr-1 inline align-[-2px]" />
            Chain break
          </span>
        )}
        {'summary' in row ? (
          <SafeText text={row.summary} className="text-soft" />
        ) : (
          <>
            <SafeText text={row.tool} className="mr-1 font-medium text-ink" />{' '}
            {row.type === 'approval' ? (
              <SafeText
                text={`asked ${topicOf(row) === undefined ? 'for approval' : `to ${topicOf(row)}`}${row.allowanceId ? ', and got an allowance' : ''}`}
                className="text-xs"
              />
            ) : (
              <SafeText text={previewOf(row.arguments)} className="hidden text-xs @md:inline" />
            )}
          </>
        )}
      </span>
      <SafeText text={agentWords(row.agent ?? '')} className={`${COLUMNS.agent} text-xs text-soft`} />
      <span className={COLUMNS.risk}>
        {'inherent' in row && <RecordedRisk row={row} focusable={false} />}
      </span>
      <span className={`${COLUMNS.duration} text-xs text-faint tabular-nums`}>
        {row.type === 'call' && describeDuration(row.durationMs)}
      </span>
    </>
  );
}

/** The chip as it was when the row was written. A call that found no tool has none. */
export function RecordedRisk({
  row: { inherent, effective, reasons, approval },
  focusable,
}: {
  row: Pick<CallFacts, 'inherent' | 'effective' | 'reasons' | 'approval'>;
  focusable?: boolean;
}) {
  return (
    inherent &&
    effective && <RiskChip risk={{ inherent, effective, reasons, approval }} focusable={focusable} />
  );
}

/** What an approval is about, if that is not the call itself. */
export function topicOf({ host, diff }: Partial<Record<'host' | 'diff', string | null>>): string | undefined {
  if (diff) return `change ${changedFilesOf(diff)}`;
  return host ? `connect to ${host}` : undefined;
}

/** Arguments in one line, to tell rows apart. */
export function previewOf(value: unknown): string {
  const fields = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  const text = fields.map(([name, field]) => `${name}: ${JSON.stringify(field)}`).join(', ');
  return text.slice(0, PREVIEW_LENGTH).toWellFormed();
}
