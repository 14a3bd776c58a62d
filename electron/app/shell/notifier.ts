import { app, Notification } from 'electron';
import type { WaitingItem } from '../../base/presenter.ts';
import { changeInWaiting, notificationText } from './waiting-notices.ts';

/** Keeps one system notification up for each waiting item. It has no buttons: deciding needs the window. */
export function createNotifier(open: () => void) {
  // Also keeps each notification from being collected, which would drop its click handler.
  const shown = new Map<string, Notification>();

  function showWaiting(waiting: WaitingItem[]): void {
    if (process.platform !== 'win32') app.setBadgeCount(waiting.length);
    if (!Notification.isSupported()) return;

    const { added, answeredIds } = changeInWaiting(shown.keys(), waiting);
    for (const id of answeredIds) {
      shown.get(id)?.close();
      shown.delete(id);
    }
    for (const item of added) {
      const notification = new Notification(notificationText(item, process.platform));
      notification.on('click', open);
      notification.show();
      shown.set(item.id, notification);
    }
  }

  return { showWaiting };
}
