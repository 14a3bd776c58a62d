import { clsx } from 'clsx';
import { Check, EyeOff, Hand, ShieldHalf } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Level } from '#shared/levels.ts';
import { SafeText } from '../../ui/safe-text.tsx';
import type { Outlook, Prospect } from './outlook.ts';

const MOST_NAMES = 12;
const NAME = 'max-w-full truncate rounded-sm bg-selected px-1.5 font-mono text-2xs/5';

const ROWS = [
  { group: 'works', Icon: Check, ink: 'text-ok', title: 'Will work' },
  { group: 'guarded', Icon: ShieldHalf, ink: 'text-l2', title: 'May ask' },
  { group: 'asks', Icon: Hand, ink: 'text-warn', title: 'Will ask' },
  { group: 'hidden', Icon: EyeOff, ink: 'text-danger', title: 'Hidden' },
] as const;

interface OutlookRowsProps<Tool> {
  outlook: Outlook<Tool>;
  cap: Level;
  /** What to do about a row. */
  fixes?: Partial<Record<keyof Outlook<Tool>, ReactNode>>;
  onPick?: (tool: Tool) => void;
}

export function OutlookRows<Tool extends Prospect>({
  outlook,
  cap,
  fixes = {},
  onPick,
}: OutlookRowsProps<Tool>) {
  const [showsAll, setShowsAll] = useState(false);
  const why = {
    works: '',
    guarded: 'Runs unasked until the agent has read untrusted text.',
    asks: 'Each call waits for your yes.',
    hidden: `Above ${cap}, the highest cap that an agent has.`,
  };
  return (
    <dl className="flex flex-col gap-3">
      {ROWS.filter(({ group }) => outlook[group].length > 0).map(({ group, Icon, ink, title }) => {
        const tools = outlook[group];
        const shown = showsAll ? tools : tools.slice(0, MOST_NAMES);
        return (
          <div
            key={group}
            data-outlook={group}
            className="grid grid-cols-[7.5rem_minmax(0,1fr)] items-start gap-2"
          >
            <dt className="flex items-center gap-1.5 font-medium">
              <Icon className={ink} />
              {title} <span className="text-xs font-normal text-faint tabular-nums">{tools.length}</span>
            </dt>
            <dd>
              <div className="flex flex-wrap gap-1">
                {shown.map((tool) =>
                  onPick ? (
                    <button
                      key={tool.name}
                      type="button"
                      className={clsx(NAME, 'hover:bg-line-strong')}
                      onClick={() => onPick(tool)}
                    >
                      <SafeText text={tool.name} />
                    </button>
                  ) : (
                    <SafeText key={tool.name} text={tool.name} className={NAME} />
                  ),
                )}
                {shown.length < tools.length && (
                  <button
                    type="button"
                    className="link px-1 text-xs text-soft"
                    onClick={() => setShowsAll(true)}
                  >
                    {tools.length - shown.length} more
                  </button>
                )}
              </div>
              {(why[group] || fixes[group]) && (
                <p className="mt-1 text-xs text-faint">
                  {why[group]} {fixes[group]}
                </p>
              )}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
