import { agentProfileSchema } from '#shared/agent-profile.ts';
import { EXEC_AGENT, TEST_RUN_AGENT } from '#shared/audit-entries.ts';
import type { Arguments } from '#shared/tool-definition.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import type { ClientConversations } from '../exposure/client-conversations.ts';
import type { Agents } from './agents.ts';
import type { Chats } from './chats.ts';
import type { Principal } from './principal.ts';

/** Only the host itself can present anything but a token. */
export type Credential =
  | { token: string; conversation?: string | undefined }
  | { draft: RunnableTool }
  | { chat: string }
  | { principalId: string };

/** A person trying out a draft. They reach that one tool, and pressing Run was their approval. */
export const AUTHOR: Principal = {
  id: TEST_RUN_AGENT,
  name: TEST_RUN_AGENT,
  profile: agentProfileSchema.parse({
    tools: ['*'],
    maxRisk: 'L5',
    ratePerMinute: 60_000,
    holdSeconds: 0,
    flowGuard: 'watch',
    trustedStart: true,
    maskCredentials: false,
  }),
};

/** Whoever runs `gatehouse exec`. The command is theirs, and what it goes on to do is judged. */
export const EXEC_USER: Principal = {
  id: EXEC_AGENT,
  name: EXEC_AGENT,
  profile: agentProfileSchema.parse({ tools: [], ratePerMinute: 6000, maxConcurrent: 100 }),
};

/** Everyone who can make a call. */
export class Identities {
  readonly #agents: Agents;
  readonly #chats: Chats;
  readonly #clients: ClientConversations;

  constructor(agents: Agents, chats: Chats, clients: ClientConversations) {
    this.#agents = agents;
    this.#chats = chats;
    this.#clients = clients;
  }

  identify(credential: Credential): Principal | undefined {
    if ('draft' in credential) return AUTHOR;
    if ('chat' in credential) return this.#chats.identify(credential.chat);
    if ('token' in credential) {
      const agent = this.#agents.identify(credential.token);
      return agent && credential.conversation !== undefined ? this.byId(credential.conversation) : agent;
    }
    const principal = this.byId(credential.principalId);
    return Date.now() < (principal?.profile.expiresAt ?? Infinity) ? principal : undefined;
  }

  /** Ties a tool call to the conversation whose hook announced it. */
  inConversation(credential: Credential, name: string, args: Arguments): Credential {
    const agent = 'token' in credential ? this.identify(credential) : undefined;
    const conversation = agent && this.#clients.claim(agent.id, name, args);
    return conversation ? { ...credential, conversation: conversation.id } : credential;
  }

  byId(id: string): Principal | undefined {
    const conversation = this.#clients.find(id);
    const wanted = conversation?.agentId ?? id;
    const found = [EXEC_USER, ...this.#agents.principals(), ...this.#chats.principals()].find(
      (principal) => principal.id === wanted,
    );
    return found && conversation ? this.#clients.principalOf(found, conversation) : found;
  }
}
