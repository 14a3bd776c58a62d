import { useServers } from './server-queries.ts';
import { needOf } from './server-status.ts';

export function ServersBadge() {
  const { length } = useServers().data?.filter(needOf) ?? [];
  if (length === 0) return null;
  return (
    <span className="grid h-4.5 min-w-4.5 place-items-center rounded-full bg-selected px-1 text-2xs font-semibold text-ink tabular-nums">
      {length}
      <span className="sr-only"> to check</span>
    </span>
  );
}
