import { clsx } from 'clsx';
import {
  Ban,
  Check,
  CircleAlert,
  CircleDashed,
  Gauge,
  Radar,
  Scissors,
  SlidersHorizontal,
  UserCheck,
  UserX,
  type LucideIcon,
} from 'lucide-react';
import { BLOCKED_OUTCOMES, type Outcome } from '#shared/audit-entries.ts';
import { CUT_NAME, DECISION_NAMES, OUTCOME_NAMES, RATING_SIGNALS, SIGNAL_NAMES } from './audit-words.ts';
import { FAILED_OUTCOMES } from './outcome-groups.ts';
import type { Row } from './row.ts';

type Look = [icon: LucideIcon, color: string, text: string];

type Judged = Exclude<Row, { type: 'call' }> | Pick<Row<'call'>, 'type' | 'outcome' | 'isCut'>;

/** What became of a row, as an icon and a word. */
export function RowStatus({ row, className }: { row: Judged; className?: string }) {
  const [Icon, color, text] = lookOf(row);
  return (
    <span
      title={text}
      className={clsx(
        'inline-flex shrink-0 items-center gap-1.5 text-xs font-medium whitespace-nowrap',
        color,
        className,
      )}
    >
      <Icon />
      {text}
    </span>
  );
}

function lookOf(row: Judged): Look {
  if (row.type === 'call')
    return row.isCut && row.outcome === 'ok' ? [Scissors, 'text-warn', CUT_NAME] : lookOfOutcome(row.outcome);
  if (row.type === 'signal') {
    const text = SIGNAL_NAMES[row.signal];
    return RATING_SIGNALS.includes(row.signal) ? [Gauge, 'text-faint', text] : [Radar, 'text-warn', text];
  }
  if (row.type === 'policy') return [SlidersHorizontal, 'text-faint', 'Change'];
  if (row.type === 'call-start') return [CircleDashed, 'text-faint', 'Started'];
  if (row.type === 'call-wait') return [CircleDashed, 'text-faint', 'Waiting'];
  const text = DECISION_NAMES[row.decision];
  if (row.decision === 'approved') return [UserCheck, 'text-ok', text];
  return row.decision === 'denied' ? [UserX, 'text-danger', text] : [CircleDashed, 'text-faint', text];
}

function lookOfOutcome(outcome: Outcome): Look {
  const text = OUTCOME_NAMES[outcome];
  if (outcome === 'ok') return [Check, 'text-soft', text];
  if (BLOCKED_OUTCOMES.includes(outcome)) return [Ban, 'text-danger', text];
  return FAILED_OUTCOMES.includes(outcome)
    ? [CircleAlert, 'text-warn', text]
    : [CircleDashed, 'text-faint', text];
}
