import { clsx } from 'clsx';
import { Check } from 'lucide-react';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { isUnverifiedRead, isTool, titleOf, type Item } from './items.ts';
import { StateBadge } from './state-badge.tsx';

export function ItemRow({ item, ticked, onTick }: { item: Item; ticked: boolean; onTick: () => void }) {
  return (
    <>
      {/* oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/no-static-element-interactions -- Space in the list does the same */}
      <span
        className="-mx-2.5 grid h-full shrink-0 place-items-center px-2.5"
        onClick={(event) => {
          event.stopPropagation();
          onTick();
        }}
      >
        <span
          className={clsx(
            'grid size-3.5 place-items-center rounded-sm border',
            ticked ? 'border-ink bg-ink text-surface' : 'border-mark',
          )}
        >
          {ticked && <Check role="img" aria-label="Selected" className="size-2.5!" strokeWidth={3.5} />}
        </span>
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-0.75">
        <div className="flex h-5 items-center justify-between gap-2">
          <SafeText
            text={titleOf(item)}
            className={clsx('truncate font-medium', item.state === 'REVOKED' && 'text-faint line-through')}
          />
          {isTool(item) && <RiskChip risk={item} focusable={false} />}
        </div>
        <div className="flex h-5 items-center justify-between gap-2">
          <span className="truncate text-xs text-faint">
            {!isTool(item) && 'Applies to the whole server'}
            {isUnverifiedRead(item) ? (
              <span className="text-warn">read (unverified)</span>
            ) : (
              isTool(item) && item.effect
            )}
            {isTool(item) && item.labels.map((label) => ` · ${label}`)}
          </span>
          <StateBadge item={item} />
        </div>
      </div>
    </>
  );
}
