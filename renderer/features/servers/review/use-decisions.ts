import { useMutation } from '@tanstack/react-query';
import { useCallback, useState } from 'react';
import { countOf } from '#shared/count.ts';
import type { ServerView } from '#shared/upstream/server-views.ts';
import { trpc } from '../../../api/client.ts';
import { toast } from '../../../ui/toast.tsx';
import { showServer } from '../server-queries.ts';
import { hasVerdict, isAcceptable, itemsOf, titleOf, type Item } from './items.ts';

export interface SecondLook {
  /** As they were at the press, which is what the acceptance names. */
  items: Item[];
  doubtful: Item[];
  confirm: () => void;
  cancel: () => void;
}

export type Decisions = ReturnType<typeof useDecisions>;

/**
 * Accepting and rejecting. The screen is live, so a server could swap a text just before the press. Whatever is
 * not as it was when the review or the item was opened gets a second look, as does whatever has a warning.
 */
export function useDecisions(server: ServerView) {
  const { name } = server;
  const [seen, setSeen] = useState<ReadonlySet<string>>(
    () =>
      new Set(
        itemsOf(server).flatMap((item) => (item.state === 'AWAITING_REVIEW' ? [item.fingerprint] : [])),
      ),
  );
  const [secondLook, setSecondLook] = useState<SecondLook>();
  const accepting = useMutation(
    trpc.servers.accept.mutationOptions({
      onSuccess({ server: after, refused }) {
        showServer(after);
        if (refused.length > 0) toast.error(`Not accepted:\n${refused.slice(0, 5).join('\n')}`);
      },
    }),
  );
  const rejecting = useMutation(trpc.servers.reject.mutationOptions({ onSuccess: showServer }));

  function accept(wanted: Item[], known: ReadonlySet<string>, then?: () => void) {
    const items = wanted.filter(isAcceptable);
    if (items.length === 0) return;
    const doubtful = items.filter((item) => hasVerdict(item, 'warn') || !known.has(item.fingerprint));
    function send() {
      setSecondLook(undefined);
      accepting.mutate({
        name,
        items: items.map((item) => ({ name: item.name, fingerprint: item.fingerprint })),
        acceptWarnings: doubtful.some((item) => hasVerdict(item, 'warn')),
      });
      then?.();
    }
    if (doubtful.length === 0) send();
    else setSecondLook({ items, doubtful, confirm: send, cancel: () => setSecondLook(undefined) });
  }

  return {
    accept: (items: Item[], then?: () => void) => accept(items, seen, then),
    acceptAfterLook: (items: Item[]) => accept(items, new Set()),
    reject: (items: Item[], then?: () => void) =>
      rejecting.mutate({ name, items: items.map((item) => item.name) }, { onSuccess: then }),
    markSeen: useCallback((fingerprint: string) => setSeen((before) => new Set(before).add(fingerprint)), []),
    busy: accepting.isPending,
    secondLook,
  };
}

export function describeItems([first, ...rest]: Item[]): string {
  return first && rest.length === 0 ? titleOf(first) : countOf(rest.length + 1, 'definition');
}
