import type { Preset } from '#shared/agent-profile.ts';
import { chatOfAgent } from '#shared/playground-agent.ts';
import { hrefOf } from '../../app/navigation.ts';

export const AGENT_TABS = ['profile', 'exposure', 'allowances', 'hooks'] as const;

export function agentHref(name: string, tab?: (typeof AGENT_TABS)[number]): string {
  const chat = chatOfAgent(name);
  if (chat !== undefined) return hrefOf('playground', chat);
  return hrefOf('agents', name, new URLSearchParams(tab && tab !== 'profile' ? { tab } : {}));
}

export function newAgentHref(start: Preset | 'by-hand' = 'by-hand'): string {
  return hrefOf('agents', null, new URLSearchParams({ new: start }));
}
