import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { MessagesSquare } from 'lucide-react';
import { useState } from 'react';
import { countOf } from '#shared/count.ts';
import type { ProviderView } from '#shared/playground-providers.ts';
import type { ChatView } from '#shared/playground.ts';
import { trpc } from '../../api/client.ts';
import { EmptyState } from '../../ui/empty-state.tsx';
import { LoadFailure } from '../../ui/load-failure.tsx';
import { ChatHeader } from './chat-header.tsx';
import { Composer } from './composer.tsx';
import { FirstProvider } from './first-provider.tsx';
import { SetupPanel } from './setup-panel.tsx';
import { Transcript } from './transcript.tsx';
import { useChat } from './use-chat.ts';

export function ChatPane({ chat: view, providers }: { chat: ChatView; providers: ProviderView[] }) {
  const chat = useChat(view);
  const [choice, setChoice] = useState<boolean>();
  // Open while there is a chat to set up. After that the conversation gets the room.
  const showsSetup = choice ?? view.title === '';
  const { setup } = chat;
  const toolsQuery = useQuery(
    trpc.playground.tools.queryOptions({ maxRisk: setup.maxRisk }, { placeholderData: keepPreviousData }),
  );
  const tools = toolsQuery.data;
  const available =
    tools?.filter(({ id, obstacle }) => setup.tools.includes(id) && obstacle === null).length ??
    setup.tools.length;
  const toolCount =
    available === setup.tools.length
      ? countOf(available, 'tool')
      : `${available} of ${countOf(setup.tools.length, 'tool')}`;

  return (
    <>
      <ChatHeader
        view={view}
        entries={chat.entries ?? []}
        toolCount={toolCount}
        showsSetup={showsSetup}
        onShowSetup={setChoice}
      />
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          <LoadFailure query={toolsQuery} className="m-3" />
          <Transcript chat={chat}>
            {providers.length === 0 ? (
              <FirstProvider />
            ) : (
              <EmptyState
                icon={MessagesSquare}
                title={available > 0 ? 'Ask for something' : 'Pick some tools'}
              >
                {available > 0
                  ? `The model is shown ${countOf(available, 'tool')} and nothing else. Ask as a user would, without naming one, and see what it picks.`
                  : 'The model sees only the tools that you pick for this chat, and Gatehouse refuses any other.'}
              </EmptyState>
            )}
          </Transcript>
          {providers.length > 0 && <Composer chat={chat} providers={providers} />}
        </div>
        {showsSetup && tools && <SetupPanel chat={chat} tools={tools} />}
      </div>
    </>
  );
}
