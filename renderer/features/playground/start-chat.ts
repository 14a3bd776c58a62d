import { useMutation } from '@tanstack/react-query';
import type { ChatSetup, ChatView, PickableTool } from '#shared/playground.ts';
import { api, queryClient, trpc } from '../../api/client.ts';
import { hrefOf, navigate } from '../../app/navigation.ts';

/** Shows what the host just answered, ahead of the live event. */
export function showChat(chat: ChatView): void {
  queryClient.setQueryData(trpc.playground.chats.queryKey(), (chats) =>
    chats?.some(({ id }) => id === chat.id)
      ? chats.map((other) => (other.id === chat.id ? chat : other))
      : chats && [chat, ...chats],
  );
}

async function startChat(setup: Partial<ChatSetup>): Promise<void> {
  const chat = await api.playground.start.mutate(setup);
  showChat(chat);
  navigate(hrefOf('playground', chat.id));
}

export function useStartChat() {
  return useMutation({ mutationFn: startChat });
}

/** Starts a chat with those of the offered tools that `isWanted`. */
export function useTryInPlayground(isWanted: (tool: PickableTool) => boolean) {
  return useMutation({
    async mutationFn() {
      const tools = (await api.playground.tools.query()).filter(isWanted);
      if (tools.every(({ withheld }) => withheld !== null))
        throw new Error(tools[0]?.withheld ?? 'There is no published or accepted tool to try yet.');
      await startChat({ tools: tools.flatMap(({ id, withheld }) => (withheld === null ? [id] : [])) });
    },
  });
}
