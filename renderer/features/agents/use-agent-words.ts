import { useQuery } from '@tanstack/react-query';
import { TEST_RUN_AGENT } from '#shared/audit-entries.ts';
import { chatOfAgent } from '#shared/playground-agent.ts';
import { trpc } from '../../api/client.ts';

/** The server that stands in an agent's place, for what it did outside any call. */
export function serverOfCaller(name: string): string | undefined {
  return /^\(server (.+)\)$/.exec(name)?.[1];
}

/** What to call a caller. No agent's name holds a space, so none can pass for a test run or a chat. */
export function useAgentWords(): (name: string) => string {
  const { data: chats } = useQuery(trpc.playground.chats.queryOptions());
  return (name) => {
    if (name === TEST_RUN_AGENT) return 'Test run';
    const server = serverOfCaller(name);
    if (server !== undefined) return `The server ${server}`;
    const id = chatOfAgent(name);
    if (id === undefined) return name;
    const title = chats?.find((chat) => chat.id === id)?.title;
    return title ? `Chat “${title}”` : `Chat ${id}`;
  };
}
