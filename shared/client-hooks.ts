import { CLIENT_NAMES, type ClientId } from './connect-views.ts';

/** The clients that have hooks, and what `gatehouse hook` calls each. */
export const HOOK_NAMES = {
  'claude-code': 'claude-code',
  codex: 'codex',
  'gemini-cli': 'gemini',
  cursor: 'cursor',
} as const satisfies Partial<Record<ClientId, string>>;
export type HookedClient = keyof typeof HOOK_NAMES;
export const HOOKED_CLIENTS = Object.keys(HOOK_NAMES) as HookedClient[];

export function hasHooks(client: ClientId): client is HookedClient {
  return client in HOOK_NAMES;
}

/** What the user must still do before a client runs newly written hooks. */
export function stepLeftFor(client: ClientId): string | null {
  return client === 'codex'
    ? `Run /hooks in ${CLIENT_NAMES[client]} and trust Gatehouse's hooks. It skips them until you do.`
    : null;
}
