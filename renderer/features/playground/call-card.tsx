import { clsx } from 'clsx';
import { ChevronRight, LoaderCircle, Radar } from 'lucide-react';
import { Collapsible } from 'radix-ui';
import { useState } from 'react';
import { limitIn } from '#shared/cut-notices.ts';
import { agentOfChat } from '#shared/playground-agent.ts';
import type { CallEnd, ChatCall } from '#shared/playground.ts';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { Section } from '../../ui/section.tsx';
import { describeDuration } from '../../ui/time.ts';
import { TextBlock, ValueViewer } from '../../ui/value-viewer.tsx';
import { ACTOR_NAMES, SIGNAL_NAMES } from '../activity/audit-words.ts';
import { activityHref } from '../activity/filter-address.ts';
import { RowStatus } from '../activity/row-status.tsx';
import { InlineApproval, useQuestionOf } from './inline-approval.tsx';
import { SaveAsTest } from './save-as-test.tsx';

const PREVIEW_LENGTH = 200;

export function CallCard({ chatId, call }: { chatId: string; call: ChatCall }) {
  // A chat makes one call at a time, so whatever it waits for is about its unfinished call.
  const question = useQuestionOf(chatId);
  const [open, setOpen] = useState(true);
  const { tool, risk, malformed, end } = call;
  if (!end && question) return <InlineApproval key={question.id} question={question} />;

  const record = end?.record;
  return (
    <Collapsible.Root
      open={open}
      onOpenChange={setOpen}
      role="group"
      aria-label={`Call of ${tool}`}
      className="overflow-hidden rounded-lg border bg-raised"
    >
      <div className="flex h-9 items-center gap-2 pr-3 pl-2">
        <Collapsible.Trigger className="flex h-7 min-w-0 items-center gap-1 rounded-sm">
          <ChevronRight className={clsx('text-faint transition-transform', open && 'rotate-90')} />
          <SafeText text={tool} className="truncate font-mono text-xs font-medium" />
        </Collapsible.Trigger>
        {risk && <RiskChip risk={risk} />}
        <span className="min-w-0 flex-1 truncate font-mono text-xs text-faint">
          {!open && (
            <SafeText text={(malformed ?? JSON.stringify(call.arguments)).slice(0, PREVIEW_LENGTH)} />
          )}
        </span>
        {end ? (
          <RowStatus
            row={{ type: 'call', outcome: end.outcome, ...(limitIn(end.result) && { isCut: true }) }}
          />
        ) : (
          <LoaderCircle role="img" aria-label="Running" className="animate-spin text-faint" />
        )}
        {record && (
          <span className="shrink-0 text-xs text-faint tabular-nums">
            {describeDuration(record.runMs ?? record.durationMs)}
          </span>
        )}
      </div>
      {record?.findings.map(({ signal, summary }, index) => (
        <p
          key={index}
          className="flex items-start gap-2 border-t bg-l3-fill/8 px-3 py-1.5 text-xs wrap-anywhere"
        >
          <Radar className="mt-px text-warn" />
          <span>
            <span className="font-medium text-warn">{SIGNAL_NAMES[signal]}.</span>{' '}
            <SafeText text={summary.replace(agentOfChat(chatId), 'This chat')} className="text-soft" />
          </span>
        </p>
      ))}
      <Collapsible.Content className="@container border-t">
        <div className="grid gap-3 p-3 @xl:grid-cols-2">
          <Section title={malformed === null ? 'Arguments' : 'Malformed arguments'}>
            <ScrollArea label="Arguments" className="max-h-52">
              <ValueViewer value={malformed ?? call.arguments} />
            </ScrollArea>
          </Section>
          {end && (
            <Section title={end.outcome === 'ok' ? 'Result' : 'What the model was told'}>
              <ScrollArea label="Result" className="max-h-52">
                <TextBlock text={end.result || '(no output)'} />
              </ScrollArea>
            </Section>
          )}
        </div>
        {record && (
          <div className="flex min-h-6 items-center gap-3 px-3 pb-2 text-xs text-faint">
            <span className="mr-auto">{footnoteOf(end)}</span>
            {record.toolId?.startsWith('local/') && malformed === null && end.outcome !== 'invalid' && (
              <SaveAsTest toolId={record.toolId} args={call.arguments} end={end} />
            )}
            <a className="link shrink-0" href={activityHref({ callId: record.callId }, record.seq)}>
              Show in Activity
            </a>
          </div>
        )}
      </Collapsible.Content>
    </Collapsible.Root>
  );
}

function footnoteOf({ outcome, record }: CallEnd): string {
  if (outcome === 'unreachable') return 'This tool is not available to this chat. Activity shows why.';
  return record?.approvedBy ? `Approved by: ${ACTOR_NAMES[record.approvedBy]}` : '';
}
