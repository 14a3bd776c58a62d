import { LONGEST_TITLE, type ChatNotice, type ChatSetup, type ChatView } from '#shared/playground.ts';
import type { Changes } from '../../base/changes.ts';
import { logFailure, messageOf, UserError } from '../../base/user-error.ts';
import type { Mask } from '../../scanning/masking/mask.ts';
import type { Chat, Chats } from '../../state/agents/chats.ts';
import type { Pause } from '../../state/agents/pause.ts';
import type { Conversations } from '../../state/exposure/conversations.ts';
import type { Exposures } from '../../state/exposure/exposures.ts';
import type { ChatCalls } from './chat-call.ts';
import type { Providers, Provider } from './providers.ts';
import { HOST_STOPPED, type Transcripts } from './transcripts.ts';

const FIRST_SETUP: ChatSetup = {
  providerId: null,
  model: '',
  instructions: '',
  tools: [],
  maxRisk: 'L4',
  ratePerMinute: 60,
  maxSteps: 10,
};

const STOPPED: ChatNotice = { kind: 'notice', cause: 'stop', text: 'You stopped this reply.' };
const PAUSED: ChatNotice = { kind: 'notice', cause: 'stop', text: 'Pausing Gatehouse stopped this reply.' };

interface PlaygroundParts {
  providers: Providers;
  transcripts: Transcripts;
  calls: ChatCalls;
  chats: Chats;
  exposures: Exposures;
  conversations: Conversations;
  pause: Pause;
  mask: Mask;
  changes: Changes;
}

/** Chats with a model over the gate. A reply belongs to the host, so it goes on with no window watching. */
export class Playground {
  readonly providers: Providers;
  readonly transcripts: Transcripts;
  readonly #parts: PlaygroundParts;
  readonly #replies = new Map<string, { stop: AbortController; done: Promise<void> }>();

  constructor(parts: PlaygroundParts) {
    this.#parts = parts;
    this.providers = parts.providers;
    this.transcripts = parts.transcripts;
  }

  viewOf({ principal, ...chat }: Chat): ChatView {
    return {
      ...chat,
      replying: this.#replies.has(chat.id),
      exposure: this.#parts.exposures.of(principal),
    };
  }

  /** A new chat takes its model from the latest one, and nothing else. */
  start(setup: Partial<ChatSetup>): Chat {
    const { chats } = this.#parts;
    const providers = this.providers.views();
    const latest = chats.all().find((chat) => providers.some(({ id }) => id === chat.setup.providerId));
    const { providerId = providers[0]?.id ?? null, model = '' } = latest?.setup ?? {};
    return chats.add(this.#masked({ ...FIRST_SETUP, providerId, model, ...setup }));
  }

  configure(id: string, change: Partial<ChatSetup>): Chat {
    const { chats } = this.#parts;
    return chats.update(id, { setup: this.#masked({ ...chats.get(id).setup, ...change }) });
  }

  /** Starts a reply and returns. Without a message, the model goes on from where the chat stands. */
  send(id: string, message: string | undefined): void {
    const { chats, pause, mask } = this.#parts;
    const { setup, title } = chats.get(id);
    if (this.#replies.has(id)) throw new UserError('The model is still replying. Wait, or stop it.');
    if (pause.on) throw new UserError('Gatehouse is paused. Resume it to chat.');
    const provider = this.providers.get(setup.providerId);
    if (setup.model === '') throw new UserError('Pick a model first.');

    const text = mask.text(message ?? '');
    if (text !== '') this.transcripts.append(id, { kind: 'user', text });
    else if (this.transcripts.read(id).length === 0) throw new UserError('Write a message first.');
    this.transcripts.setReplying(id, true);
    const stop = new AbortController();
    const done = this.#reply(id, provider, stop.signal).catch((error: unknown) =>
      logFailure('store a reply', error),
    );
    this.#replies.set(id, { stop, done });
    const opening = text.replaceAll(/\s+/g, ' ').slice(0, LONGEST_TITLE).toWellFormed();
    chats.update(id, { title: title || opening, updatedAt: Date.now() });
  }

  async stop(id: string, notice = STOPPED): Promise<void> {
    const reply = this.#replies.get(id);
    reply?.stop.abort(notice);
    await reply?.done;
  }

  /** Its prompts and allowances go with the next sweep, which its removal sets off. */
  async remove(id: string): Promise<void> {
    const { chats, conversations } = this.#parts;
    while (this.#replies.has(id)) await this.stop(id);
    const { principal } = chats.get(id);
    chats.remove(id);
    conversations.forget(principal);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#replies.keys(), (id) => this.stop(id, HOST_STOPPED)));
  }

  #masked(setup: ChatSetup): ChatSetup {
    const { mask } = this.#parts;
    return { ...setup, instructions: mask.text(setup.instructions) };
  }

  async #reply(chatId: string, provider: Provider, stopped: AbortSignal): Promise<void> {
    const { pause, mask, changes } = this.#parts;
    using watch = pause.watch(stopped);
    let notice: ChatNotice | null = null;
    try {
      // The AI SDK is large, and most runs of the host never need it.
      const { reply } = await import('./reply.ts');
      notice = await reply(this.#parts, chatId, provider, watch.signal);
    } catch (error) {
      notice = { kind: 'notice', cause: 'failure', text: mask.text(messageOf(error)) };
    }
    if (watch.signal.aborted) notice = stopped.aborted ? (stopped.reason as ChatNotice) : PAUSED;
    this.#replies.delete(chatId);
    changes.announce('playground');
    if (notice) this.transcripts.append(chatId, notice);
    this.transcripts.setReplying(chatId, false);
  }
}
