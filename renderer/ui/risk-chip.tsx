import { clsx } from 'clsx';
import { ArrowUpFromLine, Flag, Hand, Pencil, Undo2 } from 'lucide-react';
import { describeRisk, LEVEL_NAMES, type Level, type Reason, type Risk } from '#shared/levels.ts';
import type { Finding } from '#shared/scan/finding.ts';
import { SafeText } from './safe-text.tsx';
import { Tooltip } from './tooltip.tsx';

const LOOKS: Record<Level, { text: string; box: string }> = {
  L0: { text: 'text-l0', box: 'border-l0-fill/40 bg-l0-fill/10' },
  L1: { text: 'text-l1', box: 'border-l1-fill/35 bg-l1-fill/10' },
  L2: { text: 'text-l2', box: 'border-l2-fill/35 bg-l2-fill/10' },
  L3: { text: 'text-l3', box: 'border-l3-fill/40 bg-l3-fill/10' },
  L4: { text: 'text-l4', box: 'border-l4-fill/40 bg-l4-fill/10' },
  L5: { text: 'text-l5', box: 'border-l5-fill/40 bg-l5-fill/10' },
};

const MARKS = {
  floor: { Icon: ArrowUpFromLine, name: 'Floor override' },
  finding: { Icon: Flag, name: 'Has a finding' },
  approval: { Icon: Hand, name: 'Needs approval' },
  auto: { Icon: Undo2, name: 'Auto mode' },
  corrected: { Icon: Pencil, name: 'Corrected by you' },
};

export const FLOOR_OVERRIDE = 'Floor override: a rule sets a minimum risk level, whatever else is known.';

const MOST_FINDINGS_SHOWN = 3;

type MarkedRisk = Risk & { findings?: Finding[] };

interface RiskChipProps {
  risk: MarkedRisk;
  size?: 'md' | 'lg';
  /** False inside a list row or a button, which holds the focus itself. */
  focusable?: boolean;
  /** For rows with little room: an icon stands for the lower level. */
  short?: boolean;
}

/** A level in words and colour. Hover or focus gives the reasons, and what would lower it. */
export function RiskChip({ risk, size = 'md', focusable = true, short = !focusable }: RiskChipProps) {
  const { text, box } = LOOKS[risk.inherent];
  const marks = new Set<keyof typeof MARKS>(risk.reasons.flatMap(({ mark }) => mark ?? []));
  if (seriousFindingsOf(risk).length > 0) marks.add('finding');
  if (short && risk.effective !== risk.inherent) marks.add(risk.approval === 'auto' ? 'auto' : 'approval');
  return (
    <Tooltip content={<Explanation risk={risk} />}>
      <span
        data-risk-chip
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the focus opens its reasons
        tabIndex={focusable ? 0 : undefined}
        className={clsx(
          'inline-flex shrink-0 cursor-default items-center gap-1 rounded-full border font-sans font-medium whitespace-nowrap transition-colors',
          size === 'lg' ? 'h-6 px-2.5 text-xs' : 'h-5 px-2 text-2xs',
          text,
          box,
        )}
      >
        {describeRisk(short ? { ...risk, effective: risk.inherent } : risk)}
        {Array.from(marks, (mark) => (
          <Mark key={mark} mark={mark} />
        ))}
      </span>
    </Tooltip>
  );
}

function Mark({ mark }: { mark: keyof typeof MARKS }) {
  const { Icon, name } = MARKS[mark];
  return <Icon role="img" aria-label={name} className="inline size-2.5!" strokeWidth={2.5} />;
}

function seriousFindingsOf({ findings = [] }: MarkedRisk): Finding[] {
  return findings.filter(({ verdict }) => verdict !== 'note');
}

function Explanation({ risk }: { risk: MarkedRisk }) {
  const { inherent, effective, reasons } = risk;
  return (
    <div className="flex flex-col gap-2 px-1 py-1.5">
      <div className="text-sm font-semibold">
        {inherent} {LEVEL_NAMES[inherent]}
      </div>
      <RiskReasons reasons={reasons} />
      {seriousFindingsOf(risk)
        .slice(0, MOST_FINDINGS_SHOWN)
        .map(({ text }, index) => (
          <p key={index} className="flex items-baseline gap-2">
            <span className="w-4 shrink-0 text-warn">
              <Mark mark="finding" />
            </span>
            <SafeText text={text} className="min-w-0" />
          </p>
        ))}
      {reasons.some(({ mark }) => mark === 'floor') && <p className="text-soft">{FLOOR_OVERRIDE}</p>}
      {effective !== inherent && (
        <p className="border-t pt-2 text-soft">
          {risk.approval === 'auto'
            ? 'In auto mode a call that can be undone runs without approval, and any other change needs it. So'
            : 'Its calls need approval, so'}{' '}
          it counts as {effective} {LEVEL_NAMES[effective]}.
        </p>
      )}
    </div>
  );
}

/** The reasons behind a chip, for where there is room to keep them in view. */
export function RiskReasons({ reasons, remedies = true }: { reasons: Reason[]; remedies?: boolean }) {
  return (
    <ul className="flex flex-col gap-1.5">
      {reasons.map(({ level, text, remedy, mark }) => (
        <li key={text} className="flex items-baseline gap-2">
          <span className={clsx('w-4 shrink-0 text-2xs font-semibold', LOOKS[level].text)}>
            {mark === 'corrected' ? <Mark mark={mark} /> : level}
          </span>
          <div className="min-w-0 wrap-anywhere">
            <SafeText text={text} />
            {remedies && remedy && (
              <SafeText text={`To lower it: ${remedy}`} className="block text-xs text-faint" />
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
