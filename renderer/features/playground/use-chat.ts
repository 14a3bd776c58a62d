import { useMutation } from '@tanstack/react-query';
import { useSubscription } from '@trpc/tanstack-react-query';
import { useState } from 'react';
import { parseExact } from '#shared/exact-json.ts';
import type { ChatEntry, ChatSetup, ChatView } from '#shared/playground.ts';
import { api, trpc } from '../../api/client.ts';
import { dropIfSaved, useUnsaved } from '../../api/unsaved.ts';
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
  const promptForm = `system prompt of ${id}`;
  const [prompt, typePrompt] = useUnsaved<string>(promptForm);
  async function store(change: Partial<ChatSetup>): Promise<void> {
    showChat(await api.playground.configure.mutate({ id, setup: change }));
    if (change.instructions !== undefined) dropIfSaved(promptForm, change.instructions);
  }
  const save = useMutation({ scope, mutationFn: store });
  const send = useMutation({
    scope,
    async mutationFn(text: string | undefined) {
      // After a reload it is still unsaved, since no blur event came.
      if (prompt !== undefined) await store({ instructions: prompt });
      await api.playground.send.mutate({ id, text });
    },
  });
  const configure: Configure = (change) => {
    setUnsaved((before) => ({ ...before, ...change }));
    save.mutate(change, { onSettled: () => setUnsaved({}) });
  };

  const savePrompt = () => prompt !== undefined && configure({ instructions: prompt });

  const setup = {
    ...stored,
    ...unsaved,
    instructions: prompt ?? unsaved.instructions ?? stored.instructions,
  };
  return { id, entries, replying, setup, configure, typePrompt, savePrompt, send };
}
