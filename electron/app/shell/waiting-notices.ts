import type { WaitingItem } from '../../base/presenter.ts';

export function changeInWaiting(shownIds: Iterable<string>, waiting: WaitingItem[]) {
  const shown = new Set(shownIds);
  return {
    added: waiting.filter(({ id }) => !shown.has(id)),
    answeredIds: [...shown.difference(new Set(waiting.map(({ id }) => id)))],
  };
}

/** Linux notification servers read the body as markup, and it holds names that others chose. */
export function notificationText({ title, body }: WaitingItem, platform: NodeJS.Platform) {
  if (platform !== 'linux') return { title, body };
  return { title, body: body.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') };
}

export function describeWaiting(count: number): string {
  if (count === 0) return 'Nothing is waiting';
  return count === 1 ? '1 approval is waiting' : `${count} approvals are waiting`;
}
