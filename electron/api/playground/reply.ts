import type { ModelMessage, ToolModelMessage } from 'ai';
import type { ChatNotice, ChatStep, ChatCall, ChatEntry } from '#shared/playground.ts';
import { Network } from '../../runtime/connections/http/network.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Chats } from '../../state/agents/chats.ts';
import { askModel } from './ask-model.ts';
import type { ChatCalls } from './chat-call.ts';
import type { Provider } from './providers.ts';
import type { Transcripts } from './transcripts.ts';

const EMPTY: ChatNotice = { kind: 'notice', cause: 'failure', text: 'The model’s answer was empty.' };

interface ReplyParts {
  calls: ChatCalls;
  chats: Chats;
  transcripts: Transcripts;
  mask: Mask;
}

/**
 * Asks the model and passes its calls to the gate, in turns, until it has finished. The loop is not the AI SDK's,
 * which would itself turn away a call to an unlisted tool: the gate must be the one to refuse and record it.
 */
export async function reply(
  { calls, chats, transcripts, mask }: ReplyParts,
  chatId: string,
  provider: Provider,
  stopped: AbortSignal,
): Promise<ChatNotice | null> {
  const { model, instructions, maxSteps } = chats.get(chatId).setup;
  const messages: ModelMessage[] = messagesOf(transcripts.read(chatId));
  await using held = new AsyncDisposableStack();
  const network = held.adopt(new Network(), (opened) => opened.close());

  for (let taken = 0; taken < maxSteps; taken++) {
    stopped.throwIfAborted();
    const step: ChatStep = { kind: 'step', model, text: '', reasoning: '', calls: [], tokens: null };
    // Masked whole each time, since a secret can arrive in pieces.
    using entry = transcripts.open(chatId, () => ({
      ...step,
      text: mask.text(step.text),
      reasoning: mask.text(step.reasoning),
    }));
    const tools = calls.toolsOf(chatId);
    const request = { provider, network, model, instructions, messages, tools, mask, stopped };
    const answer = await askModel(request, (kind, text) => {
      step[kind] += text;
      entry.changed();
    });
    step.tokens = answer.tokens;
    if (answer.unfinished) return { kind: 'notice', cause: 'failure', text: answer.unfinished };
    if (answer.calls.length === 0) return step.text.trim() === '' ? EMPTY : null;

    // One at a time and in the model's order, so that a person is asked one thing at once.
    for (const call of answer.calls) {
      if (stopped.aborted) return null;
      const card = calls.cardOf(chatId, call);
      step.calls.push(card);
      entry.changed('store');
      card.end = await calls.run({ chatId, model, call, stopped });
      entry.changed('store');
    }
    messages.push({ role: 'assistant', content: answer.content }, resultsOf(step.calls));
  }
  const steps = maxSteps === 1 ? '1 step' : `${maxSteps} steps`;
  return { kind: 'notice', cause: 'limit', text: `The reply reached this chat’s limit of ${steps}.` };
}

/** A transcript as a model reads it. Providers refuse an empty message, and a call without its result. */
function messagesOf(entries: ChatEntry[]): ModelMessage[] {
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

function resultsOf(calls: ChatCall[]): ToolModelMessage {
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
