import { z } from 'zod';
import { api } from './client.ts';
import { askOtherTabs, followOtherTabs } from './other-tabs.ts';
import { useSession } from './session.ts';

const TICKET_PREFIX = '#ticket=';
const SPARE_KEY = 'gatehouse.ticket';
const RENEW_MS = 4 * 60_000;
const RETRY_MS = 1000;

const answerSchema = z.object({ secret: z.string(), hostKey: z.string() });

/** A one-time ticket that carries the sign-in over a reload, so that the secret itself is never stored. */
let spare: string | null = null;

export function startSession(): void {
  const stored = sessionStorage.getItem(SPARE_KEY);
  sessionStorage.removeItem(SPARE_KEY);
  void signIn(takeTicketFromAddress('#/'), stored);
  followOtherTabs((ticket) => void signIn(ticket, null));

  addEventListener('hashchange', ({ oldURL }) => {
    const ticket = takeTicketFromAddress(new URL(oldURL).hash || '#/');
    if (ticket !== null) void signIn(ticket, null);
  });
  addEventListener('pagehide', () => {
    if (spare) sessionStorage.setItem(SPARE_KEY, spare);
  });
  addEventListener('pageshow', () => sessionStorage.removeItem(SPARE_KEY));
  document.addEventListener('visibilitychange', () => {
    if (!document.hidden) void renewSpare();
  });
  setInterval(() => void renewSpare(), RENEW_MS);
}

function takeTicketFromAddress(replacement: string): string | null {
  if (!location.hash.startsWith(TICKET_PREFIX)) return null;
  const ticket = location.hash.slice(TICKET_PREFIX.length);
  history.replaceState(null, '', replacement);
  return ticket;
}

async function signIn(linked: string | null, stored: string | null): Promise<void> {
  try {
    const session = (await redeem(linked)) ?? (await redeem(stored));
    useSession.setState(
      session
        ? { ...session, reachable: true }
        : { lack: linked ? 'spent-link' : 'no-link', reachable: true },
    );
    if (!session) askOtherTabs();
  } catch {
    useSession.setState({ reachable: false });
    setTimeout(() => void signIn(linked, stored), RETRY_MS);
  }
  await renewSpare();
}

async function redeem(ticket: string | null): Promise<z.infer<typeof answerSchema> | null> {
  if (!ticket) return null;
  const response = await fetch('/api/sign-in', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ ticket }),
  });
  return response.ok ? answerSchema.parse(await response.json()) : null;
}

async function renewSpare(): Promise<void> {
  if (!useSession.getState().secret) return;
  // If this fails, the last ticket may still be good.
  spare = await api.session.ticket.mutate().then(
    ({ ticket }) => ticket,
    () => spare,
  );
}
