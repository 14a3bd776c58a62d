import { sha256 } from '../../base/tokens.ts';
import type { OsSandbox } from '../../runtime/sandbox/os-sandbox.ts';
import { projectAt } from '../../runtime/shell/project.ts';
import { variablesForAgent } from '../../runtime/shell/variables.ts';
import type { Principal } from '../../state/agents/principal.ts';
import type { ClientConversation, ClientConversations } from '../../state/exposure/client-conversations.ts';
import type { Conversations } from '../../state/exposure/conversations.ts';
import type { HookEvent } from './protocol.ts';

/** A resumed, compacted or forked conversation still holds what it read. */
const STARTS_EMPTY = ['startup', 'clear'];
/** Between the end of a cleared conversation and the start of the next. */
const CLEARING_MS = 10_000;

/** Follows the conversations of clients with hooks as they start, are cleared, resume and end. */
export class Lifecycle {
  readonly #clients: ClientConversations;
  readonly #conversations: Conversations;
  readonly #sandbox: OsSandbox;

  constructor(clients: ClientConversations, conversations: Conversations, sandbox: OsSandbox) {
    this.#sandbox = sandbox;
    this.#clients = clients;
    this.#conversations = conversations;
  }

  /** `env` is empty for a hook that calls over HTTP. */
  note(agent: Principal, event: HookEvent, env: Record<string, string>): ClientConversation {
    const id = `${agent.id} conversation ${sha256(event.conversation).slice(0, 32)}`;
    const startedIn = ({ folder }: HookEvent) => ({
      folder,
      project: projectAt(folder, this.#sandbox) ?? null,
    });
    const known = this.#clients.find(id);
    const conversation = known ?? {
      id,
      agentId: agent.id,
      ...startedIn(event),
      env: variablesForAgent(process.env),
      isOpen: true,
      isSeenFromStart: false,
      lastEventAt: 0,
    };
    const isNew =
      event.type === 'start' && (event.source === undefined ? !known : STARTS_EMPTY.includes(event.source));
    if (isNew) this.#startAfresh(agent, conversation, event.source === 'clear');
    this.#clients.touch(conversation, {
      isOpen: event.type !== 'end',
      ...(isNew && { isSeenFromStart: true }),
      // Later folders are the model's choice.
      ...(event.type === 'start' && event.source !== 'compact' && startedIn(event)),
      ...(env.PATH !== undefined && { env: variablesForAgent(env) }),
    });
    for (const old of this.#clients.overLimit(agent.id)) this.#conversations.forget(old);
    return conversation;
  }

  #startAfresh(agent: Principal, conversation: ClientConversation, isCleared: boolean): void {
    const others = this.#clients.of(agent.id).filter((other) => other !== conversation);
    const [only, another] = others.filter(({ isOpen }) => isOpen);
    // Not every client reports the end of the conversation that it cleared.
    const isEndReported = others.some(
      ({ isOpen, lastEventAt }) => !isOpen && Date.now() - lastEventAt < CLEARING_MS,
    );
    const isReplaced =
      isCleared &&
      !isEndReported &&
      !this.#clients.find(conversation.id) &&
      !another &&
      only === others.at(-1);
    if (only && isReplaced) this.#clients.touch(only, { isOpen: false });
    for (const other of others) if (!other.isOpen) this.#conversations.endAllowances(other);
    this.#conversations.resetAlone(agent);
    this.#conversations.resetAlone(this.#clients.principalOf(agent, conversation));
  }
}
