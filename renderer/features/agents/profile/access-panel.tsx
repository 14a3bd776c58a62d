import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { clsx } from 'clsx';
import { useState } from 'react';
import type { ReachedTool } from '#shared/agent-views.ts';
import { describeIdlePatterns, idlePatternsOf } from '#shared/idle-patterns.ts';
import { trpc } from '../../../api/client.ts';
import { SearchInput } from '../../../ui/input.tsx';
import { LoadFailure } from '../../../ui/load-failure.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SafeText } from '../../../ui/safe-text.tsx';
import { SegmentedControl } from '../../../ui/segmented-control.tsx';
import { VirtualRows } from '../../../ui/virtual-rows.tsx';
import { SourceRow, ToolRow } from './access-rows.tsx';
import type { FieldsProps } from './drafts.ts';
import type { Problems } from './problems.ts';

type Shown = 'all' | 'reached' | 'not';

/** Everything behind the gate: ticked if the profile lists it, and with what else is in the way. */
export function AccessPanel({ profile, onEdit, problems }: FieldsProps & { problems: Problems }) {
  const [typed, setTyped] = useState('');
  const [shown, setShown] = useState<Shown>('all');
  const { tools, except, scopes, maxRisk, aboveCap } = profile;
  const unreadable = Boolean(problems.tools ?? problems.except ?? problems.scopes);
  const reach = useQuery(
    trpc.agents.reach.queryOptions(
      { tools, except, scopes, maxRisk, aboveCap },
      { enabled: !unreadable, placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const known = reach.data ?? [];
  const reached = known.filter(({ obstacle }) => !obstacle).length;
  const text = typed.trim().toLowerCase();
  const isShown = ({ id, name, obstacle }: ReachedTool) =>
    (shown === 'all' || (shown === 'reached') === !obstacle) && `${id} ${name}`.toLowerCase().includes(text);
  const rows = [...Map.groupBy(known, ({ source }) => source)].flatMap(([source, ofSource]) => {
    const found = ofSource.filter(isShown);
    return found.length > 0 ? [{ source, ofSource }, ...found] : [];
  });
  const idle = reach.data && !unreadable ? idlePatternsOf(profile, reach.data) : [];
  const editing = { profile, onEdit, known };

  return (
    <section aria-label="Available tools" className="flex min-h-0 flex-1 flex-col">
      <div className="flex items-center gap-2 border-b p-2">
        <SearchInput
          label="Find a tool"
          className="flex-1"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <SegmentedControl
          label="Show"
          value={shown}
          onChange={setShown}
          className="tabular-nums"
          options={[
            { value: 'all', label: 'All' },
            { value: 'reached', label: `Available ${reached}` },
            { value: 'not', label: `Not available ${known.length - reached}` },
          ]}
        />
      </div>
      <LoadFailure query={reach} className="m-2" />
      {reach.data && rows.length === 0 && <p className="p-6 text-center text-faint">No tool matches.</p>}
      <div inert={unreadable} className={clsx('flex min-h-0 flex-1 flex-col', unreadable && 'opacity-40')}>
        <VirtualRows
          label="Tools by source"
          items={rows}
          keyOf={(row) => ('id' in row ? row.id : row.source)}
          rowHeight={42}
        >
          {(row) => ('id' in row ? <ToolRow tool={row} {...editing} /> : <SourceRow {...row} {...editing} />)}
        </VirtualRows>
      </div>
      {idle.length > 0 && (
        <Notice tone="warn" className="m-2">
          <SafeText text={describeIdlePatterns(idle)} />
        </Notice>
      )}
    </section>
  );
}
