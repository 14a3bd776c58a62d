import {
  ALLOWANCE_LENGTHS,
  type AllowanceLength,
  type AllowanceOffer,
  type ApprovalView,
} from '#shared/approval-views.ts';
import { countOf } from '#shared/count.ts';
import { chatOfAgent } from '#shared/playground-agent.ts';
import { Fold } from '../../ui/fold.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { SegmentedControl } from '../../ui/segmented-control.tsx';
import { Checkbox } from '../../ui/toggles.tsx';
import { PrincipalName } from '../agents/principal-name.tsx';
import { AllowanceScope } from './allowance-scope.tsx';

export interface Terms {
  length: AllowanceLength;
  siblings: string[];
}

export const LENGTH_WORDS: Record<AllowanceLength, { label: string; action: string }> = {
  conversation: { label: 'This conversation', action: 'Allow for this conversation' },
  '15m': { label: '15 minutes', action: 'Allow for 15 minutes' },
  '1d': { label: 'A day', action: 'Allow for a day' },
  'until-changed': { label: 'Until the tool changes', action: 'Allow until the tool changes' },
};
const LENGTHS = ALLOWANCE_LENGTHS.map((value) => ({ value, label: LENGTH_WORDS[value].label }));
const MOST_NAMED = 6;

/** What is not picked is as `approvals approve --allow` has it: only a conversation brings the related tools. */
export function termsOf(offer: AllowanceOffer, { length = 'conversation', siblings }: Partial<Terms>): Terms {
  const related = length === 'conversation' ? offer.siblings.map(({ name }) => name) : [];
  return { length, siblings: siblings ?? related };
}

interface AllowanceChoiceProps {
  call: ApprovalView;
  offer: AllowanceOffer;
  terms: Terms;
  onPick: (picked: Partial<Terms>) => void;
}

export function AllowanceChoice({ call, offer, terms, onPick }: AllowanceChoiceProps) {
  const endsWithReset = terms.length === 'conversation' && chatOfAgent(call.agent) === undefined;
  return (
    <div
      role="group"
      aria-label="Allowance"
      className="flex max-h-[40vh] shrink-0 flex-col gap-1.5 overflow-y-auto border-t px-5 py-2.5 wrap-anywhere"
    >
      <div className="flex flex-wrap items-center justify-between gap-2">
        <span className="text-xs font-medium text-faint">
          If you allow it{endsWithReset && ', until you reset the agent'}
        </span>
        <SegmentedControl
          label="How long"
          value={terms.length}
          options={LENGTHS}
          onChange={(length) => onPick({ length })}
        />
      </div>
      <Coverage call={call} offer={offer} terms={terms} />
      {offer.siblings.length > 0 && (
        <Fold title={`Related tools (${terms.siblings.length} of ${offer.siblings.length} included)`}>
          <ul className="flex flex-col gap-1">
            {offer.siblings.map(({ name, risk }) => (
              <li key={name} className="flex items-center justify-between gap-2">
                <Checkbox
                  label={<SafeText text={name} className="font-mono text-xs" />}
                  checked={terms.siblings.includes(name)}
                  onChange={(on) => {
                    const others = terms.siblings.filter((other) => other !== name);
                    onPick({ siblings: on ? [...others, name] : others });
                  }}
                />
                <RiskChip risk={risk} focusable={false} />
              </li>
            ))}
          </ul>
        </Fold>
      )}
    </div>
  );
}

function Coverage({
  call,
  offer: { boundary, leadsTo, sources },
  terms,
}: Omit<AllowanceChoiceProps, 'onPick'>) {
  const tools = [call.tool, ...terms.siblings];
  return (
    <div role="status" className="flex flex-col gap-1 text-xs/4.5 text-soft">
      <p>
        <PrincipalName agent={call.agent} subject={call.subject} /> may run{' '}
        <SafeText text={tools.slice(0, MOST_NAMED).join(', ')} className="font-mono text-ink" />{' '}
        {tools.length > MOST_NAMED && `and ${countOf(tools.length - MOST_NAMED, 'other tool')} `}
        <AllowanceScope boundary={boundary} leadsTo={leadsTo} />
        {boundary.some(({ kind }) => kind === 'folder') && ' (with subfolders, without hidden files)'} without
        approval
        {call.exposed && <span className="text-warn">, even though it has read untrusted content</span>}. What
        cannot be taken back still needs approval.
      </p>
      {sources.length > 0 && (
        <p>
          It may send data from <SafeText text={sources.join(', ')} className="font-medium text-ink" />. You
          are asked again after it reads another private source.
        </p>
      )}
    </div>
  );
}
