import { useState, type KeyboardEvent } from 'react';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { navigate } from '../../../app/navigation.ts';
import { Button } from '../../../ui/button.tsx';
import { SearchInput } from '../../../ui/input.tsx';
import { Kbd } from '../../../ui/kbd.tsx';
import { Split } from '../../../ui/split.tsx';
import { VirtualList } from '../../../ui/virtual-list.tsx';
import { serverHref } from '../addresses.ts';
import { ItemDetail } from './item-detail.tsx';
import { ItemRow } from './item-row.tsx';
import {
  hasChanged,
  isAcceptable,
  isNewAndClean,
  isUnverifiedRead,
  isTool,
  isWaiting,
  itemsOf,
  titleOf,
  type Item,
} from './items.ts';
import { ReviewBar } from './review-bar.tsx';
import { useDecisions } from './use-decisions.ts';
import { WarningsDialog } from './warnings-dialog.tsx';

export function Review({ server, picked }: { server: ServerView; picked: string | null }) {
  const decisions = useDecisions(server);
  const [typed, setTyped] = useState('');
  const [ticks, setTicks] = useState<ReadonlySet<string>>(new Set());
  // The order is that of the first sight, so that no row moves from under the hand when it is accepted.
  const [ranks] = useState(() => new Map(itemsOf(server).map((item) => [item.name, rankOf(item)])));

  const all = itemsOf(server).toSorted(
    (a, b) => (ranks.get(a.name) ?? Infinity) - (ranks.get(b.name) ?? Infinity) || 0,
  );
  const words = typed.toLowerCase().split(/\s+/);
  const items = all.filter((item) => words.every((word) => searchTextOf(item).includes(word)));
  const selected = items.find(({ name }) => name === picked) ?? items[0];
  const ticked = all.filter(({ name }) => ticks.has(name));
  const acceptable = ticked.filter(isAcceptable);

  const select = ({ name }: Item) => navigate(serverHref(server.name, 'tools', name), { replace: true });
  const tick = ({ name }: Item) => setTicks(ticks.symmetricDifference(new Set([name])));
  const untick = () => setTicks(new Set());

  function onKeyDown(event: KeyboardEvent) {
    if (!selected || event.repeat) return;
    if (event.key === ' ') tick(selected);
    else if (event.key === 'Escape') untick();
    else if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
      const next = items.slice(items.indexOf(selected) + 1).find(isWaiting);
      if (ticked.length > 0) decisions.accept(ticked, untick);
      else decisions.accept([selected], () => next && select(next));
    } else return;
    event.preventDefault();
  }

  const list = (
    <>
      <SearchInput
        label="Search its tools"
        className="m-2 mb-0.5"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      {/* oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- keys from the list inside */}
      <div className="flex min-h-0 flex-1 flex-col" onKeyDown={onKeyDown}>
        <VirtualList
          label="Definitions"
          items={items}
          keyOf={({ name }) => name}
          rowHeight={52}
          selectedKey={selected?.name ?? null}
          onSelect={select}
        >
          {(item) => <ItemRow item={item} ticked={ticks.has(item.name)} onTick={() => tick(item)} />}
        </VirtualList>
      </div>
      <div className="flex h-9 shrink-0 items-center gap-1.5 border-t pr-2 pl-4 text-xs text-faint">
        {ticked.length === 0 ? (
          <>
            <Kbd keys="Space" /> <span className="mr-2">Select</span> <Kbd keys="Mod Enter" /> Accept
          </>
        ) : (
          <>
            <span className="mr-auto">{ticked.length} selected</span>
            <Button size="sm" className="text-ink" onClick={() => decisions.reject(ticked, untick)}>
              Reject {ticked.length}
            </Button>
            <Button
              size="sm"
              variant="primary"
              disabled={acceptable.length === 0}
              onClick={() => decisions.accept(ticked, untick)}
            >
              Accept {acceptable.length}
            </Button>
          </>
        )}
      </div>
    </>
  );

  return (
    <div className="flex h-full flex-col">
      <ReviewBar server={server} decisions={decisions} className="border-b bg-sunken px-4 py-2" />
      <Split list={list} listWidth="w-72 @5xl:w-84">
        {selected ? (
          <ItemDetail key={selected.name} server={server} item={selected} decisions={decisions} />
        ) : (
          <p className="m-auto text-faint">Nothing matches. Try a name, an effect or a label.</p>
        )}
      </Split>
      {decisions.secondLook && <WarningsDialog {...decisions.secondLook} />}
    </div>
  );
}

/** What most needs a person's eyes comes first. */
function rankOf(item: Item): number {
  if (hasChanged(item)) return 0;
  if (!isWaiting(item)) return item.state === 'ACTIVE' ? 4 : 5;
  if (!isNewAndClean(item)) return 1;
  return isUnverifiedRead(item) ? 2 : 3;
}

function searchTextOf(item: Item): string {
  const facts = isTool(item) ? [item.exposedAs, item.inherent, item.effect, ...item.labels] : [];
  return [titleOf(item), ...facts].join(' ').toLowerCase();
}
