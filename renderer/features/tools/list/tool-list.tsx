import { useQuery } from '@tanstack/react-query';
import { ListFilter } from 'lucide-react';
import { useState } from 'react';
import { LEVEL_NAMES, LEVELS } from '#shared/levels.ts';
import { trpc } from '../../../api/client.ts';
import { Button, IconButton } from '../../../ui/button.tsx';
import { SearchInput } from '../../../ui/input.tsx';
import { LoadFailure } from '../../../ui/load-failure.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { Select } from '../../../ui/select.tsx';
import { filterTools, groupTools, NO_FILTER, type ToolFilter } from './filter-tools.ts';
import { ToolRows } from './tool-rows.tsx';

const ORIGINS = [
  { value: 'all', label: 'All' },
  { value: 'mine', label: 'Mine' },
  { value: 'built-in', label: 'Built-in' },
] as const;

const LEVEL_OPTIONS = [
  { value: 'any' as const, label: 'Any level' },
  ...LEVELS.map((level) => ({ value: level, label: `${level} ${LEVEL_NAMES[level]}` })),
];

const STANDINGS = [
  { value: 'any', label: 'Any state' },
  { value: 'published', label: 'Published' },
  { value: 'draft', label: 'Draft' },
  { value: 'off', label: 'Disabled' },
  { value: 'withheld', label: 'Withheld' },
] as const;

export function ToolList({ selectedKey }: { selectedKey: string | null }) {
  const list = useQuery(trpc.tools.list.queryOptions());
  const [filter, setFilter] = useState(NO_FILTER);
  const [moreFilters, setMoreFilters] = useState(false);
  const narrow = (change: Partial<ToolFilter>) => setFilter({ ...filter, ...change });
  const groups = groupTools(filterTools(list.data ?? [], filter));

  return (
    <>
      <div className="flex flex-col gap-1.5 border-b p-2">
        <SearchInput
          label="Search tools"
          value={filter.search}
          onChange={({ target }) => narrow({ search: target.value })}
        />
        <div className="flex gap-1.5">
          <SegmentedControl
            label="Whose tools"
            className="flex-1"
            value={filter.origin}
            onChange={(origin) => narrow({ origin })}
            options={ORIGINS}
          />
          <IconButton
            icon={ListFilter}
            label="Filter by level and state"
            aria-expanded={moreFilters}
            className="aria-expanded:bg-selected"
            onClick={() => {
              setMoreFilters(!moreFilters);
              narrow({ level: 'any', standing: 'any' });
            }}
          />
        </div>
        {moreFilters && (
          <div className="grid grid-cols-2 gap-1.5">
            <Select
              label="Level"
              value={filter.level}
              onChange={(level) => narrow({ level })}
              options={LEVEL_OPTIONS}
            />
            <Select
              label="State"
              value={filter.standing}
              onChange={(standing) => narrow({ standing })}
              options={STANDINGS}
            />
          </div>
        )}
      </div>
      <LoadFailure query={list} className="m-2" />
      {groups.length > 0 && <ToolRows groups={groups} selectedKey={selectedKey} />}
      {groups.length === 0 && list.isSuccess && (
        <div className="flex flex-col items-center gap-3 p-6 text-center text-faint">
          {list.data.length === 0 ? 'Your tools will be listed here.' : 'No tool matches.'}
          {list.data.length > 0 && (
            <Button size="sm" className="text-ink" onClick={() => setFilter(NO_FILTER)}>
              Show all
            </Button>
          )}
        </div>
      )}
    </>
  );
}
