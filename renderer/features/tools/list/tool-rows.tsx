import { clsx } from 'clsx';
import { useEffect, useId, type KeyboardEvent } from 'react';
import type { ToolSummary } from '#shared/tool-views.ts';
import { hrefOf, navigate } from '../../../app/navigation.ts';
import { Badge } from '../../../ui/badge.tsx';
import { RiskChip } from '../../../ui/risk-chip.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { StateBadge } from '../state-badge.tsx';
import { isTamperedBuiltIn } from '../tampered-built-in.tsx';

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  End: Infinity,
  Home: -Infinity,
};

interface ToolRowsProps {
  groups: [title: string, tools: ToolSummary[]][];
  selectedKey: string | null;
}

export function ToolRows({ groups, selectedKey }: ToolRowsProps) {
  const id = useId();
  const tools = groups.flatMap(([, members]) => members);
  const selected = tools.findIndex(({ key }) => key === selectedKey);
  const selectedId = selected >= 0 ? `${id}-${selectedKey}` : undefined;
  useEffect(() => {
    if (selectedId) document.getElementById(selectedId)?.scrollIntoView({ block: 'nearest' });
  }, [selectedId]);

  function move(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const next = tools[Math.max(0, Math.min(tools.length - 1, selected + step))];
    if (next) navigate(hrefOf('tools', next.key), { replace: selected >= 0 });
  }

  return (
    <div
      role="listbox"
      aria-label="Tools"
      aria-activedescendant={selectedId}
      tabIndex={0}
      onKeyDown={move}
      className="group/list min-h-0 flex-1 scroll-pt-8 overflow-y-auto px-1.5 pb-1.5 -outline-offset-2 aria-[activedescendant]:outline-none"
    >
      {groups.map(([title, members]) => (
        <div key={title} role="group" aria-label={title}>
          <div
            aria-hidden
            className="sticky top-0 z-1 truncate bg-surface px-2.5 pt-2.5 pb-1 text-xs font-medium text-faint"
          >
            <SafeText text={title} />
          </div>
          {members.map((tool) => (
            // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- the list takes the keys
            <div
              key={tool.key}
              id={`${id}-${tool.key}`}
              role="option"
              aria-selected={tool.key === selectedKey}
              onClick={() => navigate(hrefOf('tools', tool.key))}
              className="flex h-13 cursor-default flex-col justify-center gap-0.5 rounded-md px-2.5 ring-focus select-none [content-visibility:auto] ring-inset hover:bg-hover aria-selected:bg-selected group-focus-visible/list:aria-selected:ring-1"
            >
              <Row tool={tool} />
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}

function Row({ tool }: { tool: ToolSummary }) {
  return (
    <>
      <div className="flex items-center justify-between gap-2">
        <SafeText
          text={tool.name || 'Untitled'}
          className={clsx('truncate font-medium', !tool.enabled && 'text-faint')}
        />
        {!isTamperedBuiltIn(tool) && <RiskChip risk={tool} focusable={false} />}
      </div>
      <div className="flex h-5 items-center justify-between gap-2">
        <SafeText text={tool.description || 'No description'} className="truncate text-xs text-faint" />
        {tool.withheld === null ? tool.edited && <Badge>Edited</Badge> : <StateBadge tool={tool} />}
      </div>
    </>
  );
}
