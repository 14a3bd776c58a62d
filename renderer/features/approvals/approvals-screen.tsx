import { useQuery } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import { trpc } from '../../api/client.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { RiskChip } from '../../ui/risk-chip.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { SegmentedControl } from '../../ui/segmented-control.tsx';
import { Split } from '../../ui/split.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { previewOf, topicOf } from '../activity/activity-row.tsx';
import { RowDetail } from '../activity/row-detail.tsx';
import { RowStatus } from '../activity/row-status.tsx';
import type { Row } from '../activity/row.ts';
import { useAgentWords } from '../agents/use-agent-words.ts';
import { AllowanceList, useAllowances } from './allowance-list.tsx';
import { Countdown } from './countdown.tsx';
import { QuestionDetail } from './question-detail.tsx';
import { useApprovedNotRun, useWaiting, type Question } from './waiting.ts';

/** An answer has its question's id, so the selection follows it into the history. */
type Item = Question | ({ kind: 'answer'; id: string } & Row<'approval'>);

export const ALLOWANCES_HREF = hrefOf('approvals', null, new URLSearchParams({ view: 'allowances' }));

export function ApprovalsScreen() {
  const view = useRoute().query.get('view') === 'allowances' ? 'allowances' : 'requests';
  const waiting = useWaiting();
  const { allowances } = useAllowances();
  return (
    <>
      <ScreenHeader title="Approvals">
        <span className="pr-2 text-xs text-faint">
          {waiting.length > 0 ? `${waiting.length} waiting` : 'Nothing is waiting'}
        </span>
        <SegmentedControl
          label="Show"
          value={view}
          onChange={(picked) => navigate(picked === 'allowances' ? ALLOWANCES_HREF : hrefOf('approvals'))}
          options={[
            { value: 'requests', label: 'Requests' },
            {
              value: 'allowances',
              label: `Allowances${allowances.length > 0 ? ` ${allowances.length}` : ''}`,
            },
          ]}
        />
      </ScreenHeader>
      {view === 'requests' ? (
        <Requests />
      ) : (
        <ScrollArea label="Active allowances" className="flex-1">
          <AllowanceList />
        </ScrollArea>
      )}
    </>
  );
}

function Requests() {
  const { item: picked } = useRoute();
  const waiting = useWaiting();
  const approved = useApprovedNotRun().map((view) => ({ kind: 'call' as const, ...view }));
  const history = useQuery(trpc.approvals.history.queryOptions());
  const answers = (history.data ?? []).map((row) => ({
    kind: 'answer' as const,
    id: row.approvalId,
    ...row,
  }));
  // A withdrawn approval is in the history twice; its latest state comes first.
  const items = [
    ...Map.groupBy<string, Item>([...waiting, ...approved, ...answers], ({ id }) => id).values(),
  ].flatMap((states) => states.slice(0, 1));
  const selected = items.find(({ id }) => id === picked) ?? items[0];

  return (
    <>
      <LoadFailure query={history} className="m-3" />
      {selected ? (
        <Split
          listWidth="w-76 xl:w-88"
          list={
            <VirtualList
              label="Requests, waiting ones first"
              items={items}
              keyOf={({ id }) => id}
              rowHeight={60}
              selectedKey={selected.id}
              onSelect={({ id }) => navigate(hrefOf('approvals', id), { replace: true })}
            >
              {(item) => <ItemRow item={item} />}
            </VirtualList>
          }
        >
          {selected.kind === 'answer' ? (
            <RowDetail key={selected.id} row={selected} />
          ) : (
            <QuestionDetail key={selected.id} question={selected} />
          )}
        </Split>
      ) : (
        history.isSuccess && (
          <EmptyState
            icon={Inbox}
            title="No requests yet"
            action={
              <a href={hrefOf('tools')} className="link">
                See which tools need approval
              </a>
            }
          >
            Risky calls wait here for your approval. A prompt opens on any screen, and your answers are
            logged.
          </EmptyState>
        )
      )}
    </>
  );
}

function ItemRow({ item }: { item: Item }) {
  const agentWords = useAgentWords();
  const isCommand = item.kind === 'command';
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-0.5">
      <div className="flex items-center gap-2">
        <SafeText text={isCommand ? item.title : item.tool} className="truncate font-medium" />
        <span className="ml-auto flex shrink-0 items-center gap-2">
          <ItemStatus item={item} />
        </span>
      </div>
      <div className="flex items-center gap-2 text-xs text-faint">
        {!isCommand && <RiskChip risk={item.kind === 'call' ? item.risk : item} focusable={false} />}
        <SafeText
          text={
            isCommand
              ? 'From a terminal'
              : [
                  agentWords(item.agent),
                  'subject' in item && item.subject,
                  topicOf(item) ?? previewOf(item.arguments),
                ]
                  .filter(Boolean)
                  .join(' · ')
          }
          className="mr-auto truncate"
        />
        {item.kind === 'answer' ? (
          <RelativeTime at={item.ts} className="shrink-0" />
        ) : (
          <Countdown until={item.expiresAt} />
        )}
      </div>
    </div>
  );
}

function ItemStatus({ item }: { item: Item }) {
  if (item.kind === 'answer')
    return (
      <>
        {item.allowanceId && <Badge>Allowance</Badge>}
        <RowStatus row={item} />
      </>
    );
  return item.kind === 'call' && item.state === 'approved' ? (
    <Badge tone="ok">Not run yet</Badge>
  ) : (
    <Badge tone="warn">Waiting</Badge>
  );
}
