import { app, Notification } from 'electron';
import type { WaitingItem } from '../../base/presenter.ts';
import { changeInWaiting, notificationText } from './waiting-notices.ts';

interface NotifierParts {
  open: () => void;
  showBalloon: (item: WaitingItem) => void;
}

/** Keeps one system notification up for each waiting item. It has no buttons: deciding needs the window. */
export function createNotifier({ open, showBalloon }: NotifierParts, platform = process.platform) {
  // Also keeps each notification from being collected, which would drop its click handler.
  const withdrawals = new Map<string, () => void>();
  // At the first use of `Notification`, Electron puts a shortcut to its program in the Start Menu. Unless that is
  // the packaged app's, the shortcut starts a bare Electron.
  const usesBalloons = platform === 'win32' && !app.isPackaged;

  function showWaiting(waiting: WaitingItem[]): void {
    if (platform !== 'win32') app.setBadgeCount(waiting.length);
    const { added, answeredIds } = changeInWaiting(withdrawals.keys(), waiting);
    for (const id of answeredIds) {
      withdrawals.get(id)?.();
      withdrawals.delete(id);
    }
    for (const item of added) {
      withdrawals.set(item.id, () => {});
      if (usesBalloons) showBalloon(item);
      else if (Notification.isSupported()) notify(item);
      else drawAttention(item);
    }
  }

  function notify(item: WaitingItem): void {
    const notification = new Notification(notificationText(item, platform));
    withdrawals.set(item.id, () => notification.close());
    notification.on('click', open);
    // All that macOS does with a notification of an unsigned app.
    notification.once('failed', () => drawAttention(item));
    notification.show();
  }

  function drawAttention({ id }: WaitingItem): void {
    if (!withdrawals.has(id)) return;
    const { dock } = app;
    if (!dock) return open();
    const bounce = dock.bounce('critical');
    withdrawals.set(id, () => dock.cancelBounce(bounce));
  }

  return { showWaiting };
}
