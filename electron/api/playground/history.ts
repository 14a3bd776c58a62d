import type { ModelMessage, ToolModelMessage } from 'ai';
import type { ChatCall, ChatEntry } from '#shared/playground.ts';

/** A transcript as a model reads it. Providers refuse an empty message, and a call without its result. */
export function messagesOf(entries: ChatEntry[]): ModelMessage[] {
  const messages = entries.flatMap((entry): ModelMessage[] => {
    if (entry.kind === 'notice') return [];
    if (entry.kind === 'user') return [{ role: 'user', content: entry.text }];
    const content = [
      ...(entry.text.trim() === '' ? [] : [{ type: 'text' as const, text: entry.text }]),
      ...entry.calls.map(({ id, tool, arguments: input }) => ({
        type: 'tool-call' as const,
        toolCallId: id,
        toolName: tool,
        input,
      })),
    ];
    if (content.length === 0) return [];
    return [{ role: 'assistant', content }, ...(entry.calls.length > 0 ? [resultsOf(entry.calls)] : [])];
  });
  // An answer that was cut short is asked for afresh: not every model can go on from half of one.
  return messages.slice(0, messages.findLastIndex(({ role }) => role !== 'assistant') + 1);
}

export function resultsOf(calls: ChatCall[]): ToolModelMessage {
  return {
    role: 'tool',
    content: calls.map(({ id, tool, end }) => ({
      type: 'tool-result',
      toolCallId: id,
      toolName: tool,
      output: { type: end?.outcome === 'ok' ? 'text' : 'error-text', value: end?.result || '(no output)' },
    })),
  };
}
