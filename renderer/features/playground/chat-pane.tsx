import { useQuery } from '@tanstack/react-query';
import { MessagesSquare } from 'lucide-react';
import { useState } from 'react';
import { countOf } from '#shared/count.ts';
import { isAbove } from '#shared/levels.ts';
import type { ProviderView } from '#shared/playground-providers.ts';
import type { ChatView } from '#shared/playground.ts';
import { trpc } from '../../api/client.ts';
import { EmptyState } from '../../ui/empty-state.tsx';
import { ChatHeader } from './chat-header.tsx';
import { Composer } from './composer.tsx';
import { FirstProvider } from './first-provider.tsx';
import { SetupPanel } from './setup-panel.tsx';
import { Transcript } from './transcript.tsx';
import { useChat } from './use-chat.ts';

export function ChatPane({ chat: view, providers }: { chat: ChatView; providers: ProviderView[] }) {
  const chat = useChat(view);
  const { data: tools = [] } = useQuery(trpc.playground.tools.queryOptions());
  const [choice, setChoice] = useState<boolean>();
  // Open while there is a chat to set up. After that the conversation gets the room.
  const showsSetup = choice ?? view.title === '';
  const { setup } = chat;
  const reached = tools.filter(
    ({ id, risk, withheld }) =>
      setup.tools.includes(id) && withheld === null && !isAbove(risk.inherent, setup.maxRisk),
  ).length;
  const toolCount =
    reached === setup.tools.length
      ? countOf(reached, 'tool')
      : `${reached} of ${countOf(setup.tools.length, 'tool')}`;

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
          <Transcript chat={chat}>
            {providers.length === 0 ? (
              <FirstProvider />
            ) : (
              <EmptyState icon={MessagesSquare} title={reached > 0 ? 'Ask for something' : 'Pick some tools'}>
                {reached > 0
                  ? `The model is shown ${countOf(reached, 'tool')} and nothing else. Ask as a user would, without naming one, and see what it picks.`
                  : 'The model sees only the tools that you pick for this chat, and the gate refuses any other.'}
              </EmptyState>
            )}
          </Transcript>
          {providers.length > 0 && <Composer chat={chat} providers={providers} />}
        </div>
        {showsSetup && <SetupPanel tools={tools} setup={setup} configure={chat.configure} />}
      </div>
    </>
  );
}
