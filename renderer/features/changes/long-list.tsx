import { useState, type ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';

const PAGE = 100;

interface LongListProps<Item> {
  label: string;
  items: Item[];
  className?: string;
  /** An `li`. */
  children: (item: Item, index: number) => ReactNode;
}

/** Draws a page at a time, since one call can change thousands of files. */
export function LongList<Item>({ label, items, className, children }: LongListProps<Item>) {
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      <ul aria-label={label} className={className}>
        {items.slice(0, shown).map((item, index) => children(item, index))}
      </ul>
      {items.length > shown && (
        <Button size="sm" className="mt-2" onClick={() => setShown(shown + PAGE)}>
          Show more ({(items.length - shown).toLocaleString()} left)
        </Button>
      )}
    </>
  );
}
