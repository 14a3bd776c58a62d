import { X } from 'lucide-react';
import type { ChainCheck } from '#shared/audit-entries.ts';
import { countOf } from '#shared/count.ts';
import { navigate } from '../../app/navigation.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { describeMoment } from '../../ui/time.ts';
import { activityHref } from './filter-address.ts';
import { useOpenRow } from './use-activity-rows.ts';

export function ChainNotice({
  check: { ok, rows = 0, firstBad, cause, breaks, prunedTo, accepted },
  onDismiss,
}: {
  check: Pick<ChainCheck, 'ok'> & { [Key in keyof ChainCheck]?: ChainCheck[Key] | undefined };
  onDismiss: () => void;
}) {
  const badRow = useOpenRow([], breaks?.[0]?.seq ?? 0);
  return (
    <Notice
      tone={ok ? 'ok' : 'danger'}
      title={
        ok
          ? `The audit log is intact${accepted ? ', apart from accepted breaks' : ''}`
          : `The audit log is broken${typeof firstBad === 'number' ? ` at row ${firstBad}` : ''}`
      }
      action={
        <>
          {badRow && (
            <Button size="sm" onClick={() => navigate(activityHref({}, badRow.seq))}>
              Show the row
            </Button>
          )}
          {ok && <IconButton size="sm" icon={X} label="Dismiss" onClick={onDismiss} />}
        </>
      }
      className="mx-3 mt-2"
    >
      {ok ? (
        `${countOf(rows, 'row')} checked. Every hash matches.`
      ) : (
        <>
          <SafeText text={cause ?? ''} /> Do not trust the rows from there on. Export a copy as evidence.
        </>
      )}
      {accepted && ` Accepted: ${accepted.slice(0, 5).join(' ')}${accepted.length > 5 ? ' …' : ''}`}
      {prunedTo && ` Retention has removed the rows up to ${describeMoment(prunedTo.ts)}.`}
    </Notice>
  );
}
