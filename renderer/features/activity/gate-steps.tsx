import { clsx } from 'clsx';
import { BLOCKED_OUTCOMES, type GateStep } from '#shared/audit-entries.ts';
import { describeDuration } from '../../ui/time.ts';
import type { Row } from './row.ts';

const STEP_NAMES: Record<GateStep, string> = {
  identify: 'Identify agent',
  meter: 'Rate limit',
  resolve: 'Find tool',
  check: 'Apply rules',
  ask: 'Approval',
  record: 'Log start',
  run: 'Run',
  inspect: 'Inspect result',
};

/** A waterfall of the steps that a call reached, with the one that stopped it marked. */
export function GateSteps({ call: { steps, outcome } }: { call: Row<'call'> }) {
  const elapsed = (count: number) => steps.slice(0, count).reduce((sum, { ms }) => sum + ms, 0);
  const total = elapsed(steps.length) || 1;
  // The sandbox's refusal still passes inspection on its way out.
  const ranAt = steps.findIndex(({ step }) => step === 'run');
  const lastSay = outcome === 'blocked' && ranAt >= 0 ? ranAt : steps.length - 1;
  const stoppedAt = BLOCKED_OUTCOMES.includes(outcome) ? lastSay : -1;
  return (
    <ol className="flex flex-col text-xs">
      {steps.map(({ step, ms }, index) => (
        <li
          key={index}
          className={clsx('flex h-5.5 items-center gap-3', index === stoppedAt && 'font-medium text-danger')}
        >
          <span className="w-44 shrink-0 truncate">
            {STEP_NAMES[step]}
            {index === stoppedAt && ': stopped here'}
          </span>
          <span className="relative h-1.5 flex-1 rounded-full bg-hover pr-1">
            <span
              className={clsx(
                'block h-full min-w-1 rounded-full',
                index === stoppedAt ? 'bg-l5-fill' : 'bg-mark',
              )}
              style={{ marginLeft: `${(elapsed(index) / total) * 100}%`, width: `${(ms / total) * 100}%` }}
            />
          </span>
          <span className="min-w-14 text-right whitespace-nowrap text-faint tabular-nums">
            {describeDuration(ms)}
          </span>
        </li>
      ))}
    </ol>
  );
}
