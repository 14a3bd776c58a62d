import { clsx } from 'clsx';
import { CheckCheck } from 'lucide-react';
import { countOf } from '#shared/count.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { Button } from '../../../ui/button.tsx';
import { serverHref } from '../addresses.ts';
import { GrantsSummary } from '../sandbox/grants-summary.tsx';
import { hasChanged, isNewAndClean, isUnverifiedRead, isWaiting, itemsOf } from './items.ts';
import type { Decisions } from './use-decisions.ts';

/** Where a review stands, and the one action that accepts all that is new and clean. */
export function ReviewBar({
  server,
  decisions,
  className,
}: {
  server: ServerView;
  decisions: Decisions;
  className: string;
}) {
  const waiting = itemsOf(server).filter(isWaiting);
  if (waiting.length === 0) return null;
  const clean = waiting.filter(isNewAndClean);
  const changed = waiting.filter(hasChanged);
  const flagged = waiting.length - clean.length - changed.length;
  const unverifiedReads = waiting.filter(isUnverifiedRead).length;
  const remarks = [
    changed.length > 0 && `${changed.length} changed since you accepted`,
    flagged > 0 && `${flagged} with a finding`,
    unverifiedReads > 0 && countOf(unverifiedReads, 'unverified read'),
  ].filter(Boolean);

  return (
    <div className={clsx('flex min-h-11 shrink-0 items-center gap-2', className)}>
      <div className="mr-auto min-w-0 text-soft">
        <p role="status">
          <span className="mr-2 font-medium text-ink">{waiting.length} to review</span>
          {remarks.join(' · ') || 'Nothing was flagged. No agent can use them until you accept.'}
        </p>
        {server.config.launch.transport === 'stdio' && (
          <GrantsSummary sandbox={server.sandbox} className="mt-0.5">
            <a className="link" href={serverHref(server.name, 'sandbox')}>
              {server.sandbox.enforced ? 'Edit grants' : 'Details'}
            </a>
          </GrantsSummary>
        )}
      </div>
      {clean.length > 0 && (
        <Button
          variant="primary"
          icon={CheckCheck}
          busy={decisions.busy}
          onClick={() => decisions.accept(clean)}
        >
          {clean.length === waiting.length ? `Accept all ${clean.length}` : `Accept ${clean.length} clean`}
        </Button>
      )}
      {/* A new version of a package changes them all, and the second look shows each difference. */}
      {clean.length === 0 && changed.length > 1 && (
        <Button onClick={() => decisions.acceptAfterLook(changed)}>Read all {changed.length} changes…</Button>
      )}
    </div>
  );
}
