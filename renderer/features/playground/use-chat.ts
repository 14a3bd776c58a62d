import { useMutation } from '@tanstack/react-query';
import { useSubscription } from '@trpc/tanstack-react-query';
import { useState } from 'react';
import { parseExact } from '#shared/exact-json.ts';
import type { ChatEntry, ChatSetup, ChatView } from '#shared/playground.ts';
import { api, trpc } from '../../api/client.ts';
import { showChat } from './start-chat.ts';

export type Configure = (change: Partial<ChatSetup>) => void;

export type OpenChat = ReturnType<typeof useChat>;

/** A chat as it stands, with the changes that are still on their way to the host. */
export function useChat({ id, setup: stored }: ChatView) {
  const [{ entries, replying }, setTranscript] = useState<{ entries?: ChatEntry[]; replying: boolean }>({
    replying: false,
  });
  useSubscription(
    trpc.playground.follow.subscriptionOptions(
      { id },
      {
        onData: (update) =>
          setTranscript((before) => ({
            entries: [
              ...(before.entries ?? []).slice(0, update.from),
              ...(update.exactEntries === undefined
                ? update.entries
                : (parseExact(update.exactEntries) as ChatEntry[])),
            ],
            replying: update.replying,
          })),
      },
    ),
  );

  // One queue, so that a message never overtakes the setup that it was written for.
  const scope = { id: `chat ${id}` };
  const [unsaved, setUnsaved] = useState<Partial<ChatSetup>>({});
  const save = useMutation(trpc.playground.configure.mutationOptions({ scope, onSuccess: showChat }));
  const send = useMutation({
    scope,
    mutationFn: (text: string | undefined) => api.playground.send.mutate({ id, text }),
  });
  const configure: Configure = (change) => {
    setUnsaved((before) => ({ ...before, ...change }));
    save.mutate({ id, setup: change }, { onSettled: () => setUnsaved({}) });
  };

  return { id, entries, replying, setup: { ...stored, ...unsaved }, configure, send };
}
