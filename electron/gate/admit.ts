import { agentProfileSchema } from '#shared/agent-profile.ts';
import { TEST_RUN_AGENT } from '#shared/audit-entries.ts';
import type { Principal } from '../agents/agents.ts';
import { Refusal, type Credential, type GateParts } from './call.ts';

/** A person trying out a draft. They reach that one tool, and pressing Run was their yes. */
export const AUTHOR: Principal = {
  id: TEST_RUN_AGENT,
  name: TEST_RUN_AGENT,
  profile: agentProfileSchema.parse({
    tools: ['*'],
    maxRisk: 'L5',
    ratePerMinute: 60_000,
    holdSeconds: 0,
    flowGuard: 'watch',
    maskCredentials: false,
  }),
};

/** Everyone who can hold a prompt or an allowance. */
export function everyPrincipal({ agents, chats }: GateParts): Principal[] {
  return [...agents.principals(), ...chats.principals()];
}

export function identify({ agents, chats }: GateParts, credential: Credential): Principal {
  if ('chat' in credential) {
    const chat = chats.identify(credential.chat);
    if (!chat) throw new Refusal('denied', 'This chat was deleted.');
    return chat;
  }
  const principal = 'draft' in credential ? AUTHOR : agents.identify(credential.token);
  if (!principal)
    throw new Refusal('denied', "This agent's token is no longer valid. Ask the user for a new one.");
  return principal;
}

export function pausedText(effect: string): string {
  return `The user has paused Gatehouse. ${effect} Tell the user, and do not retry until they resume it.`;
}

export function requireUnpaused({ pause }: GateParts): void {
  if (pause.on) throw new Refusal('denied', pausedText('This call did not go ahead.'));
}
