import { clsx } from 'clsx';
import { BLOCKED_OUTCOMES, type AuditFilter } from '#shared/audit-entries.ts';
import type { SafetySummary } from '#shared/safety-summary.ts';
import { describeDuration } from '../../ui/time.ts';
import { SIGNAL_HINTS } from '../activity/audit-words.ts';
import { activityHref } from '../activity/filter-address.ts';

const percent = new Intl.NumberFormat(undefined, { style: 'percent' });

interface Figure {
  name: string;
  value: number | string;
  note: string;
  rows: AuditFilter;
  alarming?: boolean;
}

function figuresOf({ calls, blocked, rateLimited, approvals, signals }: SafetySummary): Figure[] {
  const asked = approvals.approved + approvals.denied + approvals.unanswered;
  const { meanWaitMs } = approvals;
  return [
    { name: 'Calls', value: calls, note: 'by agents', rows: { types: ['call'] } },
    {
      name: 'Blocked',
      value: blocked,
      note: `${percent.format(blocked / (calls || 1))} of calls`,
      rows: { types: ['call'], outcomes: BLOCKED_OUTCOMES },
    },
    {
      name: 'Approval rate',
      value: asked > 0 ? percent.format(approvals.approved / asked) : '–',
      note:
        asked > 0 ? `${approvals.approved.toLocaleString()} of ${asked.toLocaleString()}` : 'nothing asked',
      rows: { types: ['approval'] },
    },
    {
      name: 'Waiting time',
      value: meanWaitMs === null ? '–' : describeDuration(meanWaitMs),
      note: 'on average',
      rows: { types: ['approval'] },
    },
    {
      name: 'Poisoning hits',
      value: signals.poisoning,
      note: 'prompt injections',
      rows: { signal: 'poisoning' },
      alarming: signals.poisoning > 0,
    },
    {
      name: 'Tamper rejects',
      value: signals['ledger-mismatch'],
      note: 'changed tools',
      rows: { signal: 'ledger-mismatch' },
      alarming: signals['ledger-mismatch'] > 0,
    },
    {
      name: 'Floor overrides',
      value: signals['floor-override'],
      note: 'risk levels raised',
      rows: { signal: 'floor-override' },
    },
    {
      name: 'Sandbox blocks',
      value: signals['sandbox-block'],
      note: 'denied accesses',
      rows: { signal: 'sandbox-block' },
    },
    {
      name: 'Rate-limit hits',
      value: rateLimited,
      note: 'calling too fast',
      rows: { outcomes: ['rate-limited'] },
    },
  ];
}

export function Figures({ summary, scope }: { summary: SafetySummary; scope: AuditFilter }) {
  return (
    <section
      aria-label="Figures"
      className="grid shrink-0 grid-cols-20 overflow-hidden rounded-lg border @5xl:grid-cols-9"
    >
      {figuresOf(summary).map(({ name, value, note, rows, alarming }) => (
        <a
          key={name}
          title={rows.signal && SIGNAL_HINTS[rows.signal]}
          href={activityHref({ ...scope, ...rows })}
          className="col-span-4 -mt-px -ml-px flex flex-col gap-0.5 border-t border-l py-2.5 pr-1 pl-3.5 whitespace-nowrap -outline-offset-2 hover:bg-hover @max-5xl:nth-[-n+4]:col-span-5 @5xl:col-span-1"
        >
          <span className="text-xs font-medium text-soft">{name}</span>
          <strong
            className={clsx('text-xl font-semibold tracking-tight tabular-nums', alarming && 'text-danger')}
          >
            {value.toLocaleString()}
          </strong>
          <span className="text-xs text-faint">{note}</span>
        </a>
      ))}
    </section>
  );
}
