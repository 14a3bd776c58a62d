import {
  ALLOWANCE_LENGTHS,
  type AllowanceLength,
  type AllowanceOffer,
  type ApprovalView,
} from '#shared/approval-views.ts';
import { describeBoundary } from '#shared/boundary.ts';
import { countOf } from '#shared/count.ts';
import { Fold } from '../../ui/fold.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { SegmentedControl } from '../../ui/segmented-control.tsx';
import { Checkbox } from '../../ui/toggles.tsx';
import { PrincipalName } from '../agents/principal-name.tsx';

export interface Terms {
  length: AllowanceLength;
  siblings: string[];
}

const LENGTH_WORDS: Record<AllowanceLength, { label: string; lasting: string }> = {
  conversation: { label: 'This conversation', lasting: 'for this conversation' },
  '15m': { label: '15 minutes', lasting: 'For 15 minutes' },
  '1d': { label: 'A day', lasting: 'For a day' },
  'until-changed': { label: 'Until the tool changes', lasting: 'Until the tool changes' },
};
const LENGTHS = ALLOWANCE_LENGTHS.map((value) => ({ value, label: LENGTH_WORDS[value].label }));

interface AllowanceChoiceProps {
  call: ApprovalView;
  offer: AllowanceOffer;
  /** Null approves this one call only. */
  terms: Terms | null;
  onChange: (terms: Terms | null) => void;
}

export function AllowanceChoice({ call, offer, terms, onChange }: AllowanceChoiceProps) {
  return (
    <div
      role="group"
      aria-label="Allowance"
      className="max-h-[45vh] shrink-0 overflow-y-auto border-t px-5 py-2.5 wrap-anywhere"
    >
      <Checkbox
        checked={terms !== null}
        onChange={(on) => onChange(on ? { length: '15m', siblings: [] } : null)}
        label={
          <span className="line-clamp-2">
            Stop asking within{' '}
            <SafeText text={describeBoundary(offer.boundary, offer.leadsTo)} className="font-medium" />
          </span>
        }
      />
      {terms && (
        <div className="mt-2 flex flex-col gap-2 pl-6">
          <SegmentedControl
            label="How long"
            className="self-start"
            value={terms.length}
            options={LENGTHS}
            onChange={(length) => onChange({ ...terms, length })}
          />
          <Coverage call={call} offer={offer} terms={terms} />
          {offer.siblings.length > 0 && (
            <Fold title={`Include similar tools (${countOf(offer.siblings.length, 'other')})`}>
              <ul className="flex flex-col gap-1">
                {offer.siblings.map(({ name, risk }) => (
                  <li key={name} className="flex items-center justify-between gap-2">
                    <Checkbox
                      label={<SafeText text={name} className="font-mono text-xs" />}
                      checked={terms.siblings.includes(name)}
                      onChange={(on) => {
                        const others = terms.siblings.filter((other) => other !== name);
                        onChange({ ...terms, siblings: on ? [...others, name] : others });
                      }}
                    />
                    <RiskChip risk={risk} focusable={false} />
                  </li>
                ))}
              </ul>
            </Fold>
          )}
        </div>
      )}
    </div>
  );
}

function Coverage({ call, offer, terms }: { call: ApprovalView; offer: AllowanceOffer; terms: Terms }) {
  return (
    <p role="status" className="text-xs/4.5 text-soft">
      {LENGTH_WORDS[terms.length].lasting}, <PrincipalName agent={call.agent} subject={call.subject} /> may
      run <SafeText text={[call.tool, ...terms.siblings].join(', ')} className="font-mono text-ink" /> without
      approval within <SafeText text={describeBoundary(offer.boundary, offer.leadsTo)} className="text-ink" />
      {offer.boundary.some(({ kind }) => kind === 'folder') && ' (with subfolders, without hidden files)'},
      whatever its other arguments are. Calls outside it still need approval.
      {call.exposed ? (
        <span className="text-warn"> This applies even though the agent has read untrusted content.</span>
      ) : (
        ' You are also asked again if the agent reads untrusted content from another tool.'
      )}
    </p>
  );
}
