import { useState } from 'react';
import type { ChatSetup, PickableTool } from '#shared/playground.ts';
import { Button } from '../../ui/button.tsx';
import { SearchInput } from '../../ui/input.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Checkbox } from '../../ui/toggles.tsx';
import type { Configure } from './use-chat.ts';

interface ToolPickerProps {
  tools: PickableTool[];
  setup: ChatSetup;
  configure: Configure;
}

export function ToolPicker({ tools, setup, configure }: ToolPickerProps) {
  const [search, setSearch] = useState('');
  // Those that it opened with come first, and a tick moves no row from under the pointer.
  const [first] = useState(new Set(setup.tools));
  const picked = new Set(setup.tools);
  const words = search.trim().toLowerCase();
  const shown = tools
    .filter(({ id, withheld }) => withheld === null || first.has(id) || picked.has(id))
    .filter(({ id, description }) => `${id} ${description}`.toLowerCase().includes(words))
    .toSorted((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)));

  function pick(some: PickableTool[], isPicked: boolean) {
    const kept = tools.filter((tool) => (some.includes(tool) ? isPicked : picked.has(tool.id)));
    configure({ tools: kept.map(({ id }) => id) });
  }

  return (
    <>
      <SearchInput
        label="Find a tool"
        className="m-3 mb-1"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      <ScrollArea label="Tools of this chat" className="flex-1 px-3 pb-3">
        {shown.length === 0 && <p className="py-3 text-faint">No tool matches.</p>}
        {Array.from(
          Map.groupBy(shown, ({ source }) => source),
          ([source, group]) => {
            const hasAll = group.every(({ id }) => picked.has(id));
            return (
              <div key={source} role="group" aria-label={source}>
                <div className="mt-2 flex items-center justify-between text-xs font-medium text-faint">
                  <SafeText text={source === 'local' ? 'Local tools' : source} className="truncate" />
                  <Button variant="ghost" size="sm" onClick={() => pick(group, !hasAll)}>
                    {hasAll ? 'None' : 'All'}
                  </Button>
                </div>
                {group.map((tool) => (
                  <div key={tool.id} className="flex items-start justify-between gap-2 py-1">
                    <Checkbox
                      label={<SafeText text={tool.name} className="font-mono text-xs wrap-anywhere" />}
                      hint={picked.has(tool.id) && tool.obstacle && <SafeText text={tool.obstacle} />}
                      checked={picked.has(tool.id)}
                      onChange={(isPicked) => pick([tool], isPicked)}
                    />
                    <RiskChip risk={tool.risk} focusable={false} />
                  </div>
                ))}
              </div>
            );
          },
        )}
      </ScrollArea>
    </>
  );
}
