import { X } from 'lucide-react';
import { useMemo } from 'react';
import { diffFields } from '#shared/field-diff.ts';
import { isRecord } from '#shared/is-record.ts';
import { IconButton } from '../../ui/button.tsx';
import { CopyButton } from '../../ui/copy-button.tsx';
import { Facts } from '../../ui/facts.tsx';
import { FieldChanges } from '../../ui/field-changes.tsx';
import { Notice } from '../../ui/notice.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { describeDuration, describeMoment } from '../../ui/time.ts';
import { UnifiedDiff } from '../../ui/unified-diff.tsx';
import { ValueViewer } from '../../ui/value-viewer.tsx';
import { serverOfCaller, useAgentWords } from '../agents/use-agent-words.ts';
import { RecordedRisk } from './activity-row.tsx';
import { ACTOR_NAMES, SIGNAL_HINTS } from './audit-words.ts';
import { Allowance } from './call-decision.tsx';
import { CallDetail } from './call-detail.tsx';
import { activityHref } from './filter-address.ts';
import { FilterLink } from './filter-link.tsx';
import { RowStatus } from './row-status.tsx';
import type { Row } from './row.ts';

interface RowDetailProps {
  row: Row;
  /** Why the audit chain breaks at or just before this row. */
  chainBreak?: string | undefined;
  onClose?: () => void;
}

export function RowDetail({ row, chainBreak, onClose }: RowDetailProps) {
  const agentWords = useAgentWords();
  return (
    <section aria-label="Details" className="flex min-h-0 flex-1 flex-col">
      <div className="flex h-12 shrink-0 items-center gap-2.5 border-b pr-2 pl-5">
        <h2 className="truncate font-semibold">
          <SafeText
            text={row.type === 'policy' ? row.action : (row.tool ?? agentWords(row.agent ?? 'Signal'))}
          />
        </h2>
        {'inherent' in row && <RecordedRisk row={row} />}
        <RowStatus row={row} className="mr-auto" />
        <CopyButton text={JSON.stringify(row, null, 2)} label="Copy as JSON" />
        {onClose && <IconButton size="sm" icon={X} label="Close the details" onClick={onClose} />}
      </div>
      <ScrollArea label="Log entry" className="flex flex-col gap-4 px-5 py-4 *:max-w-3xl">
        {chainBreak !== undefined && (
          <Notice tone="warn" title="The audit log is broken at this row">
            {chainBreak}
          </Notice>
        )}
        {row.type === 'call' && <CallDetail call={row} />}
        {row.type === 'approval' && <AnswerDetail answer={row} />}
        {'summary' in row && <EventDetail event={row} />}
      </ScrollArea>
    </section>
  );
}

function AnswerDetail({ answer }: { answer: Row<'approval'> }) {
  const server = serverOfCaller(answer.agent);
  return (
    <>
      <Facts
        facts={{
          Time: describeMoment(answer.ts),
          Agent: server === undefined && <FilterLink by="agent" name={answer.agent} />,
          Server: server !== undefined && <SafeText text={`${server}, outside any call`} />,
          Subject: answer.subject && <FilterLink by="subject" name={answer.subject} />,
          Connection: answer.host && <SafeText text={answer.host} />,
          'Answered by': answer.by ? ACTOR_NAMES[answer.by] : 'No one',
          Allowance: answer.allowanceId && (
            <Allowance agent={answer.agent} allowanceId={answer.allowanceId} />
          ),
          Waited: describeDuration(answer.waitedMs),
          Note: answer.note && <SafeText text={answer.note} />,
          Calls: !answer.diff && !answer.host && (
            <a className="link" href={activityHref({ types: ['call'], approvalId: answer.approvalId })}>
              Show the calls that waited for it
            </a>
          ),
        }}
      />
      {answer.diff && (
        <Section title="The change">
          <UnifiedDiff diff={answer.diff} />
        </Section>
      )}
      {server === undefined && (
        <Section title="Arguments">
          <ValueViewer value={answer.arguments} />
        </Section>
      )}
    </>
  );
}

function EventDetail({ event }: { event: Row<'signal' | 'policy'> }) {
  const change = event.type === 'policy' ? event : null;
  return (
    <>
      <SafeText text={event.summary} className="wrap-anywhere" />
      {event.type === 'signal' && (
        <p className="text-xs text-soft empty:hidden">{SIGNAL_HINTS[event.signal]}</p>
      )}
      <Facts
        facts={{
          Time: describeMoment(event.ts),
          Agent: event.agent && <FilterLink by="agent" name={event.agent} />,
          Tool: event.tool && <FilterLink by="tool" name={event.tool} />,
          By: change && ACTOR_NAMES[change.by],
          Call: event.type === 'signal' && event.callId && (
            <a className="link" href={activityHref({ callId: event.callId })}>
              Show the call
            </a>
          ),
        }}
      />
      {change && <Difference change={change} />}
    </>
  );
}

function Difference({ change: { action, before, after } }: { change: Row<'policy'> }) {
  // A plain value has no fields, and is named by its action.
  const changes = useMemo(
    () =>
      diffFields(before ?? undefined, after ?? undefined, isRecord(before) && isRecord(after) ? '' : action),
    [action, before, after],
  );
  const whole = before === null || after === null ? (after ?? before) : null;
  if (isRecord(whole)) {
    return (
      <Section title={after === null ? 'What was removed' : 'What was added'}>
        <ValueViewer value={whole} />
      </Section>
    );
  }
  return (
    changes.length > 0 && (
      <Section title="What changed">
        <FieldChanges changes={changes} />
      </Section>
    )
  );
}
