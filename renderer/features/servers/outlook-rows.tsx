import { useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { Check, EyeOff, Hand, ShieldHalf } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Outlook, Prospect } from '#shared/upstream/server-views.ts';
import { trpc } from '../../api/client.ts';
import { SafeText } from '../../ui/safe-text.tsx';

const MOST_NAMES = 12;
const NAME = 'max-w-full truncate rounded-sm bg-selected px-1.5 font-mono text-2xs/5';

const ROWS = [
  { group: 'works', Icon: Check, ink: 'text-ok', title: 'No approval' },
  { group: 'guarded', Icon: ShieldHalf, ink: 'text-l2', title: 'May need approval' },
  { group: 'asks', Icon: Hand, ink: 'text-warn', title: 'Needs approval' },
  { group: 'hidden', Icon: EyeOff, ink: 'text-danger', title: 'Not available' },
] as const;

interface OutlookRowsProps<Tool> {
  tools: Tool[];
  /** What to do about a row. */
  fixes?: Partial<Record<Outlook['group'], ReactNode>>;
  onPick?: (tool: Tool) => void;
}

export function OutlookRows<Tool extends Prospect>({
  tools: all,
  fixes = {},
  onPick,
}: OutlookRowsProps<Tool>) {
  const [showsAll, setShowsAll] = useState(false);
  const hasRules = (useQuery(trpc.rules.get.queryOptions()).data?.rules.length ?? 0) > 0;
  const groups = Object.groupBy(all, ({ outlook }) => outlook.group);
  const obstacles = new Set(all.flatMap(({ outlook }) => outlook.obstacle ?? []));
  const why = {
    works: '',
    guarded:
      'Your agents are trusted at the start, so these need approval once a tool gives them untrusted content.',
    asks: 'Their approval setting or the flow guard asks you first, unless an allowance covers the call.',
    hidden: `For the agent with the highest risk cap: ${[...obstacles].join(' ')}`,
  };
  return (
    <>
      <dl className="flex flex-col gap-3">
        {ROWS.map(({ group, Icon, ink, title }) => {
          const tools = groups[group];
          if (!tools) return null;
          const shown = showsAll ? tools : tools.slice(0, MOST_NAMES);
          return (
            <div
              key={group}
              data-outlook={group}
              className="grid grid-cols-[10.5rem_minmax(0,1fr)] items-start gap-2"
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
      {hasRules && (
        <p className="mt-2 text-xs text-faint">
          This leaves out your rules, which may allow, ask about or deny a call of any available tool.
        </p>
      )}
    </>
  );
}
