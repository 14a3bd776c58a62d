import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FileClock, MessagesSquare } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import type { ChangeView } from '#shared/change-views.ts';
import { trpc } from '../../api/client.ts';
import { navigate, useRoute } from '../../app/navigation.ts';
import { Badge } from '../../ui/badge.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { Split } from '../../ui/split.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { useAgentWords } from '../agents/use-agent-words.ts';
import { settingsHref } from '../settings/sections.ts';
import { changeHref, conversationHref } from './addresses.ts';
import { ChangePane } from './change-pane.tsx';
import { canUndo, isUndo, nameOf } from './change-words.ts';
import { ConversationPane } from './conversation-pane.tsx';
import { timelineOf, type TimelineItem } from './timeline.ts';

const PAGE = 200;
const MOST_NAMED = 2;

export function ChangesScreen() {
  const { screen, item: id, query } = useRoute();
  const conversation = query.get('conversation');
  const [limit, setLimit] = useState(PAGE);
  const changes = useQuery(trpc.changes.list.queryOptions({ limit }, { placeholderData: keepPreviousData }));
  const items = useMemo(() => timelineOf(changes.data ?? []), [changes.data]);
  const selected = id ?? conversation;

  // Kept in the address, so that a new change never takes the place of the one about to be undone.
  const newest = changes.data?.[0]?.id;
  useEffect(() => {
    if (screen === 'changes' && selected === null && newest !== undefined)
      navigate(changeHref(newest), { replace: true });
  }, [screen, selected, newest]);

  return (
    <>
      <ScreenHeader title="Changes">
        <a href={settingsHref('snapshots')} className="link pr-2 text-xs text-faint">
          Snapshot settings
        </a>
      </ScreenHeader>
      <LoadFailure query={changes} className="m-3" />
      {items.length > 0 ? (
        <Split
          listWidth="w-68 xl:w-80"
          list={
            <VirtualList
              label="Changes by conversation, newest first"
              items={items}
              keyOf={(item) => item.id}
              rowHeight={52}
              selectedKey={selected}
              onSelect={(item) =>
                navigate((item.kind === 'change' ? changeHref : conversationHref)(item.id), { replace: true })
              }
              onEndReached={() => changes.data?.length === limit && setLimit(limit * 2)}
            >
              {(item) =>
                item.kind === 'change' ? <ChangeRow change={item.change} /> : <ConversationRow {...item} />
              }
            </VirtualList>
          }
        >
          {id !== null && <ChangePane key={id} id={id} />}
          {id === null && conversation !== null && (
            <ConversationPane key={conversation} conversation={conversation} />
          )}
        </Split>
      ) : (
        changes.isSuccess && (
          <EmptyState icon={FileClock} title="No changes yet">
            Before a tool writes to your files, Gatehouse takes a snapshot. What it changed then appears here,
            and you can undo a file, a call or a whole conversation.
          </EmptyState>
        )
      )}
    </>
  );
}

function ConversationRow({ agent, at }: TimelineItem & { kind: 'conversation' }) {
  const agentWords = useAgentWords();
  return (
    <>
      <MessagesSquare className="shrink-0 text-soft" />
      <div className="flex min-w-0 flex-col gap-0.5">
        <SafeText text={agentWords(agent)} className="truncate font-semibold" />
        <span className="truncate text-xs text-faint">
          Conversation · last change <RelativeTime at={at} />
        </span>
      </div>
    </>
  );
}

function ChangeRow({ change }: { change: ChangeView }) {
  const { tool, at, lateFiles } = change;
  const files = change.files.length > 0 ? change.files : lateFiles;
  const named = files.slice(0, MOST_NAMED).map(({ path, git }) => git ?? nameOf(path));
  return (
    <>
      <span className="relative grid w-3.5 shrink-0 place-items-center self-stretch">
        <span className="absolute inset-y-0 w-px bg-line-strong" />
        <span className="relative size-1.75 rounded-full bg-mark" />
      </span>
      <div className="flex min-w-0 flex-1 flex-col gap-0.5">
        <div className="flex h-5 items-center gap-1.5">
          {isUndo(change) ? (
            <span className="font-medium">Undo</span>
          ) : (
            <SafeText text={tool} className="truncate font-mono text-xs font-medium" />
          )}
          <RelativeTime at={at} className="ml-auto shrink-0 text-xs text-faint" />
        </div>
        <div className="flex h-5 items-center gap-1.5 text-xs text-faint">
          <SafeText text={named.join(', ')} className="truncate" />
          {files.length > MOST_NAMED && <span className="shrink-0">+{files.length - MOST_NAMED}</span>}
          <span className="ml-auto flex shrink-0">
            {files.some(({ isUndone }) => isUndone) ? (
              <Badge>{canUndo(files) ? 'Partly undone' : 'Undone'}</Badge>
            ) : (
              lateFiles.length > 0 && <Badge tone="warn">{lateFiles.length} late</Badge>
            )}
          </span>
        </div>
      </div>
    </>
  );
}
