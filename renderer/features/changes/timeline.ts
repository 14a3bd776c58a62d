import type { ChangeView } from '#shared/change-views.ts';

export type TimelineItem =
  | { kind: 'conversation'; id: string; agent: string; at: string }
  | { kind: 'change'; id: string; change: ChangeView };

/** Each conversation, followed by its changes. Both are newest first, as `changes` must be. */
export function timelineOf(changes: ChangeView[]): TimelineItem[] {
  const conversationOf = conversationsOf(changes);
  const groups = Map.groupBy(changes, (change) => conversationOf.get(change) ?? change);
  return Array.from(groups).flatMap(([id, group]): TimelineItem[] => {
    const items = group.map((change) => ({ kind: 'change' as const, id: change.id, change }));
    const [newest] = group;
    return typeof id === 'string' && newest
      ? [{ kind: 'conversation', id, agent: newest.agent, at: newest.at }, ...items]
      : items;
  });
}

/** An undo has no conversation, so it is listed with its agent's last change to one of the same files. */
function conversationsOf(changes: ChangeView[]): Map<ChangeView, string> {
  const found = new Map<ChangeView, string>();
  const lastToChange = new Map<string, string>();
  for (const change of changes.toReversed()) {
    const keys = [...change.files, ...change.lateFiles].map(({ path }) => `${change.agent}\0${path}`);
    const conversation = change.conversation ?? keys.map((key) => lastToChange.get(key)).find(Boolean);
    if (conversation === undefined) continue;
    found.set(change, conversation);
    for (const key of keys) lastToChange.set(key, conversation);
  }
  return found;
}
