import { useQuery } from '@tanstack/react-query';
import { LoaderCircle, MessagesSquare, Plus } from 'lucide-react';
import { countOf } from '#shared/count.ts';
import type { ChatView } from '#shared/playground.ts';
import { trpc } from '../../api/client.ts';
import { hrefOf, navigate, useRoute } from '../../app/navigation.ts';
import { Button } from '../../ui/button.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { ListColumn } from '../../ui/list-column.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import { SafeText } from '../../ui/safe-text.tsx';
import { ScreenHeader } from '../../ui/screen-header.tsx';
import { ScrollArea } from '../../ui/scroll-area.tsx';
import { VirtualList } from '../../ui/virtual-list.tsx';
import { ChatPane } from './chat-pane.tsx';
import { FirstProvider } from './first-provider.tsx';
import { useStartChat } from './start-chat.ts';

export function PlaygroundScreen() {
  const { item } = useRoute();
  const chats = useQuery(trpc.playground.chats.queryOptions());
  const { data: providers } = useQuery(trpc.providers.list.queryOptions());
  const start = useStartChat();
  const open = chats.data?.find(({ id }) => id === item);
  const gone = item !== null && !chats.isFetching;
  return (
    <div className="flex min-h-0 flex-1">
      <ListColumn somethingOpen={Boolean(open)} className="w-56 2xl:w-72">
        <ScreenHeader title="Playground">
          <Button icon={Plus} busy={start.isPending} onClick={() => start.mutate({})}>
            New
          </Button>
        </ScreenHeader>
        <LoadFailure query={chats} className="m-2" />
        {chats.data?.length === 0 && <p className="p-4 text-faint">No chats yet.</p>}
        {chats.data && chats.data.length > 0 && (
          <VirtualList
            label="Chats"
            items={chats.data}
            keyOf={({ id }) => id}
            rowHeight={56}
            selectedKey={item}
            onSelect={({ id }) => navigate(hrefOf('playground', id), { replace: item !== null })}
          >
            {(chat) => <Row chat={chat} />}
          </VirtualList>
        )}
      </ListColumn>
      <div className="flex min-w-0 flex-1 flex-col">
        {open && providers && <ChatPane key={open.id} chat={open} providers={providers} />}
        {!open && providers?.length === 0 && (
          <ScrollArea label="Getting started" className="flex-1 px-6">
            <FirstProvider />
          </ScrollArea>
        )}
        {!open && providers && providers.length > 0 && (
          <EmptyState
            icon={MessagesSquare}
            title={gone ? 'That chat no longer exists' : 'Try your tools with a model'}
            action={
              <Button variant="primary" busy={start.isPending} onClick={() => start.mutate({})}>
                Start a chat
              </Button>
            }
          >
            See whether it picks the right tool and calls it well. Calls get the same checks as an agent’s.
          </EmptyState>
        )}
      </div>
    </div>
  );
}

function Row({ chat: { title, setup, replying, updatedAt } }: { chat: ChatView }) {
  return (
    <div className="flex min-w-0 flex-1 flex-col gap-0.5">
      <div className="flex h-5 items-center gap-1.5">
        <SafeText text={title || 'New chat'} className="mr-auto truncate font-medium" />
        {replying && <LoaderCircle role="img" aria-label="Replying" className="animate-spin text-faint" />}
      </div>
      <div className="flex h-5 items-center justify-between gap-2 text-xs text-faint">
        <span className="truncate">{countOf(setup.tools.length, 'tool')}</span>
        <RelativeTime at={updatedAt} className="shrink-0" />
      </div>
    </div>
  );
}
