import { agentProfileSchema } from '#shared/agent-profile.ts';
import { TEST_RUN_AGENT } from '#shared/audit-entries.ts';
import type { RunnableTool } from '../../runtime/runnable-tool.ts';
import type { Agents } from './agents.ts';
import type { Chats } from './chats.ts';
import type { Principal } from './principal.ts';

/** An agent's token; or, which only the host itself can present, an author's draft or the id of a Playground chat. */
export type Credential = { token: string } | { draft: RunnableTool } | { chat: string };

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

/** Everyone who can make a call. */
export class Identities {
  readonly #agents: Agents;
  readonly #chats: Chats;

  constructor(agents: Agents, chats: Chats) {
    this.#agents = agents;
    this.#chats = chats;
  }

  identify(credential: Credential): Principal | undefined {
    if ('draft' in credential) return AUTHOR;
    return 'chat' in credential
      ? this.#chats.identify(credential.chat)
      : this.#agents.identify(credential.token);
  }

  byId(id: string): Principal | undefined {
    return [...this.#agents.principals(), ...this.#chats.principals()].find(
      (principal) => principal.id === id,
    );
  }
}
