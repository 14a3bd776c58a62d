import { z } from 'zod';
import { create } from 'zustand';
import { api } from './client.ts';
import { useSession } from './session.ts';

/** Long enough to pick "Open in new tab" from a link's menu. */
const LINK_LASTS_MS = 15_000;

const messageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ask'), tab: z.string(), address: z.string() }),
  z.object({ type: z.literal('wait'), tab: z.string() }),
  z.object({ type: z.literal('end'), tab: z.string(), ticket: z.string().optional() }),
]);

/** It reaches only this origin, port included, and stores nothing. */
const channel = new BroadcastChannel('gatehouse.sign-in');
const ownTab = crypto.randomUUID();

/** `asking` is the tab that waits for this one's answer. */
export const useOtherTabs = create(() => ({ asking: null as string | null, isWaiting: false }));

function post(message: z.infer<typeof messageSchema>): void {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel takes none
  channel.postMessage(message);
}

export function askOtherTabs(): void {
  post({ type: 'ask', tab: ownTab, address: location.href });
}

/** The secret never crosses: the other tab gets a one-time ticket of its own. */
export async function answerTab(tab: string, isAllowed: boolean): Promise<void> {
  useOtherTabs.setState({ asking: null });
  post({ type: 'end', tab, ...(isAllowed && (await api.session.ticket.mutate())) });
}

/**
 * A program that drives the browser can open a tab too. So one is signed in only if the person
 * has just opened its link in this tab, or says so here.
 */
export function followOtherTabs(signIn: (ticket: string) => void): void {
  let opened: { address: string; at: number } | undefined;
  for (const type of ['click', 'auxclick', 'contextmenu'] as const)
    addEventListener(
      type,
      (event) => {
        const link = event.target instanceof Element ? event.target.closest('a') : null;
        const opensTab = type !== 'click' || event.ctrlKey || event.metaKey || event.shiftKey;
        if (link && opensTab && event.isTrusted) opened = { address: link.href, at: Date.now() };
      },
      { capture: true },
    );
  addEventListener('pagehide', () => post({ type: 'end', tab: ownTab }));

  channel.addEventListener('message', ({ data }) => {
    const message = messageSchema.safeParse(data).data;
    if (message?.tab === ownTab) {
      useOtherTabs.setState({ isWaiting: message.type === 'wait' });
      if (message.type === 'end' && message.ticket !== undefined) signIn(message.ticket);
    } else if (message?.type === 'end') {
      useOtherTabs.setState(({ asking }) => ({ asking: asking === message.tab ? null : asking }));
    } else if (message?.type === 'ask' && useSession.getState().secret !== null) {
      const isExpected = opened?.address === message.address && Date.now() - opened.at < LINK_LASTS_MS;
      opened = undefined;
      if (isExpected) answerTab(message.tab, true).catch(() => {});
      else {
        useOtherTabs.setState({ asking: message.tab });
        post({ type: 'wait', tab: message.tab });
      }
    }
  });
}
